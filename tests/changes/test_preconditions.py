"""A change is applied only while all that it was derived from is as it was."""

import threading

import pytest
from helpers import ATLAS, ToyLlm, an_insight, day, edit, remember_themes, snapshot, texts, turn, write

from vault_memory import ConflictError
from vault_memory.changes.plan import Plan


def _elsewhere(action):
    thread = threading.Thread(target=action)
    thread.start()
    thread.join()


@pytest.fixture
def before_planning(monkeypatch):
    """Runs an action once: after the index was read, and before a plan first reads or names a file."""

    def arrange(action):
        waiting = [action]

        def after_action(method):
            def patched(*arguments, **named):
                if waiting:
                    waiting.pop()()
                return method(*arguments, **named)

            return patched

        for name in ("text", "link_to"):
            monkeypatch.setattr(Plan, name, after_action(getattr(Plan, name)))

    return arrange


def test_a_note_whose_expiry_was_put_off_meanwhile_is_not_archived(memory, vault, before_planning, monkeypatch):
    monkeypatch.setattr("vault_memory.jobs.sleep.update_pages", lambda *run: None)  # its plan would come first
    note = memory.remember("The voucher code is SPRING.", expires=day(0))
    before_planning(lambda: edit(vault, note.path, "expires: 2025", "expires: 2099"))
    report = memory.sleep()
    assert (report.changes, len(report.skipped), memory.read(note.id).status) == ([], 1, "")


@pytest.mark.parametrize("edited", ["One", "Two"])
def test_notes_are_not_merged_if_one_was_edited_meanwhile(real, vault, before_planning, edited):
    for number, title in enumerate(("One", "Two")):
        real.remember("We deploy on Fridays.", title, at=day(number))
    before_planning(lambda: edit(vault, f"thoughts/{edited}.md", "Fridays", "Mondays"))
    real.sleep()
    assert sorted(texts(real.recent())) == ["We deploy on Fridays.", "We deploy on Mondays."]


def test_a_note_edited_while_the_llm_confirms_a_change_is_not_retired(open_memory, toy, vault):
    def confirm(data):
        edit(vault, old.path, "north tower.\n", "north tower.\nThe spare key is with Marta.\n")
        return [1]

    memory = open_memory(embedder=toy, llm=ToyLlm(replaced=confirm))
    old = memory.remember("My office is in the north tower.", at=day(0))
    memory.remember("My office is in the south tower.", at=day(9))
    assert memory.sleep().skipped
    assert "Marta" in memory.search("spare key")[0].text


@pytest.mark.parametrize("meanwhile", ["message forgotten", "made private", "nearby note forgotten", "next turn"])
def test_a_thought_is_written_only_if_what_the_llm_read_still_stands(open_memory, toy, meanwhile):
    def thoughts(data):
        if len(llm.prompts) == 1:
            _elsewhere(actions[meanwhile])
        return [{"message": 1, "quote": "diagnosed with asthma", "text": "Has asthma."}]

    memory = open_memory(embedder=toy, llm=(llm := ToyLlm(thoughts=thoughts)))
    nearby = memory.remember("Dr Rao diagnosed the cough.")
    memory.record("c", turn("I was diagnosed with asthma."))
    actions = {
        "message forgotten": lambda: memory.forget(memory.search("asthma", speaker="user")[0].id),
        "made private": lambda: memory.update(memory.recent(type="conversation")[0].id, tags=["private"]),
        "nearby note forgotten": lambda: memory.forget(nearby.id),
        "next turn": lambda: memory.record("c", turn("Thanks.")),
    }
    memory.extract()
    assert texts(memory.recent(source="extract")) == (["Has asthma."] if meanwhile == "next turn" else [])


@pytest.mark.parametrize(("job", "key"), [("think", "insights"), ("sleep", "connections")])
def test_nothing_is_drawn_from_a_note_that_was_forgotten_while_the_llm_read_it(open_memory, job, key):
    def forgetting(data):
        _elsewhere(lambda: memory.forget(data["notes"][-1]["id"]))
        return an_insight(data)

    memory = open_memory(llm=ToyLlm(**{key: forgetting}))
    remember_themes(memory)
    assert getattr(memory, job)().skipped
    assert memory.recent(source="think") + memory.recent(source="dream") == []


def test_a_topic_does_not_list_a_note_that_was_made_private_meanwhile(real, vault, before_planning):
    dog = remember_themes(real)[0]
    before_planning(lambda: edit(vault, dog.path, "type: fact", "private: true"))
    real.think()
    assert [file.name for file in vault.glob("topics/*")] == ["Database (topic).md"]


def test_a_handoff_does_not_quote_a_message_that_was_forgotten_meanwhile(memory, vault, before_planning):
    session = memory.session("c", ATLAS)
    session.record(turn("We decided on Zanzibar."))
    before_planning(lambda: memory.forget(memory.search("Zanzibar")[0].id))
    session.hand_off()
    assert not (vault / "handoffs").exists()


@pytest.mark.parametrize(
    "request_",
    [
        lambda memory, note: memory.update(note.id, append="Toner is low."),
        lambda memory, note: memory.forget(note.id),
        lambda memory, note: memory.forget(note.id, hard=True),
        lambda memory, note: memory.remember("The printer is a Canon.", replaces=note.id),
    ],
)
def test_a_request_is_refused_if_its_note_was_edited_after_it_was_looked_up(memory, vault, before_planning, request_):
    note, as_edited = memory.remember("The printer is a Brother."), {}

    def by_hand():
        edit(vault, note.path, "type: fact", "private: true")
        as_edited.update(snapshot(vault))

    before_planning(by_hand)
    with pytest.raises(ConflictError, match="meanwhile"):
        request_(memory, note)
    assert snapshot(vault) == as_edited


def test_a_runs_own_earlier_writes_are_no_conflict(real):
    for number, tag in enumerate("abcd"):
        keeper = real.remember("I row on Sundays.", tags=[tag], at=day(number))
    assert real.sleep().skipped == []
    assert (sorted(real.read(keeper.id).tags), len(real.recent())) == (list("abcd"), 1)


def test_a_change_is_skipped_whole_if_the_path_that_it_moves_to_was_taken_meanwhile(open_memory, toy, vault):
    def take_the_path(data):
        write(vault, f"archive/{voucher.path}", "Mine.")
        return []

    memory = open_memory(embedder=toy, llm=ToyLlm(connections=take_the_path))
    voucher = memory.remember("Voucher.", expires=day(0))
    memory.remember("Backups run nightly."), memory.remember("Tea at four.")
    before = (vault / voucher.path).read_bytes()
    assert "was made meanwhile" in memory.sleep().skipped[0]
    assert (vault / voucher.path).read_bytes() == before
