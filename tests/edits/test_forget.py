"""Archiving, restoring and erasing, with a note's earlier versions."""

import json
import os
import threading
from pathlib import Path

import pytest
from helpers import GROUP, GUEST, OWNER, ToyEmbedder, call, day, on_disk, sidecar, snapshot, texts, turn, write

from vault_memory import Message, Place, VaultMemoryError


def _traces(memory, word="zanzibar"):
    files = snapshot(memory.path) | snapshot(sidecar(memory))
    return [path for path, data in files.items() if word[1:].encode() in data.lower() or word[1:] in path.lower()]


def test_forget_archives_a_thought_with_its_message_and_restore_brings_both_back(memory, vault):
    memory.record("c", turn("I live in Leeds.", "Leeds, noted."))
    memory.extract()
    before, (thought,) = snapshot(vault), memory.recent()
    memory.forget(thought.id)
    assert "Leeds" not in "".join(texts(memory.search("Leeds")))
    memory.restore(thought.id)
    assert snapshot(vault) == before


def _everywhere(memory):
    """The secret reaches a file name, a thought, a merged copy, a topic, a report, a handoff and the journal."""
    session = memory.session("c", Place("cli", project="atlas"))
    session.record(turn("My dog is called Zanzibar.", "Zanzibar is a fine name for a dog!", day(0)))
    session.record(turn("I live in Leeds. We decided to walk more.", at=day(0)))
    session.hand_off()
    for text in ("The dog goes to the vet in May.", "Our dog hates baths.", "The dog eats twice a day."):
        memory.remember(text, at=day(0))
    memory.sleep()
    note = memory.remember("My dog's name is Zanzibar.", at=day(1))
    memory.think()
    memory.sleep()
    memory.context("What is my dog called?")
    assert len(_traces(memory)) >= 7
    return note


@pytest.mark.parametrize("by", ["note", "message", "phrase"])
def test_nothing_is_left_on_disk_after_a_hard_forget(real, vault, by):
    note = _everywhere(real)
    if by == "phrase":
        before = snapshot(vault)
        assert real.forget_matching("zanzibar").changes
        assert snapshot(vault) == before
        report = real.forget_matching("zanzibar", confirm=True)
    else:
        report = real.forget(note.id if by == "note" else real.search("Zanzibar", speaker="user")[0].id, hard=True)
    assert _traces(real) == []
    assert "git history" in report.notices[-1]
    assert real.audit().clean
    real.rebuild(), real.sleep(), real.undo(), real.undo()
    assert _traces(real) == []
    assert "Leeds" in real.context("Where do I live?")


def test_a_long_message_leaves_the_handoff_that_quotes_it(memory):
    session = memory.session("c", Place("cli", project="atlas"))
    session.record(turn("Port the importer.") + turn("We decided on Zanzibar. " + "More detail here. " * 40))
    session.hand_off()
    memory.forget(memory.search("Zanzibar")[0].id, hard=True)
    assert _traces(memory) == []


def test_the_rest_of_a_message_survives(memory):
    memory.record("c", turn("I live in Zanzibar. The boiler needs a service. It rattles at night."))
    memory.extract()
    memory.forget(memory.recent()[0].id, hard=True)
    assert texts(memory.search("boiler"))[0] == "[forgotten] The boiler needs a service. It rattles at night."
    assert _traces(memory) == []


def test_a_phrase_leaves_a_hand_written_note_and_other_copies_are_listed(memory, vault):
    write(vault, "Trips.md", "Rome was hot.\r\nZanzibar was\r\nwet. Oslo was cold.\r\n")
    write(vault, "Trips (conflicted copy).md", "Zanzibar was wet")
    report = memory.forget_matching("Zanzibar was wet", confirm=True)
    assert (vault / "Trips.md").read_bytes() == b"Rome was hot.\r\n[forgotten]. Oslo was cold.\r\n"
    assert "Trips (conflicted copy).md still holds" in report.notices[0]


def test_erasing_takes_whole_words_and_spares_other_statements(memory, vault):
    others = ["I love teaching maths. My class is 4B.", "Leo says I love tea, but his EpiPen is in the blue bag."]
    for text in others:
        memory.remember(text)
    planning = write(vault, "Planning.md", "---\ntags: [annual, private]\n---\nWe cannot miss it. Don’t tell Ann.\n")
    memory.forget(memory.remember("I love tea.").id, hard=True)
    memory.forget_matching("Iva", confirm=True)
    memory.forget_matching("don't tell Ann", confirm=True)
    assert sorted(texts(memory.recent(source="remember"))) == others
    assert planning.read_text() == "---\ntags: [annual, private]\n---\nWe cannot miss it. [forgotten]\n"


def test_an_import_does_not_bring_back_what_was_erased(memory, tmp_path):
    memory.record("c", turn("I am off to Zanzibar."))
    memory.remember("Zanzibar is in June.")
    file = write(
        tmp_path,
        "x.jsonl",
        "\n".join(json.dumps(line | {"id": "other"} if "role" in line else line) for line in memory.export()),
    )
    memory.forget_matching("Zanzibar", confirm=True)
    memory.import_from("jsonl", file)
    assert _traces(memory) == []


