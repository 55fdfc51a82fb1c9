"""Applying a plan, and undoing it."""

from contextlib import closing

import apsw
import pytest
from helpers import ToyLlm, day, edit, sidecar, snapshot, texts, untidy

from vault_memory import VaultMemoryError
from vault_memory.changes import run as running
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
