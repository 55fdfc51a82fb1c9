"""The sidecar follows the files, is private and versioned, and can always be made again."""

import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from helpers import ToyEmbedder, call, day, edit, eventually, sidecar, texts, turn, write
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory import Memory, VaultMemoryError
from vault_memory.index import schema
from vault_memory.vault import scan
from vault_memory.vault.folder import Vault

_PATHS = st.sampled_from(["A.md", "B.md", "x/A.md", "x/C.md", "archive/B.md", "y/z/D.md"])
_PARTS = ["red fox", "blue fox runs", "[[A]]", "[[x/C]]", "[[Nick]]", "#tag", "\n# Head\n", "green tea", "\n\n"]
_HEADS = [
    "",
    "---\naliases: [Nick]\n---\n",
    "---\nsupersedes: '[[B]]'\n---\n",
    "---\nid: same\n---\n",
    "---\na: b: c\n---\n",
]
_TEXTS = st.tuples(st.sampled_from(_HEADS), st.lists(st.sampled_from(_PARTS), max_size=5).map(" ".join)).map("".join)
_STEPS = st.lists(
    st.tuples(st.sampled_from(["write", "write", "move", "delete", "say", "sleep"]), _PATHS, _PATHS, _TEXTS),
    max_size=14,
)


def _everything(memory):
    memory.sleep(dry_run=True)  # brings the edges up to date
    sql = apsw.Connection(str(sidecar(memory) / "index.db"))
    path = "(SELECT path FROM notes WHERE id = {})".format
    statements = [
        "SELECT path, claimed_id, title, tags, status, at FROM notes",
        f"SELECT {path('note')}, line, block, heading, body FROM passages JOIN bodies ON passage = id",
        f"SELECT {path('note')}, kind, target, ifnull({path('resolved')}, '') FROM links",
        f"SELECT {path('note')}, {path('other')}, similarity FROM edges",
        "SELECT hash, data FROM texts t JOIN vectors v ON v.id / 128 = t.id",
        "SELECT path, code FROM problems",
    ]
    tables = [sorted(sql.execute(statement)) for statement in statements]
    sql.close()
    return tables, [memory.search(query, history=history) for query in ("fox", "nick tea") for history in (False, True)]


@settings(max_examples=40)
@given(_STEPS)
def test_any_sequence_of_changes_leaves_the_index_that_a_rebuild_makes(steps):
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "v", embedder=ToyEmbedder()) as memory:
        for action, path, other, text in steps:
            file = memory.path / path
            if action == "write":
                write(memory.path, path, text)
            elif action == "say":
                memory.record(path, turn(text))
            elif action == "sleep":
                memory.sleep(dry_run=True)
            elif file.exists() and action == "move":
                os.renames(file, memory.path / other)
            else:
                file.unlink(missing_ok=True)
            memory.sync()
        incremental = _everything(memory)
        memory.rebuild()
        assert _everything(memory) == incremental


def test_nothing_is_embedded_twice(memory, vault, toy, open_memory):
    dog, cat = write(vault, "Dog.md", "A beagle."), write(vault, "Cat.md", "A tabby.")
    memory.sync()
    identity, toy.texts = memory.search("beagle")[0].id, []
    write(vault, "Dog.tmp", "A beagle.").replace(dog)
    os.utime(cat)
    memory.sync()
    dog.rename(vault / "Hound.md")
    restarted = open_memory(embedder=toy)
    restarted.sync()
    assert toy.texts == []
    assert restarted.search("beagle")[0].id == identity


def test_an_edit_of_the_same_size_with_its_time_put_back_is_seen(memory, vault):
    file = write(vault, "Dog.md", "A beagle.")
    memory.sync()
    status = file.stat()
    file.write_text("A poodle.")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert texts(memory.search("poodle")) == ["A poodle."]


def test_a_link_mends_when_its_target_appears(memory, vault):
    write(vault, "A.md", "See [[B]].")
    assert memory.read("A").links == []
    write(vault, "sub/B.md", "Here.")
    assert texts(memory.read("A").links) == ["Here."]


def test_one_bad_file_is_named_and_the_rest_works(memory, vault):
    write(vault, "Old.md", "café".encode("latin-1"))
    write(vault, "Good.md", "green tea")
    assert texts(memory.search("tea")) == ["green tea"]
    assert memory.status().reasons == ["Old.md is not recalled as it is now: not UTF-8 (byte 0xe9); save it as UTF-8"]


def test_an_unreadable_folder_is_not_taken_for_a_deleted_one(memory, vault, monkeypatch):
    write(vault, "Journal/Day.md", "green tea")
    memory.sync()
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root, which CI may be
        if "Journal" in str(path):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert memory.sync().removed == 0
    assert memory.status().state == "degraded"


def test_an_ignored_folder_leaves_the_index(memory, vault):
    write(vault, "Journal/Day.md", "green tea")
    memory.sync()
    edit(vault, "vault-memory.toml", "# ignore = []", 'ignore = ["Journal/"]')
    memory.sync()
    assert memory.search("tea") == []
    assert apsw.Connection(str(sidecar(memory) / "index.db")).execute("SELECT count(*) FROM vectors").get == 0


def test_a_rebuild_is_safe_under_another_reader(memory, open_memory, toy, vault):
    memory.remember("I like green tea.")
    assert memory.search("tea")
    write(vault, "Coffee.md", "No coffee.")
    open_memory(embedder=toy).rebuild()
    assert texts(memory.search("coffee"))[0] == "No coffee."


def test_changing_the_model_embeds_again_and_never_mixes(memory, open_memory):
    memory.remember("I like green tea.")
    memory.sync()
    other = open_memory(embedder=ToyEmbedder("other"))
    assert other.audit().counts == {"index-model": 1}
    assert other.sync().embedded == 1
    assert other.search("I like green tea.")[0].why["meaning"] == memory.search("I like green tea.")[0].why["meaning"]


def test_a_large_vault_follows_edits_by_events(memory, vault):
    for number in range(450):
        write(vault, f"n/{number}.md", f"note number{number}")
    memory.start()
    eventually(lambda: memory.search("number7"))
    write(vault, "n/7.md", "zebra")
    eventually(lambda: texts(memory.search("zebra"))[:1] == ["zebra"])


def test_without_sqlite_vec_keywords_work_and_status_says_why(open_memory, toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlite_vec", None)
    schema.vector_trouble.cache_clear()
    try:
        memory = open_memory(embedder=toy)
        memory.record("c", turn("The boiler is in the loft."))
        assert "loft" in memory.context("where is the boiler?")
        assert "sqlite-vec" in memory.status().reasons[0]
    finally:
        schema.vector_trouble.cache_clear()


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


def test_a_sweep_that_gives_no_inodes_as_on_windows_reads_no_file_again(memory, vault, monkeypatch):
    def without_inodes(*arguments, sweep=scan.sweep):
        found = sweep(*arguments)
        return scan.Sweep({path: one._replace(inode=0) for path, one in found.files.items()}, found.skipped)

    monkeypatch.setattr(scan, "sweep", without_inodes)
    write(vault, "Tea.md", "Tea is a leaf.")
    memory.sync()
    with monkeypatch.context() as patch:
        patch.setattr(Vault, "read_bytes", lambda vault, path: pytest.fail(f"{path} was read again"))
        memory.sync()
    write(vault, "Tea.md", "Tea is a drink.")
    assert texts(memory.search("drink", 1)) == ["Tea is a drink."]
