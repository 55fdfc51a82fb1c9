"""Reading notes, passages and links from the index. No privacy is applied here: see `policy`."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from vault_memory.core.place import Place
from vault_memory.index import fulltext
from vault_memory.index.arrays import Array, integers
from vault_memory.index.store import hash_of
from vault_memory.storage.database import Sql, rows, value
from vault_memory.vault import kinds
from vault_memory.vault.conversation import IMPORTED_ID
from vault_memory.vault.links import former_name, name_key

_EACH = "(SELECT value FROM json_each(?))"
# Notes that claim one id all go by their paths instead, so that no id ever means the wrong one of them.
_ID = "iif(EXISTS (SELECT 1 FROM notes o WHERE o.claimed_id = n.claimed_id AND o.id != n.id), n.path_id, n.claimed_id)"
_NOTE = f"""SELECT n.id, {_ID}, n.path, n.title, n.type, n.domain, n.origin, n.platform, n.profile, n.user, n.channel,
    n.in_group, n.project, n.tags, n.status, n.at, n.modified, n.expires, n.pinned, n.private, n.shared, n.generated,
    n.is_conversation, n.basis, n.named, n.reworded, n.recalled, ifnull(f.size, 0), f.hash, n.guessed,
    n.named_after
    FROM notes n LEFT JOIN files f USING (path)"""
_PASSAGE = """SELECT p.id, p.note, b.body, p.heading, p.block, p.message_id, p.role, p.speaker, p.user, p.at,
    p.archived, p.line, p.others, b.own, p.aside FROM passages p JOIN bodies b ON b.passage = p.id"""
_TEXT_FIELDS = ("type", "domain", "origin", "platform", "profile", "channel", "project")


class NoteRow(NamedTuple):
    row: int
    id: str
    path: str
    title: str
    type: str
    domain: str
    origin: str
    platform: str
    profile: str
    user: str
    channel: str
    in_group: bool
    project: str
    tags_json: str
    status: str
    at: float
    modified: float
    expires: float | None
    pinned: bool
    private: bool
    shared: bool
    generated: bool
    is_conversation: bool
    basis: str
    named: bool
    reworded: bool  # we wrote it, and a person has since changed what it says
    recalled: bool  # a page is only if a person has written in it
    size: int  # of the file as it was indexed
    hash: bytes
    is_date_guessed: bool = False
    named_after: str = ""  # of a thought that we named: its opening words at the time

    @property
    def tags(self) -> list[str]:
        return list(json.loads(self.tags_json))

    @property
    def place(self) -> Place:
        channel = self.channel or ("unknown" if self.in_group else "")
        return Place(self.platform, self.profile, self.user, channel, bool(self.in_group), self.project)

    @property
    def kind(self) -> kinds.NoteKind:
        return kinds.kind_of(self.origin, self.is_conversation)

    @property
    def edited(self) -> bool:
        """Whether we wrote it, and a person has changed it since."""
        return bool(self.origin) and not (self.generated or self.is_conversation or self.kind.is_shared_page)


class PassageRow(NamedTuple):
    row: int
    note: int
    text: str
    heading: str
    block: str
    message_id_json: str
    role: str
    speaker: str
    user: str
    at: float
    archived: bool
    line: int
    others: str  # what it holds besides its speaker's own words, as a label
    own: str | None  # those words, if they are not all of it
    is_aside: bool

    @property
    def own_text(self) -> str:
        return self.text if self.own is None else self.own

    @property
    def is_message(self) -> bool:
        return bool(self.block)

    @property
    def message_id(self) -> str | None:
        recorded: str | None = json.loads(self.message_id_json)
        return recorded

    @property
    def is_imported(self) -> bool:
        return (self.message_id or "").startswith(IMPORTED_ID)


@dataclass(frozen=True)
class LinkRow:
    """`target` is 0 if the link is broken, and `passage` is 0 unless it points at a message."""

    note: int
    kind: str
    target: int
    passage: int
    written: str
    block: str
    line: int


def _listed(ids: Iterable[Any]) -> str:
    return str(list(map(int, ids)))


def _notes(sql: Sql, condition: str, *bindings: Any) -> list[NoteRow]:
    return list(map(NoteRow._make, rows(sql, f"{_NOTE} WHERE {condition}", *bindings)))


def notes(sql: Sql, ids: Iterable[Any]) -> dict[int, NoteRow]:
    return {note.row: note for note in _notes(sql, f"n.id IN {_EACH}", _listed(ids))}


def all_notes(sql: Sql, conversations: bool = False) -> list[NoteRow]:
    return _notes(sql, "n.is_conversation = ? ORDER BY n.path", conversations)


def notes_of_kind(sql: Sql, kind: kinds.NoteKind) -> list[NoteRow]:
    return _notes(sql, "n.origin = ? ORDER BY n.path", kind.origin)


def edited_under_our_name(sql: Sql) -> list[NoteRow]:
    return _notes(sql, "n.named_after != '' AND NOT n.generated AND n.status = '' ORDER BY n.path")


def notes_with_id(sql: Sql, identity: str) -> list[NoteRow]:
    return _notes(sql, "n.claimed_id = ?1 OR n.path_id = ?1 ORDER BY n.path", identity)


def standing_with_id(sql: Sql, identity: str) -> list[int]:
    """The notes with this id, but for one that was merged into a note which is gone."""
    statement = """SELECT id FROM notes n WHERE (claimed_id = ?1 OR path_id = ?1)
        AND NOT EXISTS (SELECT 1 FROM links WHERE note = n.id AND kind = 'merged_into' AND NOT ifnull(resolved, 0))"""
    return [row for (row,) in rows(sql, statement, identity)]


def notes_named(sql: Sql, name: str) -> list[NoteRow]:
    """By id, else by path, else by file name, else by title or alias, else by a name that it had."""
    by_name = "n.id IN (SELECT note FROM names WHERE key = ? AND is_alias = ?) ORDER BY n.path"
    return (
        notes_with_id(sql, name)
        or _notes(sql, "n.path IN (?1, ?1 || '.md')", name)
        or _notes(sql, by_name, name_key(name), False)
        or _notes(sql, by_name, name_key(name), True)
        or topics_named(sql, name)
        or _notes(sql, by_name, former_name(name), True)
    )


def topics_named(sql: Sql, name: str) -> list[NoteRow]:
    return [topic for topic in notes_of_kind(sql, kinds.TOPIC) if name_key(topic.title) == name_key(name)]


def name_is_taken(sql: Sql, name: str) -> bool:
    return bool(rows(sql, "SELECT 1 FROM names WHERE key = ? AND NOT is_alias LIMIT 1", name_key(name)))


def notes_saying(sql: Sql, text: str) -> list[NoteRow]:
    """The notes that have exactly this text as a passage; those in use first."""
    holding = "SELECT p.note FROM texts t JOIN passages p ON p.text = t.id WHERE t.hash = ?"
    return _notes(sql, f"n.id IN ({holding}) AND NOT n.is_conversation ORDER BY n.status, n.path", hash_of(text))


def pinned_notes(sql: Sql) -> list[NoteRow]:
    return _notes(sql, "n.pinned ORDER BY n.path")


def notes_due(sql: Sql, now: float, written_before: float, types: Iterable[str]) -> list[NoteRow]:
    """Generated notes in use that have expired, or are old and of one of these types."""
    due = f"(n.expires < ? OR n.at < ? AND n.type IN {_EACH})"
    return _notes(
        sql, f"n.generated AND n.status = '' AND {due} ORDER BY n.path", now, written_before, json.dumps([*types])
    )


def notes_after(sql: Sql, row: int) -> list[NoteRow]:
    """The notes indexed since that row was, conversations aside."""
    return _notes(sql, "n.id > ? AND NOT n.is_conversation ORDER BY n.id", row)


def has_notes_besides(sql: Sql, paths: Iterable[str]) -> bool:
    return bool(rows(sql, f"SELECT 1 FROM notes WHERE path NOT IN {_EACH} LIMIT 1", json.dumps([*paths])))


def has_messages(sql: Sql) -> bool:
    return bool(rows(sql, "SELECT 1 FROM notes WHERE is_conversation LIMIT 1"))


def position(sql: Sql) -> tuple[str, int]:
    """How far indexing has come. Rows from different epochs cannot be compared."""
    return value(sql, "SELECT value FROM meta WHERE key = 'epoch'"), value(sql, "SELECT ifnull(max(id), 0) FROM notes")


def ids_by_path(sql: Sql) -> dict[str, str]:
    return dict(rows(sql, "SELECT path, claimed_id FROM notes"))


def conversation_versions(sql: Sql) -> dict[int, tuple[str, str]]:
    """For each conversation note in use, its id and a value that changes whenever its text does."""
    found = rows(
        sql,
        """SELECT n.id, n.claimed_id, hex(f.hash) FROM notes n JOIN files f USING (path)
           WHERE is_conversation AND status = ''""",
    )
    return {row: (identity, content[:12]) for row, identity, content in found}


def passages(sql: Sql, ids: Iterable[Any]) -> dict[int, PassageRow]:
    return {row[0]: PassageRow._make(row) for row in rows(sql, f"{_PASSAGE} WHERE p.id IN {_EACH}", _listed(ids))}


def passages_of(sql: Sql, note: int, block: str | None = None) -> list[PassageRow]:
    found = rows(sql, f"{_PASSAGE} WHERE p.note = ?1 AND (?2 IS NULL OR p.block = ?2) ORDER BY p.id", note, block)
    return list(map(PassageRow._make, found))


def passage_rows(sql: Sql, note: int) -> list[int]:
    return sorted(row for (row,) in rows(sql, "SELECT id FROM passages WHERE note = ?", note))


def first_passages(sql: Sql, note: int, count: int) -> list[PassageRow]:
    first = "SELECT id FROM passages WHERE note = ? ORDER BY id LIMIT ?"
    return sorted(passages(sql, [row for (row,) in rows(sql, first, note, count)]).values())


def last_passages(sql: Sql, note: int, count: int = 10) -> list[PassageRow]:
    latest = "SELECT id FROM passages WHERE note = ? ORDER BY id DESC LIMIT ?"
    return sorted(passages(sql, [row for (row,) in rows(sql, latest, note, count)]).values())


def notes_version(sql: Sql) -> str:
    """Changes whenever a note does, but not when a conversation grows."""
    return str(value(sql, "SELECT group_concat(value) FROM meta WHERE key IN ('epoch', 'notes changed')"))


def passages_after(sql: Sql, note: int, block: str) -> list[PassageRow]:
    """The note's passages that follow this block, or all of them if it has no such block."""
    after = value(sql, "SELECT max(id) FROM passages WHERE note = ? AND block = ? AND block != ''", note, block) or 0
    ids = value(sql, "SELECT group_concat(id) FROM passages WHERE note = ? AND id > ?", note, after)
    return sorted(passages(sql, integers(ids)).values())


