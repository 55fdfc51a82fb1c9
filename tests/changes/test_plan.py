"""Where notes go and what they are called, and when a change is not applied."""

import threading

import pytest
from helpers import (
    ATLAS,
    GUEST,
    OWNER,
    ToyLlm,
    an_insight,
    call,
    day,
    edit,
    remember_themes,
    snapshot,
    texts,
    turn,
    write,
)

from vault_memory import ConflictError, InputError
from vault_memory.changes.plan import Plan
from vault_memory.vault.writes import TEMPORARY_PREFIX


def _paths(report):
    return [path for change in report.changes for path in change.paths]


@pytest.mark.parametrize(
    ("adopted", "path", "archived"),
    [
        (False, "Work/Plan.md", "archive/Work/Plan.md"),
        (False, "elsewhere/Plan.md", "archive/elsewhere/Plan.md"),
        (True, "Work/Plan.md", "Memory/archive/elsewhere/Work/Plan.md"),
        (True, "Memory/Work/Plan.md", "Memory/archive/Work/Plan.md"),
    ],
)
def test_an_archived_note_finds_its_way_back(open_memory, toy, vault, adopted, path, archived):
    if adopted:
        write(vault, "Diary.md", "Rain.")
    memory = open_memory(embedder=toy)
    memory.remember("Tea at four.")
    file = write(vault, path, "Paint the shed.")
    before = snapshot(vault)
    assert _paths(memory.restore(path)) == []
    assert _paths(memory.forget(path)) == [archived]
    assert _paths(memory.forget(archived)) == []
    assert file.parent.is_dir()
    assert _paths(memory.restore(archived)) == [path]
    assert (snapshot(vault), list(vault.rglob("archive"))) == (before, [])


def test_archiving_and_restoring_overwrite_no_note_of_the_same_name(memory, vault):
    for text in ("First.", "Second.", "Third."):
        write(vault, "Plan.md", text)
        memory.forget("Plan.md")
    write(vault, "Plan.md", "Fourth.")
    memory.restore("archive/Plan.md")
    assert snapshot(vault / "archive") == {"Plan 2.md": b"Second.", "Plan 3.md": b"Third."}
    assert [(vault / name).read_text() for name in ("Plan.md", "Plan 2.md")] == ["Fourth.", "First."]


def test_two_notes_archived_at_once_do_not_take_the_same_free_name(memory, vault):
    for path in ("archive/Plan.md", "Plan.md", "Plan 2.md"):
        write(vault, path, path)
    memory.forget(["Plan.md", "Plan 2.md"])
    assert sorted(snapshot(vault / "archive").values()) == [b"Plan 2.md", b"Plan.md", b"archive/Plan.md"]


def test_a_new_note_takes_a_name_that_no_other_has_in_any_folder(session, vault):
    write(vault, "Work/plan.md", "Mine.")
    saved = call(session, "remember", items=[{"text": text, "title": "Plan"} for text in ("Paint.", "Sand.")])["saved"]
    assert [note["path"] for note in saved] == ["thoughts/Plan 2.md", "thoughts/Plan 3.md"]


@pytest.mark.parametrize(
    ("place", "synced", "marked"), [(OWNER, False, False), (GUEST, False, True), (GUEST, True, True)]
)
def test_a_guests_note_has_part_of_its_id_in_its_name(open_memory, toy, vault, place, synced, marked):
    if synced:
        (vault.parent / ".stfolder").mkdir()
    session = open_memory(embedder=toy, owners=[OWNER.user]).session("c", place)
    (saved,) = call(session, "remember", text="Paint.", title="Plan")["saved"]
    assert saved["path"] == (f"thoughts/Plan {saved['id'][:4]}.md" if marked else "thoughts/Plan.md")


@pytest.mark.parametrize(
    ("other", "link"), [("Home/Plan.md", "[[Work/Plan]]"), ("Home/Shed.md", "[[Plan]]")], ids=["name", "alias"]
)
def test_a_replaced_note_of_a_persons_stays_put_and_is_linked_without_ambiguity(memory, vault, other, link):
    write(vault, other, "---\naliases: [Plan]\n---\nPaint the shed.")
    mine = write(vault, "Work/Plan.md", "Paint the office.")
    new = memory.remember("Paint nothing at work.", replaces="Work/Plan.md")
    assert link in (vault / new.path).read_text()
    assert mine.read_text() == "Paint the office."
    assert sorted(texts(memory.search("paint"))) == ["Paint nothing at work.", "Paint the shed."]


