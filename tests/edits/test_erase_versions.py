"""A hard forget takes along the earlier versions that we wrote, and nothing that is someone else's or holds again."""

from helpers import GUEST, call, day, on_disk, texts, turn, write


def test_earlier_versions_go_with_their_sources_at_any_depth(memory):
    memory.record("a", turn("I work at Contoso. I row on Sundays.", at=day(0)))
    memory.extract()
    second = memory.remember("I work at Fabrikam.", replaces="I work at Contoso", at=day(1))
    memory.forget(memory.remember("I work at Initech.", replaces=second.id).id, hard=True)
    assert [file for word in ("Contoso", "Fabrikam", "Initech") for file in on_disk(memory, word)] == []
    assert texts(memory.recent()) == ["I row on Sundays."]


def test_a_corrected_message_and_the_source_of_an_updated_thought_go_too(memory):
    memory.record("a", turn("the salary was 58,000", at=day(0)))
    memory.record("b", turn("Hello. I live in Yarmouth. I like tea.", at=day(0)))
    memory.extract()
    corrected = memory.update(memory.search("salary")[0].id, "The salary is 66,000.")
    updated = memory.update("I live in Yarmouth", "Home is Leeds.")
    memory.forget([corrected.id, updated.id], hard=True)
    assert (on_disk(memory, "58,000") + on_disk(memory, "Yarmouth"), texts(memory.recent())) == ([], ["I like tea."])


def test_a_persons_own_note_and_a_guests_are_named_not_erased(memory, vault):
    write(vault, "Pay.md", "My salary is 58,000.")
    theirs = call(memory.session("g", GUEST), "remember", text="My salary is 41,000.")["saved"][0]
    newer = [memory.remember(f"It is 66,000 now, {old}.", replaces=old).id for old in ("Pay", theirs["id"])]
    notices = str(memory.forget(newer, hard=True).notices)
    for path in ("Pay.md", theirs["path"]):
        assert (vault / path).exists() or (vault / "archive" / path).exists()
        assert f"{path} holds an earlier version" in notices


def test_an_earlier_version_that_holds_again_stays(memory):
    first = memory.remember("I live in London.", at=day(0))
    paris = memory.remember("I live in Paris.", replaces=first.id, at=day(10))
    memory.record("a", turn("I live in London.", at=day(20)))
    memory.extract()
    memory.forget(paris.id, hard=True)
    assert [(note.text, note.at.date()) for note in memory.recent(history=True)] == [(first.text, day(20).date())]


def test_a_later_reply_that_puts_the_fact_to_the_user_loses_it(memory):
    note = memory.remember("User is allergic to shellfish.")
    memory.record("b", turn("What can't I eat?", "You're allergic to shellfish. Oats are fine."))
    memory.forget(note.id, hard=True)
    assert (on_disk(memory, "shellfish"), len(on_disk(memory, "Oats are fine")) > 0) == ([], True)