def passages_before(sql: Sql, passage: PassageRow, count: int) -> list[PassageRow]:
    latest = "SELECT id FROM passages WHERE note = ? AND id < ? ORDER BY id DESC LIMIT ?"
    return sorted(passages(sql, [row for (row,) in rows(sql, latest, passage.note, passage.row, count)]).values())


def said_since(sql: Sql, at: float, user: str, terms: list[str]) -> list[PassageRow]:
    """What this user has said or noted since then that has all of these terms, and is in use."""
    if not terms:
        return []
    having = reduce(np.intersect1d, (fulltext.passage_uses(sql, term) for term in terms))
    in_use = "NOT p.archived AND p.note IN (SELECT id FROM notes WHERE id = p.note AND status = '')"
    condition = f"p.id IN {_EACH} AND p.at > ? AND p.user = ? AND p.role IN ('', 'user') AND {in_use}"
    return list(map(PassageRow._make, rows(sql, f"{_PASSAGE} WHERE {condition}", _listed(having), at, user)))


def passages_with_half_of(sql: Sql, texts: Iterable[str]) -> list[PassageRow]:
    """Those that have at least half of the terms of one of these texts."""
    found: set[int] = set()
    for terms in {frozenset(fulltext.terms(text)) for text in texts} - {frozenset()}:
        uses = np.concatenate([np.unique(fulltext.passage_uses(sql, term)) for term in terms])
        having, counts = np.unique(uses, return_counts=True)
        found.update(having[2 * counts >= len(terms)].tolist())
    return list(passages(sql, found).values())


