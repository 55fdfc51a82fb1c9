"""Telling a file that was moved from one that was deleted and another that was made."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from vault_memory.core.errors import FileError
from vault_memory.index import store
from vault_memory.storage.database import Sql, rows, value
from vault_memory.storage.state import Marks
from vault_memory.vault import frontmatter
from vault_memory.vault.folder import Vault

_MOST_COMPARED = 50  # files on either side, when their words have to be read
_LEAST_WORDS = 4
_LEAST_SHARED = 0.6


def hash_now(vault: Vault, path: str) -> bytes:
    """Empty if the file cannot be read."""
    try:
        return hashlib.sha256(vault.read_bytes(path)[0]).digest()
    except FileError:
        return b""


def find(sql: Sql, vault: Vault, gone: list[str], added: Mapping[str, int]) -> dict[str, str | None]:
    """Where each file that has gone is now, if a new one has its bytes or most of its words. `added` has sizes."""
    known = {path: row for path in gone for row in rows(sql, "SELECT size, hash FROM files WHERE path = ?", path)}
    sizes = {size for size, _ in known.values()}
    arrived = {hash_now(vault, path): path for path, size in added.items() if size in sizes}
    moved = dict.fromkeys(gone) | {path: arrived.pop(content or b"?", None) for path, (_, content) in known.items()}
    lost, new = [path for path in gone if not moved[path]], added.keys() - moved.values()
    if lost and max(len(lost), len(new)) <= _MOST_COMPARED:
        moved |= _moved_and_edited(sql, vault, lost, new)
    return moved


def _moved_and_edited(sql: Sql, vault: Vault, gone: list[str], added: set[str]) -> dict[str, str]:
    said = """SELECT group_concat(body, ' ') FROM notes n JOIN passages p ON p.note = n.id
              JOIN bodies ON passage = p.id WHERE n.path = ? AND n.origin = '' AND NOT n.is_conversation"""
    words_now, moved = {}, {}
    for path in sorted(added):
        with suppress(FileError):
            text = vault.read(path)
            words_now[path] = set(text[frontmatter.read(text).body_start :].split())
    for path in gone:
        words = set((value(sql, said, path) or "").split())
        alike = [new for new, now in words_now.items() if len(words & now) >= _LEAST_SHARED * len(words | now)]
        if len(words) >= _LEAST_WORDS and len(alike) == 1:
            moved[path] = alike[0]
            del words_now[alike[0]]
    return moved


def carry_ids(sql: Sql, moved: Mapping[str, str | None], carried: Marks) -> None:
    """Lets a renamed note that has no id of its own keep the one it went by."""
    kept, marks = carried.all(), {}
    for path, new_path in moved.items():
        identity = kept.get(path) or store.default_id(path)
        if path in kept:
            marks[path] = ""
        if new_path and identity == value(sql, "SELECT claimed_id FROM notes WHERE path = ?", path):
            marks[new_path] = "" if identity == store.default_id(new_path) else identity
    if marks:
        carried.update(marks)
