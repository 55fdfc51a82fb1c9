"""Putting one note into the index's tables, and taking it out."""

import json
import posixpath
import zlib
from collections.abc import Iterable
from datetime import time as clock

from vault_memory.index.associations import told_of
from vault_memory.index.schema import PARTS_PER_TEXT, bump
from vault_memory.storage.database import Sql, rows, value
from vault_memory.text.attribution import Voice
from vault_memory.text.digest import digest
from vault_memory.text.mentions import MENTIONS_CHARS, mentions
from vault_memory.text.standing import importance_of, is_risky
from vault_memory.text.times import DAY
from vault_memory.text.traits import BOILERPLATE, traits_of
from vault_memory.text.voices import Carry, Reading, read_voices
from vault_memory.text.words import searchable, storable
from vault_memory.vault import kinds, links, tasks
from vault_memory.vault.document import FLAGS, RETIRED, Document
from vault_memory.vault.markdown import Passage, headings_above
from vault_memory.vault.names import file_stem, is_template

_SCENE_PAUSE = 3 * 3600  # seconds. A gateway's conversation lasts for months, and a role-play does not
_RATED_CHARS = 600
_NAMED = "SELECT n.path FROM names k JOIN notes n ON n.id = k.note WHERE k.key = ? AND k.is_alias = ?"
_TABLES_BY_NOTE = (
    "passages", "names", "tags", "links", "edges", "unlinked", "retellings", "private_statements", "tasks", "withdrawn",
    "properties",
)  # fmt: skip
_HOLDING_BLOCK = """SELECT DISTINCT n.path FROM names k JOIN notes n ON n.id = k.note
    WHERE k.key > ?1 AND k.key < ?1 || '!' AND EXISTS (SELECT 1 FROM passages WHERE note = n.id AND block = ?2)"""


def path_id(path: str) -> str:
    return digest("path", links.name_key(path))


def default_id(path: str) -> str:
    """The id of a note that has none. It comes from the name, as in Obsidian, so a move or an edit keeps it."""
    return digest("name", links.name_key(links.stem(path)))


def hash_of(text: str) -> str:
    return digest(text, length=20)


def embedded_text(heading: str, body: str) -> str:
    """A passage with its headings. The file's name is left out, so that a rename costs no embedding."""
    above = headings_above(heading, body)
    return f"{above}\n{body}" if above else body


def named_after(sql: Sql, note: Document) -> str:
    """The words that a thought's name was made from. Once a person has edited it, only its last row can tell."""
    before = not note.generated and value(sql, "SELECT named_after FROM notes WHERE path = ?", note.path)
    return before or (file_stem(note.opening) if note.has_our_name else "")


def add_note(
    sql: Sql, note: Document, identity: str, at: float, modified: float, archived: bool, named_after: str
) -> set[str]:
    """Returns the names whose links need resolving again."""
    status = note.get("status").lower()
    in_group = note.get("group").lower() not in ("", "false", "no")
    columns = {
        "path": note.path,
        "claimed_id": identity,
        "path_id": path_id(note.path),
        "title": note.title,
        "type": note.type,
        **{key: note.get(key) for key in ("domain", "platform", "profile", "user", "channel", "basis")},
        "in_group": in_group,
        "origin": note.origin,
        "project": note.project,
        "tags": json.dumps(note.tags),
        "status": status if status in RETIRED else "archived" if archived else "",
        "at": at,
        "modified": modified,
        "dated": note.created is not None,
        "guessed": note.is_date_guessed,
        "expires": _expiry(note),
        **{flag: note.flag(flag) for flag in FLAGS},
        "generated": note.generated,
        "named": bool(note.get("title") or not note.origin),  # by someone, not after its first words
        "named_after": named_after,
        "reworded": note.is_reworded,
        "is_conversation": note.is_conversation,
        "recalled": note.is_recalled,
        "day": note.when and note.when.toordinal(),
        "confidence": note.rating("confidence"),
        **_read_as_thought(note),
    }
    insert = f"INSERT INTO notes ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) RETURNING id"
    row = value(sql, insert, *(storable(item) if isinstance(item, str) else item for item in columns.values()))
    stem = links.stem(note.path)
    names = {links.name_key(storable(name)): True for name in note.other_names} | {links.name_key(stem): False}
    sql.executemany("INSERT INTO names VALUES (?, ?, ?)", [(name, row, alias) for name, alias in names.items()])
    sql.executemany("INSERT INTO tags VALUES (?, ?)", [(tag, row) for tag in note.tags])
    written = [(row, link.kind, link.target, _key(link.target), link.block, link.line) for link in note.links]
    sql.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, NULL)", written)
    sql.executemany("INSERT INTO withdrawn VALUES (?, ?)", [(row, key) for key in note.withdrawn])
    to_do = [(row, storable(task.text), task.due and task.due.toordinal()) for task in _tasks(note)]
    sql.executemany("INSERT INTO tasks VALUES (?, ?, ?)", to_do)
    if not note.is_conversation:
        sql.execute("INSERT INTO unlinked VALUES (?)", (row,))
        stated = [(row, storable(key), storable(text)) for key, text in note.stated()]
        sql.executemany("INSERT INTO properties VALUES (?, ?, ?)", stated)
        # A name that we made from a note's own words is no further evidence, and may hold words that were cut since.
        is_made_name = note.origin and (
            stem[:20].lower() in note.plain_body.lower() or (note.flag("shared") and not note.get("title"))
        )
        titled = [] if is_made_name else [stem, note.title]
        named_by = " ".join([*dict.fromkeys(titled), *note.aliases, *note.tags])
        sql.execute("INSERT INTO titles (rowid, text) VALUES (?, ?)", (row, searchable(named_by)))
    add_passages(sql, row, note.passages, at, note.get("user"), note.speaker)
    bump(sql, "notes changed")
    return {*map(_key, names), path_id(note.path)}