def message_homes(sql: Sql, platform: str) -> dict[str, str]:
    """By the id that a message on that platform was recorded with, the id of its conversation's note."""
    statement = """SELECT p.message_id ->> '$', n.claimed_id FROM notes n JOIN passages p ON p.note = n.id
                   WHERE n.platform = ? AND p.message_id != 'null'"""
    return {name.removeprefix(IMPORTED_ID): note for name, note in rows(sql, statement, platform)}


def text_of(sql: Sql, note: int) -> str:
    """Without the asides of a note that others may see."""
    return "\n\n".join(passage.text for passage in passages_of(sql, note) if not passage.is_aside)


def _links(sql: Sql, condition: str, *bindings: Any) -> list[LinkRow]:
    passage = "(SELECT min(id) FROM passages p WHERE p.note = l.resolved AND p.block = l.block)"
    statement = f"""SELECT l.note, l.kind, l.resolved, iif(l.block = '', 0, ifnull({passage}, 0)), l.target,
                    l.block, l.line FROM links l WHERE {condition}"""
    return [LinkRow(*row) for row in rows(sql, statement, *bindings)]


def links_from(sql: Sql, ids: Iterable[Any], *of_kinds: str) -> list[LinkRow]:
    """The links in these notes: all, or those of the kinds given."""
    found = _links(sql, f"l.note IN {_EACH} ORDER BY l.rowid", _listed(ids))
    return [link for link in found if not of_kinds or link.kind in of_kinds]


