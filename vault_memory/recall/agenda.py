"""Dated plans and open tasks, from talk and from the user's own notes."""

from datetime import date

from vault_memory.core.errors import InputError
from vault_memory.index.knowing import Item
from vault_memory.recall.known import Known, in_a_line
from vault_memory.text.times import DAY

COMING, OPEN = "Coming up", "Open tasks"
_INTENTIONS = ("plan", "task", "commitment")
_UNDATED_DAYS = 60  # talk has no box to tick, so a plan with no date leaves the agenda by itself
_MOST_LINES = 60


def coming(known: Known, days: int | None = None) -> list[Item]:
    """From today on, the soonest first."""
    today = known.now.date()
    ahead = [(item.day, item) for item in _items(known) if item.day and item.day >= today]
    ahead.sort(key=lambda dated: (dated[0], dated[1].note.at, dated[1].note.path))
    return [item for day, item in ahead if days is None or (day - today).days <= days][:_MOST_LINES]


def still_open(known: Known) -> list[Item]:
    """Those that are overdue, the latest first, then those of the newest notes."""
    today = known.now.date()
    found = [item for item in _items(known) if item.is_task and not (item.day and item.day >= today)]
    found.sort(key=lambda item: (item.day or date.min, item.note.at, item.note.path), reverse=True)
    return found[:_MOST_LINES]


def line_of(item: Item) -> str:
    return f"{item.day:%Y-%m-%d (%a)}: {in_a_line(item.text)}" if item.day else in_a_line(item.text)


def as_markdown(known: Known, days: int) -> str:
    """Empty if there is nothing."""
    if isinstance(days, bool) or not isinstance(days, int) or days < 0:
        raise InputError(f"days must be a whole number from 0, not {days!r}")
    sections = {COMING: coming(known, days), OPEN: still_open(known)}
    return "\n\n".join("\n- ".join([f"## {name}", *map(line_of, items)]) for name, items in sections.items() if items)


def _items(known: Known) -> list[Item]:
    lately = known.now.timestamp() - _UNDATED_DAYS * DAY
    told = [
        Item(one.note, one.text, one.day, is_task=not one.day)
        for one in known.thoughts
        if (one.day and one.note.type != "rule") or (one.note.type in _INTENTIONS and one.note.at > lately)
    ]
    return [*told, *known.items_in_notes]
