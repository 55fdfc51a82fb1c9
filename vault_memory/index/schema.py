"""The tables of index.db. Raise VERSION with any change to them or to what goes in them: the index is then rebuilt.

Rows of `notes` and `passages` are never updated and their ids are never reused, so a process keeps its catalog
current by reading the rows past those it has. The exception is a message's `archived`, after which it reads them all.
"""

import secrets
from functools import cache

import apsw

from vault_memory.storage.database import Sql, rows

VERSION = 9
TOKENIZER = ("porter", "unicode61", "remove_diacritics", "2", "categories", "L* N* Co M*")
PARTS_PER_TEXT = 128  # a vector's id is its text's id times this, plus its number
PACK_ROWS = 2048  # see packs.py

_FULL_TEXT = (
    f"""fts5(text, content='', contentless_delete=1, tokenize="{" ".join(f"'{part}'" for part in TOKENIZER)}")"""
)
_TABLES = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (path TEXT PRIMARY KEY, size, mtime, ctime, inode, hash, lines, mounted) WITHOUT ROWID;
CREATE TABLE problems (path TEXT, code TEXT, message TEXT, line INTEGER);
CREATE INDEX problems_by_path ON problems (path);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, claimed_id TEXT, path_id TEXT, title, type, domain, origin,
    platform, profile, user, channel, in_group, project, tags, status, at, modified, dated, expires,
    pinned, private, shared, generated, is_conversation, recalled, basis, named, reworded, day, confidence, importance,
    guessed, named_after, mentions, risky);
CREATE INDEX notes_by_claimed_id ON notes (claimed_id);
CREATE INDEX notes_by_path_id ON notes (path_id);
CREATE INDEX notes_by_origin ON notes (origin);
CREATE INDEX private_notes ON notes (id) WHERE private;
CREATE TABLE tasks (note INTEGER, text TEXT, day INTEGER);
CREATE INDEX tasks_by_note ON tasks (note);
CREATE TABLE withdrawn (note INTEGER, thought TEXT, PRIMARY KEY (note, thought)) WITHOUT ROWID;
CREATE TABLE names (key TEXT, note INTEGER, is_alias INTEGER, PRIMARY KEY (key, note)) WITHOUT ROWID;
CREATE INDEX names_by_note ON names (note);
CREATE TABLE tags (tag TEXT, note INTEGER, PRIMARY KEY (tag, note)) WITHOUT ROWID;
CREATE INDEX tags_by_note ON tags (note);
CREATE TABLE properties (note INTEGER, key TEXT, value TEXT);
CREATE INDEX properties_by_note ON properties (note);
CREATE INDEX properties_by_key ON properties (key);
CREATE TABLE links (note INTEGER, kind TEXT, target TEXT, key TEXT, block TEXT, line INTEGER, resolved INTEGER);
CREATE INDEX links_by_note ON links (note);
CREATE INDEX links_by_key ON links (key);
CREATE INDEX links_by_target ON links (resolved, block);
CREATE INDEX links_superseding ON links (note) WHERE kind = 'supersedes';
CREATE TABLE edges (note INTEGER, other INTEGER, similarity REAL, PRIMARY KEY (note, other)) WITHOUT ROWID;
CREATE INDEX edges_by_other ON edges (other);
CREATE TABLE unlinked (note INTEGER PRIMARY KEY);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER, text INTEGER, previous INTEGER, role, speaker, user,
    at, archived, length, traits, tiebreak, block TEXT, message_id, line, heading, others, carry, aside);
CREATE INDEX passages_by_note ON passages (note, block);
CREATE INDEX passages_by_text ON passages (text);
CREATE TABLE bodies (passage INTEGER PRIMARY KEY, body TEXT, own TEXT);
CREATE TABLE private_statements (note INTEGER, terms TEXT);
CREATE INDEX private_statements_by_note ON private_statements (note);
CREATE TABLE retellings (note INTEGER, passage INTEGER, PRIMARY KEY (note, passage)) WITHOUT ROWID;
CREATE INDEX retellings_by_passage ON retellings (passage);
CREATE VIRTUAL TABLE words USING {_FULL_TEXT};
CREATE VIRTUAL TABLE word_uses USING fts5vocab(words, instance);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);
CREATE VIRTUAL TABLE titles USING {_FULL_TEXT};
CREATE VIRTUAL TABLE title_uses USING fts5vocab(titles, instance);

CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT UNIQUE, embedded INTEGER, signs BLOB);
CREATE INDEX texts_by_embedded ON texts (embedded);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, data BLOB);

CREATE TABLE packs (kind TEXT, number INTEGER, names TEXT, records BLOB, PRIMARY KEY (kind, number));
CREATE TRIGGER passage_removed AFTER DELETE ON passages
    BEGIN DELETE FROM packs WHERE kind = 'passages' AND number = old.id / {PACK_ROWS}; END;
CREATE TRIGGER passage_marked AFTER UPDATE ON passages
    BEGIN DELETE FROM packs WHERE kind = 'passages' AND number = old.id / {PACK_ROWS}; END;
CREATE TRIGGER text_removed AFTER DELETE ON texts
    BEGIN DELETE FROM packs WHERE kind = 'texts' AND number = old.embedded / {PACK_ROWS}; END;
CREATE TRIGGER signs_removed AFTER UPDATE ON texts WHEN old.embedded
    BEGIN DELETE FROM packs WHERE kind = 'texts' AND number = old.embedded / {PACK_ROWS}; END;
PRAGMA user_version = {VERSION};
"""


def prepare(sql: Sql) -> None:
    version = sql.pragma("user_version")
    if version == 0 and not rows(sql, "SELECT 1 FROM sqlite_schema"):
        with sql:
            sql.execute(_TABLES)
            set_meta(sql, "epoch", secrets.token_hex(8))
    elif version != VERSION:
        raise apsw.CorruptError(f"index schema {version} is not {VERSION}")
    if not vector_trouble():
        _load_sqlite_vec(sql)


def _load_sqlite_vec(sql: Sql) -> None:
    import sqlite_vec

    sql.enable_load_extension(True)
    sql.load_extension(sqlite_vec.loadable_path())
    sql.enable_load_extension(False)


@cache
def vector_trouble() -> str:
    try:
        _load_sqlite_vec(apsw.Connection(":memory:"))
    except (ImportError, apsw.ExtensionLoadingError) as error:
        return f"sqlite-vec cannot be loaded, so recall is by keyword only: {error}"
    return ""


def meta(sql: Sql) -> dict[str, object]:
    return dict(rows(sql, "SELECT key, value FROM meta"))


def set_meta(sql: Sql, key: str, value: str | bytes | int) -> None:
    sql.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def bump(sql: Sql, key: str) -> int:
    upsert = "INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
    return int(rows(sql, upsert, key)[0][0])
