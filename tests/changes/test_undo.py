"""Taking a run back."""

import pytest
from helpers import day, edit, snapshot, texts, turn, write

from vault_memory import InputError, NotFoundError


def _done(report):
    return [(change.action, change.paths) for change in report.changes]


def test_a_bare_undo_takes_back_the_latest_change_each_time_but_never_a_new_memory(memory):
    note = memory.remember("The printer is a Brother.")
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
