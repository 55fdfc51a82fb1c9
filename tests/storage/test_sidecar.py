"""The sidecar's databases: private, versioned, and replaced when they are ruined."""

import shutil

import apsw
import pytest
from helpers import day, sidecar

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
