"""Reading what the pages and the system block are made from. No privacy is applied here: see `policy`."""

from datetime import date
from typing import NamedTuple

from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.storage.database import Sql, rows
from vault_memory.text.digest import digest

_THOUGHTS = """
SELECT n.id, group_concat(b.body, char(10, 10) ORDER BY p.id), max(p.speaker), n.confidence, n.importance, n.day,
    (SELECT count(DISTINCT key) FROM links WHERE note = n.id AND kind = 'source')
FROM notes n JOIN passages p ON p.note = n.id AND NOT p.aside JOIN bodies b ON b.passage = p.id
WHERE n.importance IS NOT NULL AND n.status = '' GROUP BY n.id"""


class Told(NamedTuple):
    """A thought, with what it says."""

    note: NoteRow
    text: str
    speaker: str
    confidence: float | None
    importance: float
    day: date | None
    conversations: int  # in how many it was said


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


def thoughts(sql: Sql) -> list[Told]:
    """Oldest first."""
    found = rows(sql, _THOUGHTS)
    notes = lookup.notes(sql, [row for row, *_ in found])
    told = [
        Told(notes[row], text, speaker, confidence, importance, _day(day), conversations)
        for row, text, speaker, confidence, importance, day, conversations in found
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


def withdrawn_keys(sql: Sql) -> set[str]:
    """Of the lines that a person took off a page."""
    return {key for (key,) in rows(sql, "SELECT thought FROM withdrawn")}


def _day(stored: int | None) -> date | None:
    return date.fromordinal(stored) if stored else None
