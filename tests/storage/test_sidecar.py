"""The sidecar's databases: private, versioned, and replaced when they are ruined."""

import shutil
from contextlib import closing

import apsw
import pytest
from helpers import call, day, sidecar

from vault_memory import VaultMemoryError


@pytest.mark.parametrize("ruin", ["delete", "overwrite", "truncate"])
@pytest.mark.parametrize("name", ["index.db", "state.db"])
def test_a_ruined_database_heals_at_the_next_use(open_memory, toy, name, ruin):
    with open_memory(embedder=toy) as memory:
        memory.remember("I like green tea.")
        memory.sync()
        file = sidecar(memory) / name
    if ruin == "delete":
        shutil.rmtree(file.parent)
    else:
        file.write_bytes(b"junk" * 5000 if ruin == "overwrite" else file.read_bytes()[:5000])
    memory = open_memory(embedder=toy)
    assert "green tea" in memory.context("Do I like green tea?")
    memory.sleep()
    assert memory.audit().clean
    assert bool(list(file.parent.glob("state.db.damaged-*"))) == (name == "state.db" and ruin != "delete")


def test_a_state_from_a_newer_version_is_refused(open_memory, toy):
    with open_memory(embedder=toy) as memory:
        file = sidecar(memory) / "state.db"
    apsw.Connection(str(file)).pragma("user_version", 99)
    with pytest.raises(VaultMemoryError, match="upgrade"):
        open_memory(embedder=toy).sleep()


def test_the_sidecar_is_for_its_owner_only(memory):
    memory.remember("x y", at=day(0))
    assert not [path for path in (sidecar(memory), *sidecar(memory).iterdir()) if path.stat().st_mode & 0o077]


def _drop(memory, database, table):
    with closing(apsw.Connection(str(sidecar(memory) / database))) as sql:
        sql.execute(f"DROP TABLE {table}")


@pytest.mark.parametrize(
    ("database", "table"), [("index.db", "unlinked"), ("index.db", "links"), ("state.db", "steps")]
)
@pytest.mark.parametrize("by", ["Memory", "tool"])
def test_an_edit_that_meets_a_ruined_database_is_made_once(memory, by, database, table):
    note = memory.remember("Shopping.")
    _drop(memory, database, table)
    if by == "tool":
        assert "updated" in call(memory.session("c"), "update", id=note.id, append="Milk.")
    else:
        memory.update(note.id, append="Milk.")
    assert memory.read(note.id).text == "Shopping.\n\nMilk."


def test_a_note_and_an_undo_that_meet_a_ruined_index_are_made_once(memory):
    _drop(memory, "index.db", "unlinked")
    note = memory.remember("Eggs.", "Shopping")
    memory.update(note.id, append="Milk.")
    memory.update(note.id, append="Tea.")
    _drop(memory, "index.db", "unlinked")
    memory.undo()
    assert [memory.read(note.id).text for note in memory.recent()] == ["Eggs.\n\nMilk."]