def _read_as_thought(note: Document) -> dict[str, object]:
    """Read once here, as the pages are worked out from all thoughts together. Other notes have none of these."""
    if not note.is_thought:
        return {}
    told = storable("\n\n".join(passage.text for passage in note.passages if not passage.is_aside))
    given = note.rating("importance")
    return {
        "importance": importance_of(note.text[:_RATED_CHARS], note.type) if given is None else given,
        "mentions": json.dumps(named, ensure_ascii=False) if (named := mentions(told[:MENTIONS_CHARS])) else None,
        "risky": is_risky(told),
    }


def _tasks(note: Document) -> list[tasks.Task]:
    if note.kind is kinds.AGENDA and note.is_recalled:
        return [tasks.dated(passage.text.removeprefix("[ ] ")) for passage in note.passages]
    is_theirs = note.kind in (kinds.HAND, kinds.IMPORTED, kinds.REMEMBERED) or note.kind.is_shared_page
    return tasks.open_tasks(note.body) if is_theirs and not is_template(note.path) else []


def _expiry(note: Document) -> float | None:
    """A bare date is still good on that day."""
    if note.expires is None:
        return None
    return note.expires.timestamp() + (DAY if note.expires.time() == clock() else 0)


def add_passages(sql: Sql, note: int, passages: Iterable[Passage], at: float, user: str, speaker: str = "") -> None:
    last = "SELECT id, at, carry FROM passages WHERE id = (SELECT max(id) FROM passages WHERE note = ?)"
    previous, previous_at, carry = (rows(sql, last, note) or [(0, at, Carry.NOTHING)])[0]
    for passage in passages:
        body, said_at = storable(passage.text), passage.at.timestamp() if passage.at else at
        text = embedded_text(passage.heading, body)
        words, text_hash = searchable(text), hash_of(text)
        reading = _reading(passage, body, Carry(carry) if said_at - previous_at < _SCENE_PAUSE else Carry.NOTHING)
        own, previous_at, carry = None if reading.own == body else reading.own, said_at, reading.carry
        text_id = value(sql, "SELECT id FROM texts WHERE hash = ?", text_hash) or value(
            sql, "INSERT INTO texts (hash) VALUES (?) RETURNING id", text_hash
        )
        traits = traits_of(body, own) | (BOILERPLATE if passage.is_boilerplate else 0)
        previous = value(
            sql,
            f"INSERT INTO passages VALUES (NULL{', ?' * 18}) RETURNING id",
            *(note, text_id, previous, passage.role, storable(passage.speaker or speaker)),
            *(storable(passage.user or user), said_at, passage.archived, words.count(" ") + 1, traits),
            zlib.crc32(f"{text_hash} {passage.block} {passage.line}".encode()),  # row ids differ after a rebuild
            *(passage.block, json.dumps(passage.message_id), passage.line, passage.heading),
            *(" and ".join(reading.others[:2]), int(carry), passage.is_aside),
        )
        sql.execute("INSERT INTO bodies VALUES (?, ?, ?)", (previous, body, own))
        sql.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (previous, _with_marks(words, text)))


def _with_marks(words: str, text: str) -> str:
    return " ".join([words, *(group.mark for group in told_of(text))])


def words_from(sql: Sql, first: int) -> list[str]:
    """What the full-text index was given for each passage from this row on. It does not keep that."""
    statement = "SELECT heading, body FROM passages p JOIN bodies b ON b.passage = p.id WHERE id >= ? ORDER BY id"
    texts = (embedded_text(heading, body) for heading, body in rows(sql, statement, first))
    return [_with_marks(searchable(text), text) for text in texts]


