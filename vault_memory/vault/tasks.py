"""The open tasks in a note: `- [ ]` in any editor, and Logseq's TODO."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from vault_memory.vault.markdown import split_comments

_MOST = 200
_FENCED = re.compile(r"^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|\Z)", re.MULTILINE)
_OPEN = re.compile(
    r"^[ \t>]*(?:[-*+]|\d+[.)]) +(?:\[[ /]\]|TODO|DOING|LATER|NOW) +(?P<text>\S.{0,500})"
    r"(?:\n[ \t]*(?:SCHEDULED|DEADLINE): <(?P<day>\d{4}-\d\d-\d\d))?",
    re.MULTILINE,
)
_DAY = r"\[{0,2}(\d{4}-\d\d-\d\d)[\])]{0,2}"
# As the Tasks and Dataview plug-ins write them. The day on which a task was made is no due date.
_MADE = re.compile(rf"(?:➕|\[?created::?) ?{_DAY}")
_DUE = re.compile(rf"(?:📅|[\[(@]?\bdue\b[:(]{{0,2}}) ?{_DAY}", re.IGNORECASE)
_ANY_DAY = re.compile(rf"(?:[⏳🛫@] ?|\b(?:by|on) )?{_DAY}(?: \(\w{{3}}\))?:?")


class Task(NamedTuple):
    text: str
    due: date | None


def open_tasks(body: str) -> list[Task]:
    if not _OPEN.search(body):
        return []
    found = _OPEN.finditer(_FENCED.sub("", split_comments(body)[0]))
    return [task for match in found if (task := dated(f"{match['text']} {match['day'] or ''}")).text][:_MOST]


def dated(text: str) -> Task:
    """The text less its date, and that date."""
    text = _MADE.sub("", text)
    if match := _DUE.search(text) or _ANY_DAY.search(text):
        with suppress(ValueError):
            return Task(" ".join(text.replace(match[0], " ").split()), date.fromisoformat(match[1]))
    return Task(" ".join(text.split()), None)
