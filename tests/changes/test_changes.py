"""Writing and updating notes, applying a plan, and taking a run back."""

from contextlib import closing

import apsw
import pytest
from helpers import ToyLlm, day, edit, sidecar, snapshot, texts, turn, untidy, write

from vault_memory import ConflictError, InputError, Message, NotFoundError, Place, VaultMemoryError
from vault_memory.changes import run as running
from vault_memory.core import limits
from vault_memory.core.errors import FileError


@pytest.fixture
def real(real, no_entailment):
    return real


def test_a_crash_between_writes_leaves_the_new_fact_in_charge(real, monkeypatch):
    old = real.remember("I like running.", at=day(0))
    write_edit = running.write_edit

    def crashing(vault, path, *rest):
        if path == old.path:
            raise FileError(path, "the power went")
        write_edit(vault, path, *rest)

    monkeypatch.setattr(running, "write_edit", crashing)
    with pytest.raises(FileError):
        real.remember("I can't stand running now.", replaces=old.id)
    assert texts(real.search("running")) == ["I can't stand running now."]
    assert real.audit().clean


def test_undo_restores_every_byte_and_the_decisions_are_not_made_again(real, vault):
    untidy(real)
    before = snapshot(vault)
    assert {change.action for change in real.sleep().changes} == {"create", "merge", "supersede", "review", "report"}
    real.undo()
    assert snapshot(vault) == before
    assert not {change.action for change in real.sleep().changes} & {"merge", "supersede"}


def test_undo_spares_and_names_a_file_edited_since(real, vault):
    notes = untidy(real)
    real.sleep()
    edit(vault, notes[3].path, "to pnpm.", "to pnpm 9.")
    assert real.undo().skipped == [f"{notes[3].path} has been edited since, so it was left as it is"]
    assert "pnpm 9" in (vault / notes[3].path).read_text()
    assert (vault / notes[0].path).exists()


def test_a_run_stops_at_the_cap_and_the_next_goes_on(open_memory):
    memory = open_memory(max_changes=2)
    for number in range(3):
        memory.remember(f"Voucher {number}.", expires=day(0))
    assert "max_changes" in memory.sleep().notices[0]
    assert [change.action for change in memory.sleep().changes] == ["archive", "report"]


@pytest.mark.parametrize("edited", ["Old", "New"])
def test_a_change_is_skipped_whole_if_one_of_its_files_was_edited_after_planning(open_memory, toy, vault, edited):
    as_edited = {}

    def edit_by_hand(data):
        """Sleep dreams after it has planned everything else, and before it writes."""
        edit(vault, f"thoughts/{edited}.md", "towns.", "towns, mostly.")
        as_edited.update(snapshot(vault / "thoughts"))
        return []

    memory = open_memory(embedder=toy, llm=ToyLlm(replaced=lambda data: [1], connections=edit_by_hand))
    memory.remember("I live in small towns.", "Old", at=day(0))
    memory.remember("I no longer live in small towns.", "New", at=day(1))
    memory.remember("Backups run nightly.", at=day(2))
    assert f"{edited}.md was edited meanwhile" in memory.sleep().skipped[0]
    assert snapshot(vault / "thoughts") == as_edited


def test_nothing_is_changed_if_its_backup_does_not_read_back(memory, vault):
    note = memory.remember("The printer is a Brother.")
    before = snapshot(vault)
    with closing(apsw.Connection(str(sidecar(memory) / "state.db"))) as sql:
        sql.execute("CREATE TRIGGER garble AFTER INSERT ON steps BEGIN UPDATE steps SET before = x'00'; END")
    with pytest.raises(VaultMemoryError, match="did not read back"):
        memory.update(note.id, "The printer is a Canon.")
    assert snapshot(vault) == before


def _done(report):
    return [(change.action, change.paths) for change in report.changes]


def test_a_bare_undo_takes_back_the_latest_change_each_time_but_never_a_new_memory(memory):
    note = memory.remember("The printer is a Brother.", "Printer")
    for make in ("Canon", "Ricoh"):
        memory.update(note.id, f"The printer is a {make}.")
    for make in ("Canon", "Brother"):
        assert _done(memory.undo()) == [("restore", [note.path])]
        assert texts(memory.search("printer")) == [f"The printer is a {make}."]
    report = memory.undo()
    assert (report.run, report.changes) == (None, [])
    assert [run.undone for run in memory.runs()] == [True, True, False]


def test_a_run_is_undone_by_its_number_and_only_once(memory):
    note = memory.remember("The printer is a Brother.")
    (run,) = memory.runs()
    memory.update(memory.remember("Tea at four.").id, "Tea at five.")
    assert _done(memory.undo(run.run)) == [("remove", [note.path])]
    for number in (run.run, 0, 99):
        with pytest.raises(NotFoundError, match=f"no run {number} to undo"):
            memory.undo(number)
    assert texts(memory.recent()) == ["Tea at five."]


