"""Reading what the pages and the system block are made from. No privacy is applied here: see `policy`."""

import json
from datetime import date
from typing import NamedTuple

from vault_memory.index import lookup
from vault_memory.index.arrays import Array, integers
from vault_memory.index.lookup import NoteRow
from vault_memory.storage.database import Sql, rows, value
from vault_memory.text.digest import digest
from vault_memory.text.mentions import Mention

_THOUGHTS = """
SELECT n.id, group_concat(b.body, char(10, 10) ORDER BY p.id), max(p.speaker), n.confidence, n.importance, n.day,
    (SELECT count(DISTINCT key) FROM links WHERE note = n.id AND kind = 'source'), n.mentions, n.risky
FROM notes n JOIN passages p ON p.note = n.id AND NOT p.aside JOIN bodies b ON b.passage = p.id
WHERE n.importance IS NOT NULL AND n.status = '' AND {} GROUP BY n.id"""
# A project's note links to all that was said in it, which tells nothing.
_IS_ENTITY = "e.origin IN ('entity-page', '') AND e.type != 'project'"
_ENTITIES_OF = f"""
SELECT DISTINCT e.id FROM links l CROSS JOIN notes t ON t.id = l.note CROSS JOIN notes e ON e.id = l.resolved
WHERE l.kind = 'link' AND t.importance IS NOT NULL AND {_IS_ENTITY} AND l.note IN (
    SELECT note FROM passages WHERE id = ?1 UNION ALL
    SELECT s.note FROM passages p CROSS JOIN links s ON s.resolved = p.note AND s.block = p.block
    WHERE p.id = ?1 AND s.kind = 'source')
ORDER BY e.path"""
_ABOUT = """
SELECT group_concat(own.id || ',' || ifnull(said.id, 0)) FROM (
    SELECT id FROM notes WHERE importance IS NOT NULL
    AND id IN (SELECT note FROM links WHERE resolved = ? AND kind = 'link') ORDER BY at, path) t
CROSS JOIN passages own ON own.note = t.id
LEFT JOIN links s ON s.note = t.id AND s.kind = 'source'
LEFT JOIN passages said ON said.note = s.resolved AND said.block = s.block"""


class Told(NamedTuple):
    """A thought, with what it says."""

    note: NoteRow
    text: str
    speaker: str
    confidence: float | None
    importance: float
    day: date | None
    conversations: int  # in how many it was said
    mentions: tuple[Mention, ...]
    is_risky: bool


class Item(NamedTuple):
    """Something to do, or with a date."""

    note: NoteRow
    text: str
    day: date | None
    is_task: bool

    @property
    def key(self) -> str:
        """Of its line on the agenda."""
        return digest("item", self.note.id, self.text)


def thoughts(sql: Sql, only: int | None = None) -> list[Told]:
    """Oldest first. `only` is a note's row id."""
    found = rows(sql, _THOUGHTS.format("true")) if only is None else rows(sql, _THOUGHTS.format("n.id = ?"), only)
    notes = lookup.notes(sql, [row for row, *_ in found])
    told = [
        Told(notes[row], text, speaker, confidence, importance, _day(day), conversations, _mentions(named), risky)
        for row, text, speaker, confidence, importance, day, conversations, named, risky in found
    ]
    return sorted(told, key=lambda one: (one.note.at, one.note.path))


def items_in_notes(sql: Sql) -> list[Item]:
    """Open tasks, and the notes other than thoughts that have a date."""
    tasks = "SELECT note, text, day, 1 FROM tasks"
    found = rows(
        sql, f"{tasks} UNION ALL SELECT id, title, day, 0 FROM notes WHERE day NOT NULL AND importance IS NULL"
    )
    notes = lookup.notes(sql, {row for row, *_ in found})
    return [Item(notes[row], text, _day(day), is_task) for row, text, day, is_task in found]


def entities_named(sql: Sql, names: list[str]) -> list[int]:
    """The notes of people, pets and places that have one of these names or aliases."""
    named = "SELECT note FROM names WHERE key IN (SELECT value FROM json_each(?))"
    statement = f"SELECT e.id FROM notes e WHERE e.id IN ({named}) AND +{_IS_ENTITY} ORDER BY e.path"
    return [row for (row,) in rows(sql, statement, json.dumps(names))]


def entities_of(sql: Sql, passage: int) -> list[int]:
    """Those that a thought links to, or the thoughts of a message do."""
    return [row for (row,) in rows(sql, _ENTITIES_OF, passage)]


def passages_about(sql: Sql, entity: int) -> Array:
    """Pairs of row ids, oldest first: the passage of a thought that links to it, and its source's or 0."""
    return integers(value(sql, _ABOUT, entity))


def withdrawn_keys(sql: Sql) -> set[str]:
    """Of the lines that a person took off a page."""
    return {key for (key,) in rows(sql, "SELECT thought FROM withdrawn")}


def _day(stored: int | None) -> date | None:
    return date.fromordinal(stored) if stored else None


def _mentions(stored: str | None) -> tuple[Mention, ...]:
    return tuple(map(Mention._make, json.loads(stored))) if stored else ()
