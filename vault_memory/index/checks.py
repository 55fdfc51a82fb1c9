"""Whether the index is sound in itself. Read-only."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import apsw

from vault_memory.core.errors import FileError
from vault_memory.index import schema
from vault_memory.index.embedding import centre_of
from vault_memory.storage.database import Sql, opened_read_only, rows, value
from vault_memory.vault.folder import Vault

_PARTS = schema.PARTS_PER_TEXT
_BELONG_TO_NOTES = ("passages", "names", "tags", "links", "properties")
# Each with the table that it reads, and the condition for a faulty row.
_CHECKS = [
    *(
        ("orphan-row", f"rows of {table} have no note", table, "note NOT IN (SELECT id FROM notes)")
        for table in _BELONG_TO_NOTES
    ),
    ("orphan-row", "texts have no passage", "bodies", "passage NOT IN (SELECT id FROM passages)"),
    (
        "orphan-row",
        "passages have no text",
        "passages",
        "id NOT IN (SELECT passage FROM bodies) OR text NOT IN (SELECT id FROM texts)",
    ),
    (
        "orphan-row",
        "files have no note",
        "files",
        "path NOT IN (SELECT path FROM notes) AND path NOT IN (SELECT path FROM problems)",
    ),
    ("fulltext-parity", "passages are not in the full-text index", "passages", "id NOT IN (SELECT rowid FROM words)"),
    ("fulltext-parity", "full-text rows have no passage", "words", "rowid NOT IN (SELECT id FROM passages)"),
    ("vector-parity", "vectors have no text", "vectors", f"id / {_PARTS} NOT IN (SELECT id FROM texts WHERE embedded)"),
    (
        "vector-parity",
        "texts have lost vectors",
        "texts",
        f"""embedded AND ifnull(length(signs), -1) != (:size + 63) / 64 * 8 * (SELECT count(*) FROM vectors v
            WHERE v.id BETWEEN texts.id * {_PARTS} AND texts.id * {_PARTS} + {_PARTS - 1})""",
    ),
    (
        "invalid-vector",
        "vectors are zero or of the wrong size",
        "vectors",
        "length(data) IS NOT :size OR data = zeroblob(:size)",
    ),
    (
        "dangling-edge",
        "edges lead to no note",
        "edges",
        "note NOT IN (SELECT id FROM notes) OR other NOT IN (SELECT id FROM notes)",
    ),
    (
        "dangling-edge",
        "links are resolved to no note",
        "links",
        "resolved > 0 AND resolved NOT IN (SELECT id FROM notes)",
    ),
]

_COMPARED_FILES = 40


def faults(sql: Sql, model: str, spend: Callable[[int], None]) -> Iterator[tuple[str, str]]:
    """Each as a code and a message. `spend` is told how many rows a check reads, before it does."""
    if (version := sql.pragma("user_version")) != schema.VERSION:
        yield "index-schema", f"it has schema {version}, and this version uses {schema.VERSION}"
        return
    known = schema.meta(sql)
    if model and known.get("model", model) != model:
        yield "index-model", f"its vectors are from {known['model']}, and the model set is {model}"
    for code, message, table, faulty in _CHECKS:
        spend(value(sql, f"SELECT count(*) FROM {table}"))
        if count := sql.execute(
            f"SELECT count(*) FROM {table} WHERE {faulty}", {"size": len(centre_of(known))}
        ).fetchall()[0][0]:
            yield code, f"{count} {message}"


def indexed_files(sql: Sql) -> dict[str, tuple[tuple[int, ...], bytes]]:
    """The signature and the hash of each file as it was indexed."""
    return {row[0]: (row[1:5], row[5]) for row in rows(sql, "SELECT path, size, mtime, ctime, inode, hash FROM files")}


def is_index_of(database: Path, vault: Vault) -> bool:
    """Whether most of some files that it lists are in the vault, byte for byte. Any release's index can say."""
    own = "path NOT IN ('README.md', 'Memory/README.md')"
    try:
        with opened_read_only(database) as sql:
            listed = rows(sql, f"SELECT path, size, hash FROM files WHERE {own} ORDER BY hash LIMIT {_COMPARED_FILES}")
    except apsw.Error:
        return False
    same = 0
    for path, size, known in listed:
        with suppress(FileError):
            same += hashlib.sha256(vault.read_bytes(path)[0][:size]).digest() == known
    return 2 * same > len(listed)