def archived_blocks(sql: Sql, note: int) -> set[str]:
    return {block for (block,) in rows(sql, "SELECT block FROM passages WHERE note = ? AND archived", note)}


def set_archived(sql: Sql, note: int, blocks: set[str]) -> None:
    changed = [(block in blocks, note, block) for block in blocks ^ archived_blocks(sql, note)]
    sql.executemany("UPDATE passages SET archived = ? WHERE note = ? AND block = ?", changed)
    bump(sql, "messages marked")
    bump(sql, "notes changed")


def _reading(passage: Passage, text: str, carry: Carry) -> Reading:
    if passage.role == "user":
        return read_voices(text, passage.speaker, carry)
    return Reading("", (Voice.IMAGINED,), carry) if carry is Carry.SCENE else Reading(text, carry=carry)


def remove_note(sql: Sql, path: str) -> set[str]:
    """Returns the names whose links need resolving again.

    Its vectors stay until `drop_unused_texts`, as the text may be about to turn up in another file.
    """
    row = value(sql, "SELECT id FROM notes WHERE path = ?", path)
    if row is None:
        return set()
    names = {_key(name) for (name,) in rows(sql, "SELECT key FROM names WHERE note = ?", row)} | {path_id(path)}
    for statement in (
        "DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE note = ?1)",
        "DELETE FROM bodies WHERE passage IN (SELECT id FROM passages WHERE note = ?1)",
        "DELETE FROM retellings WHERE passage IN (SELECT id FROM passages WHERE note = ?1)",
        "DELETE FROM titles WHERE rowid = ?1",
        "INSERT OR IGNORE INTO unlinked SELECT note FROM edges WHERE other = ?1",
        "DELETE FROM edges WHERE other = ?1",
        *(f"DELETE FROM {table} WHERE note = ?1" for table in _TABLES_BY_NOTE),
        "DELETE FROM notes WHERE id = ?1",
    ):
        sql.execute(statement, (row,))
    bump(sql, "notes removed")
    bump(sql, "notes changed")
    return names


def drop_unused_texts(sql: Sql) -> None:
    removed = value(sql, "SELECT value FROM meta WHERE key = 'notes removed'")
    if removed == value(sql, "SELECT value FROM meta WHERE key = 'texts dropped'"):
        return
    unused = rows(sql, "DELETE FROM texts WHERE id NOT IN (SELECT text FROM passages) RETURNING id")
    spans = [(text * PARTS_PER_TEXT, (text + 1) * PARTS_PER_TEXT) for (text,) in unused]
    sql.executemany("DELETE FROM vectors WHERE id >= ? AND id < ?", spans)
    sql.execute("INSERT OR REPLACE INTO meta VALUES ('texts dropped', ?)", (removed,))


def _key(name: str) -> str:
    """Links and notes with one key may be each other's. A conversation's holds whatever words follow its time."""
    return links.began(name) or posixpath.basename(links.name_key(storable(name)))


def resolve_links(sql: Sql, names: set[str]) -> None:
    """Resolves the links just added, and those that name a note which came or went."""
    found = rows(
        sql,
        """SELECT l.rowid, l.target, l.block, n.path FROM links l JOIN notes n ON n.id = l.note WHERE l.rowid IN (
               SELECT rowid FROM links WHERE key IN (SELECT value FROM json_each(?))
               UNION SELECT rowid FROM links WHERE resolved IS NULL)""",
        json.dumps(list(names)),
    )
    resolve = links.Resolver(_IndexedNames(sql))
    for link, target, block, source in found:
        paths = resolve(target, block, source)
        # Only a change at that very path can turn a link from the note beside it, so it waits under the path's key.
        is_beside = paths and links.name_key(paths[0]) == links.beside(target, source)
        key = path_id(paths[0]) if is_beside else _key(target)
        resolved = value(sql, "SELECT id FROM notes WHERE path = ?", paths[0]) if paths else 0
        sql.execute("UPDATE links SET resolved = ?, key = ? WHERE rowid = ?", (resolved, key, link))


class _IndexedNames:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def files_named(self, name: str) -> list[str]:
        return [path for (path,) in rows(self._sql, _NAMED, name, False)]

    def also_called(self, name: str) -> list[str]:
        return [path for (path,) in rows(self._sql, _NAMED, name, True)]

    def conversations_holding(self, time: str, block: str) -> list[str]:
        return [path for (path,) in rows(self._sql, _HOLDING_BLOCK, time, block)]