def test_a_note_erased_while_it_is_being_embedded_leaves_nothing(open_memory):
    started, finish = threading.Event(), threading.Event()

    class Slow(ToyEmbedder):
        def __call__(self, texts):
            if "Zanzibar" in "".join(texts):
                started.set()
                finish.wait(60)
            return super().__call__(texts)

    memory = open_memory(embedder=Slow())
    note = memory.remember("The vault key is in Zanzibar.")
    syncing = threading.Thread(target=memory.sync)
    syncing.start()
    assert started.wait(60)
    memory.forget(note.id, hard=True)
    finish.set()
    syncing.join()
    assert _traces(memory) == []
    assert memory.audit().clean


def _said(memory):
    return sorted(line["text"] for line in memory.export())


@pytest.mark.parametrize(
    "other",
    [
        {"text": "My sister lives in Lisbon."},
        {"text": "Lives in Lisbon airport."},
        {"text": "Lives in Lisbon?"},
        {"text": "Lives in Lisbon.", "title": "Joao"},
    ],
)
def test_erasing_a_fact_spares_and_names_another_that_holds_its_words(memory, vault, other):
    note, kept = memory.remember("Lives in Lisbon."), memory.remember(**other)
    before = (vault / kept.path).read_bytes()
    report = memory.forget(note.id, hard=True)
    assert (_said(memory), (vault / kept.path).read_bytes()) == ([other["text"]], before)
    assert f"{kept.path} still holds those words; look at it yourself" in report.notices


@pytest.mark.parametrize(
    ("place", "speaker", "is_erased"),
    [(Place(), None, True), (OWNER, None, True), (GROUP, "Ana", True), (GUEST, None, False), (Place(), "Ben", False)],
)
def test_the_same_words_are_erased_only_where_the_same_person_said_them(open_memory, toy, place, speaker, is_erased):
    memory = open_memory(embedder=toy, owners=[OWNER.user])
    memory.record("c", [Message("user", "By the way, I live in Zanzibar. It is hot.", speaker)], place)
    memory.extract()
    before = snapshot(memory.path / "conversations")
    memory.forget(memory.remember("I live in Zanzibar.").id, hard=True)
    if is_erased:
        assert (_said(memory), _traces(memory)) == (["[forgotten] It is hot."], [])
    else:
        assert (len(memory.recent()), snapshot(memory.path / "conversations")) == (1, before)


def test_erasing_one_days_event_spares_another_days(memory):
    notes = [memory.remember("I ran 5 km today.", at=day(number)) for number in (0, 0, 1)]
    memory.forget(notes[0].id, hard=True)
    assert [note.id for note in memory.recent()] == [notes[2].id]


def test_erasing_a_thought_spares_a_like_sentence_of_its_message_and_the_rest_of_the_reply(memory):
    memory.record("c", turn("I live in York. My sister lives in York. Rex's dose?", "York is nice. Give him 12 mg."))
    memory.extract()
    memory.forget("I live in York", hard=True)
    assert _said(memory) == [
        "My sister lives in York.",
        "[forgotten] Give him 12 mg.",
        "[forgotten] My sister lives in York. Rex's dose?",
    ]


def test_erasing_a_fact_about_one_project_spares_the_same_words_about_another(memory):
    for project in ("atlas", "borealis"):
        memory.session(project, Place(project=project)).mirror("I use Postgres in this project.")
    memory.forget(memory.recent(project="atlas")[0].id, hard=True)
    assert [line["project"] for line in memory.export()] == ["borealis"]


def test_a_note_stays_private_when_the_sentence_with_its_tag_is_erased(memory, vault):
    write(vault, "Zanzibar.md", "Seen in Zanzibar #private\n\nMy lithium dose is 900 mg.")
    memory.forget_matching("Zanzibar", confirm=True)
    assert (memory.context("my lithium dose?"), _traces(memory)) == ("", [])
    assert "900 mg" in memory.search("lithium")[0].text


def test_erasing_mends_the_links_to_what_it_renames_or_deletes_and_no_others(memory, vault):
    for path in ("Work/Plan.md", "Home/Plan.md", "Dr Zanzibar.md"):
        write(vault, path, "Notes.")
    write(vault, "reports/Old.md", b"\xff")
    note = memory.remember("See [[Work/Plan]] and [[Home/Plan]]. Ask [[Dr Zanzibar|my doctor]].", "Links")
    memory.forget("Work/Plan.md", hard=True)
    memory.forget_matching("Zanzibar", confirm=True)
    (renamed,) = vault.glob("Note *.md")
    assert memory.read(note.id).text == f"See [forgotten] and [[Home/Plan]]. Ask [[{renamed.stem}|my doctor]]."


def test_an_erase_that_fails_half_way_leaves_no_trace_of_what_it_did_erase(memory, monkeypatch):
    def unlink(file, **named):
        if file.stem == "Second":
            raise OSError(5, "Input/output error")
        return os.unlink(file)

    ids = [memory.remember(text, title).id for text, title in (("Zanzibar key.", "First"), ("Other key.", "Second"))]
    memory.sync()
    with monkeypatch.context() as patch, pytest.raises(VaultMemoryError, match="Input/output"):
        patch.setattr(Path, "unlink", unlink)
        memory.forget(ids, hard=True)
    assert _traces(memory) == []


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
