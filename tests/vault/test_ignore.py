"""The `ignore` setting, and patterns that a vault holds from before it followed .gitignore."""

import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from helpers import sidecar, snapshot, turn, write
from hypothesis import given
from hypothesis import strategies as st

from vault_memory import InputError
from vault_memory.vault import old_ignore, scan
from vault_memory.vault.ignore import Ignore

_NOTES = ["Work/a.md", "Work/sub/b.md", "Home/Work/c.md", "Café/d.md", "#inbox/e.md", "!now/f.md"]


def _hidden(memory):
    found = {hit.path for hit in memory.search("zebra", 20)}
    return "".join(path[-4] for path in _NOTES if path not in found)


def _write_notes(vault):
    for path in _NOTES:
        write(vault, path, f"zebra {path}")


@pytest.mark.parametrize(
    ("patterns", "hidden"),
    [
        (["Work/*.md"], "a"), (["Work/**/*.md"], "ab"), (["work/"], "abc"), (["/Work"], "ab"), (["./Work/"], "ab"),
        (["Work\\sub"], "b"), (["CAFE\u0301"], "d"), (["#inbox"], "e"), (["\\!now"], "f"),
        (["Work/*", "!Work/sub"], "a"), (["/Work/", "!Work/a.md"], "ab"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("adopted", [True, False])
def test_patterns_are_as_in_gitignore_and_as_people_type_them(open_memory, vault, patterns, hidden, adopted):
    if not adopted:
        open_memory()
    _write_notes(vault)
    write(vault, "vault-memory.toml", f"ignore = {json.dumps(patterns)}")
    for _ in range(2):
        memory = open_memory(embedding_model="none")
        assert _hidden(memory) == hidden
    memory.remember("Tea.")
    assert _hidden(memory) == hidden
    assert "".join(path[-4] for path in _NOTES if Ignore(tuple(patterns)).hides(path)) == hidden


def test_a_pattern_that_cannot_be_read_is_named(open_memory):
    with pytest.raises(InputError, match=r"'\[z-a\]' in ignore"):
        open_memory(ignore=["[z-a]"])


_OLD_SETTINGS = '\ufeff# Mine\r\nIgnore = ["Work/*.md", "!now", "Café/"]  # private\r\nmax_changes = 9\r\n'


@pytest.fixture
def old_vault(open_memory, vault):
    """As an earlier release left it."""
    open_memory().close()
    (vault / ".vault-memory/ignore-syntax").unlink()
    _write_notes(vault)
    write(vault, "vault-memory.toml", _OLD_SETTINGS)
    return vault


def test_old_patterns_hide_the_same_before_and_after_the_first_write_respells_them(open_memory, old_vault):
    before, memory = snapshot(old_vault), open_memory(embedding_model="none")
    assert (_hidden(memory), snapshot(old_vault)) == ("abdf", before)
    memory.record("c", turn("Hello."))
    assert _hidden(memory) == _hidden(open_memory(embedding_model="none")) == "abdf"
    respelt = _OLD_SETTINGS.replace("Work/*", "Work/**/*").replace("!now", "**/!now")
    assert (old_vault / "vault-memory.toml").read_bytes().decode() == respelt
    write(old_vault, "vault-memory.toml", 'ignore = ["Work/*.md"]')
    memory.record("c", turn("Hello."))
    assert _hidden(memory) == "a"


@pytest.mark.parametrize("evidence", ["a copy without dot files", "only its index"])
def test_a_vault_without_our_folder_is_known_to_be_old_too(open_memory, old_vault, evidence):
    shutil.rmtree(old_vault / ".vault-memory")
    if evidence == "only its index":
        with open_memory(embedding_model="none") as memory:
            (sidecar(memory) / "ignore-syntax").unlink()
    else:
        (old_vault / "thoughts").mkdir()
    memory = open_memory(embedding_model="none", create=True)
    assert _hidden(memory) == "abdf"


def test_a_migration_that_fails_exposes_nothing_and_costs_no_turn(open_memory, old_vault, monkeypatch):
    monkeypatch.setitem(sys.modules, "tomlkit", None)
    memory = open_memory(embedding_model="none")
    assert (memory.record("c", turn("Hello.")), _hidden(memory)) == (2, "abdf")


_PATHS = [f"{folder}{name}.md" for folder in ("", "a/", "b/", "a/b/", "ab/a/", "a/a/b/", "!a/") for name in ("a", "ab")]
_PIECES = ["a", "B", "/", "/", "*", "*", "**", "?", ".md", "\\", "./", "!", "[ab]", "[!a]"]


@given(st.lists(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=6).map("".join), min_size=1, max_size=2))
def test_whatever_old_patterns_hid_stays_hidden(patterns):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path in _PATHS:
            write(root, path, "")
        file = write(root, "vault-memory.toml", f"ignore = {json.dumps(patterns)}")
        shown_before = scan.sweep(root, old_ignore.OldIgnore(tuple(patterns))).files.keys()
        old_ignore.migrate(root, file)
        assert scan.sweep(root, Ignore(tuple(tomllib.loads(file.read_text())["ignore"]))).files.keys() <= shown_before


def test_what_the_last_sync_ignored_stays_ignored(open_memory, vault, toy):
    write(vault, "Diary/Monday.md", "zebra, in my diary")
    write(vault, "Zoo.md", "zebra, at the zoo")
    write(vault, "vault-memory.toml", 'ignore = ["Diary"]')
    with open_memory(embedder=toy) as first:
        first.sync()
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    memory = open_memory(embedder=toy, keep_going=True)
    assert [hit.path for hit in memory.search("zebra")] == ["Zoo.md"]
    assert "the last valid settings are in use" in memory.status().reasons[0]


def test_status_says_so_when_there_are_only_the_defaults_to_go_on_with(open_memory, vault, toy):
    write(vault, "vault-memory.toml", 'ignore = ["Diary"')
    assert "the defaults are in use" in open_memory(embedder=toy, keep_going=True).status().reasons[0]