def test_an_update_that_changes_nothing_leaves_no_run_to_undo(memory):
    memory.update(memory.remember("Tea at four.", tags=["food"]).id, tags=["food"])
    assert [run.job for run in memory.runs()] == ["remember"]


_REQUESTS = {
    "remember": lambda memory, note: memory.remember("Tea at five."),
    "update": lambda memory, note: memory.update(note.id, "Tea at five."),
    "forget": lambda memory, note: memory.forget(note.id),
    "erase": lambda memory, note: memory.forget(note.id, hard=True),
    "restore": lambda memory, note: memory.restore(note.id),
    "sleep": lambda memory, note: memory.sleep(),
}


@pytest.mark.parametrize("name", _REQUESTS)
def test_a_read_only_vault_refuses_every_change(memory, open_memory, toy, vault, name):
    note = memory.remember("Tea at four.")
    before = snapshot(vault)
    with pytest.raises(InputError, match="read-only"):
        _REQUESTS[name](open_memory(embedder=toy, read_only=True), note)
    assert snapshot(vault) == before


def test_a_read_only_vault_still_previews(memory, open_memory, toy, vault):
    note = memory.remember("Voucher.", expires=day(0))
    before, reader = snapshot(vault), open_memory(embedder=toy, read_only=True)
    for report in (reader.sleep(True), *(reader.forget(note.id, hard, dry_run=True) for hard in (False, True))):
        assert report.changes
    assert snapshot(vault) == before


@pytest.mark.parametrize("read_only", [False, True])
def test_sync_removes_what_a_killed_writer_left_and_no_other_skipped_file(memory, open_memory, toy, vault, read_only):
    memory.remember("Tea at four.")
    left = write(vault, f"thoughts/{TEMPORARY_PREFIX}1234", "Tea at")
    copy = write(vault, "Trips (conflicted copy).md", "Rome.")
    open_memory(embedder=toy, read_only=read_only).sync()
    assert (left.exists(), copy.exists()) == (read_only, True)


def test_sync_adds_nothing_to_a_folder_of_someones_notes(open_memory, toy, vault):
    write(vault, "Diary.md", "Rain.")
    open_memory(embedder=toy).sync()
    assert snapshot(vault) == {"Diary.md": b"Rain."}


def test_erasing_the_last_archived_note_leaves_no_folder_behind(memory, vault):
    note = memory.remember("Tea at four.")
    memory.forget(note.id)
    memory.forget(note.id, hard=True)
    assert not (vault / "archive").exists()


def test_a_change_adds_no_private_tag_that_was_not_called_for(memory, vault):
    file = write(vault, "Diary.md", "Rain. #private\n")
    memory.update("Diary.md", "Sun.", old_text="Rain.")
    assert file.read_text() == "Sun. #private\n"


def test_a_capped_run_holds_back_all_that_follows_a_change_too_big_for_it(open_memory, toy):
    memory = open_memory(embedder=toy, max_changes=1)
    memory.remember("We use npm.", at=day(0))
    memory.remember("We no longer use npm.", at=day(1))
    memory.remember("Voucher.", expires=day(0))
    report = memory.sleep()
    assert (report.changes, report.notices) == ([], ["2 more changes wait for the next run (max_changes)"])


def test_a_capped_run_still_leaves_its_report(open_memory, toy):
    memory = open_memory(embedder=toy, max_changes=1)
    for number in range(2):
        memory.remember(f"Voucher {number}.", expires=day(0))
    assert [change.action for change in memory.sleep().changes] == ["archive", "report"]


def test_the_llm_is_not_asked_twice_about_notes_that_gave_it_no_idea(open_memory, toy):
    memory = open_memory(embedder=toy, llm=(llm := ToyLlm()))
    for walk in ("morning", "evening"):
        memory.remember(f"The dog walks in the park each {walk}.")
    memory.think(), memory.think()
    assert len(llm.prompts) == 1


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
