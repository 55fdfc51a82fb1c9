"""Every audit code: planted, found, and repaired or left for the user."""

import os
import shutil

import apsw
import pytest
from helpers import ToyEmbedder, edit, sidecar, snapshot, turn, write

from vault_memory import Memory
from vault_memory.core import limits
from vault_memory.jobs.integrity.findings import REMEDIES
from vault_memory.vault import note, writes


def _file(path, text):
    return lambda vault, side: write(vault, path, text)


def _sql(statement):
    return lambda vault, side: apsw.Connection(str(side / "index.db")).execute(statement).fetchall()


def _unreadable(vault, side):
    """A path too long to open: permissions do not stop root, which CI may be."""
    folder = os.open(vault, os.O_RDONLY)
    for _ in range(18):
        os.mkdir("d" * 250, dir_fd=folder)
        folder = os.open("d" * 250, os.O_RDONLY, dir_fd=folder)


def _other_model(vault, side):
    with Memory(vault, embedder=ToyEmbedder("other")) as memory:
        memory.sync()


_STALE = note.compose({"type": "insight", "derived_from": ["[[Tea]]"], "basis": "bold", "origin": "think"}, "An idea.")
FOR_THE_USER = {
    "bad-encoding": _file("X.md", "tea".encode("utf-16")),
    "bad-frontmatter": _file("X.md", "---\ntitle: a: b\n---\n"),
    "repeated-key": _file("X.md", "---\ntype: a\nType: b\n---\n"),
    "bad-date": _file("X.md", "---\ncreated: 03/04/2026\n---\n"),
    "duplicate-id": _file("X.md", "---\nid: tea\n---\n"),
    "broken-link": _file("X.md", "\n[[Nowhere]]"),
    "ambiguous-link": lambda vault, side: [
        write(vault, path, "[[Twin]]" * (path == "X.md")) for path in ("a/Twin.md", "b/Twin.md", "X.md")
    ],
    "supersede-cycle": lambda vault, side: [
        write(vault, f"{a}.md", f"---\nsupersedes: [[{b}]]\n---\n") for a, b in ("XY", "YX")
    ],
    "pinned-archived": _file("archive/X.md", "#pinned"),
    "conflict-copy": _file("Tea.sync-conflict-20260101-101010-ABCDEFG.md", "Other words."),
    "conflict-markers": _file("X.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"),
    "oversized": _file("X.md", "x" * (limits.NOTE_BYTES + 1)),
    "not-a-file": lambda vault, side: os.mkfifo(vault / "X.md"),
    "unreadable": _unreadable,
}
REPAIRED = {
    "stale-insight": _file("X.md", _STALE),
    "temporary-file": _file(f"{writes.TEMPORARY_PREFIX}1", b"half a no\xc3"),
    "index-missing": lambda vault, side: shutil.rmtree(side),
    "index-corrupt": lambda vault, side: (side / "index.db").write_bytes(b"junk" * 3000),
    "index-schema": _sql("PRAGMA user_version = 99"),
    "index-model": _other_model,
    "file-not-indexed": _file("X.md", "New."),
    "file-stale": _file("Tea.md", "Changed."),
    "file-gone": lambda vault, side: (vault / "Tea.md").unlink(),
    "invalid-vector": _sql("UPDATE vectors SET data = zeroblob(length(data))"),
    "fulltext-parity": _sql("DELETE FROM words WHERE rowid = (SELECT max(id) FROM passages)"),
    "vector-parity": _sql("DELETE FROM vectors WHERE id = (SELECT max(id) FROM vectors)"),
    "orphan-row": _sql("INSERT INTO tags VALUES ('x', 999)"),
    "dangling-edge": _sql("INSERT INTO edges VALUES (998, 999, 1)"),
    "state-corrupt": lambda vault, side: (side / "state.db").write_bytes(b"junk" * 3000),
}


@pytest.fixture
def side(open_memory, toy, vault):
    with open_memory(embedder=toy) as memory:
        write(vault, "Tea.md", "---\nid: tea\n---\nGreen tea.")
        memory.record("c", turn("hello"))
        memory.sync()
        assert memory.audit().clean
        return sidecar(memory)


def test_every_code_is_planted():
    assert FOR_THE_USER.keys() | REPAIRED.keys() == REMEDIES.keys()


@pytest.mark.parametrize("code", REPAIRED)
def test_a_defect_is_found_without_writing_and_repaired(side, vault, open_memory, toy, code):
    REPAIRED[code](vault, side)
    before, toy.texts = (snapshot(vault), snapshot(side)), []
    memory = open_memory(embedder=toy)
    assert code in memory.audit().counts
    assert (snapshot(vault), snapshot(side), toy.texts) == (*before, [])
    assert memory.repair().changes
    assert code in memory.audit().counts
    assert memory.repair(confirm=True).failures == []
    assert memory.audit().clean


@pytest.mark.parametrize("code", FOR_THE_USER)
def test_a_defect_that_needs_a_guess_is_left_for_the_user(side, vault, open_memory, toy, code):
    FOR_THE_USER[code](vault, side)
    memory = open_memory(embedder=toy)
    memory.repair(confirm=True)
    (finding,) = memory.audit().findings
    assert (finding.code, bool(finding.path), bool(finding.remedy)) == (code, True, True)
    assert finding.line == {"bad-frontmatter": 2, "broken-link": 2, "conflict-markers": 1}.get(code, finding.line)


def test_a_repair_can_be_limited_and_undone(side, vault, open_memory, toy):
    write(vault, "Tea (conflicted copy).md", (vault / "Tea.md").read_bytes())
    for number in range(3):
        write(vault, f"{writes.TEMPORARY_PREFIX}{number}", b"\xff")
    memory, before = open_memory(embedder=toy), snapshot(vault)
    memory.repair(True, ["remove-temporary"], limit=2)
    assert memory.audit().counts == {"temporary-file": 1, "conflict-copy": 1}
    memory.repair(True)
    assert memory.audit().clean
    memory.undo(), memory.undo()
    assert snapshot(vault) == before


@pytest.mark.parametrize("budget", [{"seconds": 0}, {"rows": 3}])
def test_an_audit_that_is_cut_off_is_never_clean(side, open_memory, toy, budget):
    found = open_memory(embedder=toy).audit(**budget)
    assert (found.complete, found.clean) == (False, False)


@pytest.mark.parametrize(("old", "new", "is_broken"), [("cello", "viola", False), ("cello#^m", "viola#^x", True)])
def test_the_audit_calls_a_link_broken_only_if_reading_cannot_follow_it(memory, vault, old, new, is_broken):
    memory.record("c", turn("I play the cello."))
    (path,) = memory.extract().changes[0].paths
    edit(vault, path, old, new)
    assert (not memory.read(path).links, "broken-link" in memory.audit().counts) == (is_broken, is_broken)