def links_to(sql: Sql, ids: Iterable[Any], *of_kinds: str) -> list[LinkRow]:
    """The links to these notes: all, or those of the kinds given."""
    found = _links(sql, f"l.resolved IN {_EACH}", _listed(ids))
    return [link for link in found if not of_kinds or link.kind in of_kinds]


def citing(sql: Sql, conversations: Iterable[Any]) -> list[tuple[LinkRow, NoteRow]]:
    """The `source` links to these conversations, each with the note that it is in."""
    found = links_to(sql, conversations, "source")
    thoughts = notes(sql, {link.note for link in found}) if found else {}
    return [(link, thoughts[link.note]) for link in found]


def citing_messages(sql: Sql, messages: Iterable[Any]) -> list[tuple[int, NoteRow]]:
    """Each of these messages with each note that has it as a `source`."""
    statement = f"""SELECT p.id, l.note FROM passages p CROSS JOIN links l ON l.resolved = p.note AND l.block = p.block
        WHERE p.id IN {_EACH} AND l.kind = 'source' AND p.block != ''
        AND p.id = (SELECT min(id) FROM passages WHERE note = p.note AND block = p.block)"""
    found = rows(sql, statement, _listed(messages))
    thoughts = notes(sql, {note for _, note in found}) if found else {}
    return [(message, thoughts[note]) for message, note in found]


def linked_pairs(sql: Sql, ids: Iterable[Any] | None = None) -> Array:
    """The (from, to) notes of plain links that touch these notes, or of all plain links."""
    touching = f"AND (note IN {_EACH} OR resolved IN {_EACH})" if ids is not None else ""
    statement = f"""SELECT group_concat(note || ',' || resolved) FROM links
                    WHERE kind IN ('link', 'attachment') AND +resolved > 0 AND resolved != note {touching}"""
    return integers(value(sql, statement, *([] if ids is None else [_listed(ids)] * 2))).reshape(-1, 2)