def test_a_dry_run_changes_nothing_and_says_what_undo_then_does(memory, vault, tmp_path):
    write(tmp_path, "data/profiles.json", '{"toy": {"duplicate": 0.76}}')  # or sleep merges nothing
    for number, tag in enumerate("abc"):  # the note that is kept changes twice
        memory.remember("I row on Sundays.", tags=[tag], at=day(number))
    memory.record("c", turn("I live in Leeds."))
    assert [change.action for change in memory.sleep().changes].count("merge") == 2
    before = snapshot(vault)
    preview = memory.undo(dry_run=True)
    assert (snapshot(vault), preview.dry_run, preview.skipped, preview.notices) == (before, True, [], [])
    assert preview.changes == memory.undo().changes != []
    assert texts(memory.recent()) == ["I row on Sundays."] * 3


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("since", ["edited", "deleted", "its path taken", "moved back"])
def test_undo_leaves_alone_what_a_person_has_done_since(memory, vault, since, dry_run):
    note = memory.remember("The printer is a Brother.")
    memory.forget(note.id)
    archived = f"archive/{note.path}"
    {
        "edited": lambda: edit(vault, archived, "Brother.", "Canon."),
        "deleted": (vault / archived).unlink,
        "its path taken": lambda: write(vault, note.path, "Mine."),
        "moved back": lambda: (vault / archived).rename(vault / note.path),
    }[since]()
    before = snapshot(vault)
    report = memory.undo(dry_run=dry_run)
    assert (snapshot(vault), report.changes, report.notices) == (before, [], [])
    assert len(report.skipped) == (since != "moved back")


def test_a_note_that_stays_superseded_after_undo_comes_with_advice_that_works(memory, vault):
    old = memory.remember("The printer is a Brother.")
    new = memory.remember("The printer is a Canon.", replaces=old.id)
    edit(vault, new.path, "Canon.", "Canon, upstairs.")
    report = memory.undo()
    assert _done(report) == [("restore", [old.path])]
    assert report.notices == [f"if {old.path} is still not recalled, run `vault-memory restore` on it"]
    memory.restore(old.path)
    assert old.text in texts(memory.search("printer"))


@pytest.mark.parametrize("edited", [False, True])
def test_an_undone_extraction_is_not_repeated(memory, vault, edited):
    memory.record("c", turn("I live in Leeds."))
    run = memory.extract().run
    if edited:
        edit(vault, memory.recent()[0].path, "\nI live in [[Leeds]].", "\nI live in Otley.")
    ledger = snapshot(vault / ".vault-memory")
    memory.undo(run)
    assert (snapshot(vault / ".vault-memory") == ledger) == edited
    memory.extract()
    assert texts(memory.recent()) == (["I live in Otley."] if edited else [])


def test_a_read_only_vault_previews_an_undo_and_refuses_it(memory, open_memory, toy, vault):
    memory.forget(memory.remember("The printer is a Brother.").id)
    before, reader = snapshot(vault), open_memory(embedder=toy, read_only=True)
    assert reader.undo(dry_run=True).changes
    with pytest.raises(InputError, match="read-only"):
        reader.undo()
    assert snapshot(vault) == before
    assert memory.undo().changes


def test_the_next_sleep_asks_again_a_question_that_was_undone(memory, vault):
    memory.remember("My office is in the north tower.", at=day(0))
    memory.remember("My office is in the south tower.", at=day(9))
    for _ in range(2):
        assert "review" in [change.action for change in memory.sleep().changes]
        memory.undo()
        assert not (vault / "reports/Review.md").exists()


def test_a_title_that_is_used_again_destroys_nothing(memory, vault):
    notes = [
        memory.remember(text, title) for title, text in [("C++ tips", "one"), ("C# tips", "two"), ("c++ tips", "three")]
    ]
    assert len({note.path.lower() for note in notes}) == 3
    assert [memory.read(note.id).text for note in notes] == ["one", "two", "three"]


def test_a_title_cannot_leave_the_vault(memory):
    assert memory.remember("x", "../../CON").path == "thoughts/Note CON.md"


def test_an_update_finds_a_moved_note(memory, vault):
    write(vault, "Dog.md", "A beagle.")
    identity = memory.search("beagle")[0].id
    (vault / "pets").mkdir()
    (vault / "Dog.md").rename(vault / "pets/Dog.md")
    assert memory.update(identity, append="Born in 2020.").path == "pets/Dog.md"
    assert (vault / "pets/Dog.md").read_text() == "A beagle.\n\nBorn in 2020.\n"
    assert not (vault / "Dog.md").exists()


def test_a_hand_edit_is_never_overwritten(memory, vault):
    note = memory.remember("The printer is a Brother.")
    version = memory.read(note.id).version
    edit(vault, note.path, "Brother.\n", "Brother.\n\nToner is in the hall.\n")
    for stale in ({"version": version}, {}):
        with pytest.raises(ConflictError):
            memory.update(note.id, "The printer is a Canon.", **stale)
    assert (
        memory.update(note.id, "Canon", old_text="Brother").text == "The printer is a Canon.\n\nToner is in the hall."
    )


@pytest.mark.parametrize(
    "attempt",
    [
        lambda memory: memory.remember("x" * limits.NOTE_BYTES),
        lambda memory: memory.remember("x", title="t" * 2000),
        lambda memory: memory.search("x" * (limits.QUERY_CHARS + 1)),
        lambda memory: memory.search(["x"] * 11),
        lambda memory: memory.record("c", [Message("user", "x")] * (limits.BATCH_MESSAGES + 1)),
        lambda memory: memory.forget(["x"] * 101),
    ],
)
def test_input_past_a_limit_is_refused_and_writes_nothing(memory, vault, attempt):
    before = snapshot(vault)
    with pytest.raises(InputError, match="over the limit"):
        attempt(memory)
    assert snapshot(vault) == before


def test_a_group_without_a_channel_is_one_of_our_errors():
    with pytest.raises(InputError, match="channel id"):
        Place(group=True)