def matching_notes(sql: Sql, field: str, wanted: str) -> Array:
    """The notes with a tag (or one nested under it), in a folder, from a kind of chat, or with a value."""
    if field == "tag":
        statement = "SELECT group_concat(note) FROM tags WHERE tag = ?1 OR tag > ?1 || '/' AND tag < ?1 || '0'"
        return integers(value(sql, statement, wanted))
    if field == "folder":
        return integers(",".join(str(row) for row, path in paths(sql) if name_key(path).startswith(wanted + "/")))
    if field == "chat":
        said_in_a_chat = "(is_conversation OR platform != '' OR origin = 'extract')"
        statement = f"SELECT group_concat(id) FROM notes WHERE in_group = ? AND (in_group OR {said_in_a_chat})"
        return integers(value(sql, statement, wanted == "group"))
    assert field in _TEXT_FIELDS
    column = "iif(is_conversation, 'conversation', iif(origin = '', 'hand', origin))" if field == "origin" else field
    spellings = [name for (name,) in rows(sql, f"SELECT DISTINCT {column} FROM notes") if name_key(name) == wanted]
    return integers(value(sql, f"SELECT group_concat(id) FROM notes WHERE {column} IN {_EACH}", json.dumps(spellings)))


def property_values(sql: Sql, key: str) -> list[tuple[int, str]]:
    """Each with its note."""
    return rows(sql, "SELECT note, value FROM properties WHERE key = ?", key)


def paths(sql: Sql) -> list[tuple[int, str]]:
    return rows(sql, "SELECT id, path FROM notes")


def written_by_us(sql: Sql) -> Array:
    return integers(value(sql, "SELECT group_concat(id) FROM notes WHERE origin != '' OR is_conversation"))


def texts_like(sql: Sql, pattern: str) -> list[tuple[int, str]]:
    """The passages that match a pattern for LIKE, each with its text."""
    return rows(sql, "SELECT passage, body FROM bodies WHERE body LIKE ?", pattern)


def guessed_dates(sql: Sql, among: Iterable[str]) -> dict[str, float]:
    """By path, for those of these notes that hold no date at all."""
    return dict(
        rows(sql, f"SELECT path, at FROM notes WHERE guessed AND NOT dated AND path IN {_EACH}", json.dumps([*among]))
    )


def unresolved_links_to(sql: Sql, name: str) -> list[LinkRow]:
    """The links to a name that no note has."""
    found = _links(sql, "l.key = ? AND l.resolved = 0", name_key(name).rpartition("/")[2])
    return [link for link in found if f"/{name_key(link.written)}".endswith(f"/{name_key(name)}")]


def tag_counts(sql: Sql, ids: Iterable[Any]) -> list[tuple[str, int]]:
    statement = f"SELECT tag, count(*) FROM tags WHERE +note IN {_EACH} GROUP BY tag ORDER BY 2 DESC, tag"
    return rows(sql, statement, _listed(ids))


def folder_counts(sql: Sql, ids: Iterable[Any]) -> list[tuple[str, int]]:
    statement = f"""SELECT substr(path, 1, instr(path, '/') - 1), count(*) FROM notes
                    WHERE id IN {_EACH} AND origin = '' AND NOT is_conversation AND instr(path, '/')
                    GROUP BY 1 ORDER BY 2 DESC, 1"""
    return rows(sql, statement, _listed(ids))


def counts(sql: Sql) -> dict[str, int]:
    statements = {
        "notes": "notes WHERE NOT is_conversation AND status = ''",
        "archived": "notes WHERE status != ''",
        "conversations": "notes WHERE is_conversation",
        "messages": "passages WHERE block != ''",
        "links": "links",
        "edges": "edges",
    }
    return {name: value(sql, f"SELECT count(*) FROM {source}") for name, source in statements.items()}


def some_texts(sql: Sql, count: int) -> list[str]:
    """The openings of about so many passages, from all over the vault."""
    step = value(sql, "SELECT count(*) FROM passages") // count + 1
    chosen = "SELECT id FROM passages WHERE id % ? = 0"
    return [text for (text,) in rows(sql, f"SELECT substr(body, 1, 300) FROM bodies WHERE passage IN ({chosen})", step)]


def skipped_files(sql: Sql) -> list[tuple[str, str]]:
    unread = "code = 'unreadable' OR path NOT IN (SELECT path FROM notes)"
    return rows(sql, f"SELECT path, message FROM problems WHERE {unread} ORDER BY path")
