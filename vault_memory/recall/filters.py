"""Narrowing a search before it is ranked. A malformed filter is an error; it never widens the search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.index import lookup
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import View
from vault_memory.language import LANGUAGE
from vault_memory.recall.conditions import Condition, parse_conditions
from vault_memory.text.periods import find_periods
from vault_memory.text.times import DAY, parse_time, zoned
from vault_memory.vault.document import RETIRED, clean_tags
from vault_memory.vault.kinds import KINDS
from vault_memory.vault.links import as_words, name_key, stem

FilterValue = str | Sequence[str] | date | None

_NOTE_FIELDS = {
    name: name for name in ("type", "domain", "project", "folder", "platform", "profile", "channel", "chat")
}
_NOTE_FIELDS["source"] = "origin"
TEXT_FILTERS = (*_NOTE_FIELDS, "speaker", "user")
FILTERS = ("tags", "exclude_tags", *TEXT_FILTERS, "since", "until", "where")
_ALSO_PROPERTIES = ("type", "project", "speaker")  # these also match a list's other values, and a person's own
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "mo": 24 * 30, "y": 24 * 365}


class NamePart(NamedTuple):
    text: str
    in_path: bool  # as opposed to the file's name alone
    is_wanted: bool


@dataclass(frozen=True)
class Filters:
    tags: list[str]
    exclude_tags: list[str]
    fields: dict[str, str]
    since: float | None
    until: float | None
    conditions: tuple[Condition, ...] = ()
    name_parts: tuple[NamePart, ...] = ()
    phrases: tuple[tuple[str, bool], ...] = ()  # each with whether it is wanted

    @property
    def asks_for_history(self) -> bool:
        """Whoever filters by `status=archived` means to see those notes."""
        return any(
            one.key == "status" and one.value.lower() in RETIRED and not one.is_negated for one in self.conditions
        )

    def narrow(self, view: View, passages: Array) -> None:
        """Clears the entries of a mask over passages that do not pass."""
        catalog = view.catalog
        wanted = [("tag", tag, True) for tag in self.tags] + [("tag", tag, False) for tag in self.exclude_tags]
        wanted += [(_NOTE_FIELDS[name], text, True) for name, text in self.fields.items() if name in _NOTE_FIELDS]
        for field, text, keep in wanted:
            matches = _in_notes(view, lookup.matching_notes(view.sql, field, text))
            passages &= (matches | _with_property(view, field, text)) == keep
        for condition in self.conditions:
            passages &= _in_notes(view, condition.notes(view.sql)) != condition.is_negated
        for part in self.name_parts:
            names = ((row, path if part.in_path else path.rpartition("/")[2]) for row, path in lookup.paths(view.sql))
            passages &= _in_notes(view, [row for row, name in names if part.text in name_key(name)]) == part.is_wanted
        if self.phrases:
            self._keep_phrases(view, passages)
        if speaker := self.fields.get("speaker"):
            named = [catalog.code(name) for name in catalog.speakers if name_key(name) == speaker]
            spoke = np.isin(catalog.passages["speaker"], named) | (catalog.passages["role"] == catalog.code(speaker))
            passages &= spoke | _with_property(view, "speaker", speaker)
        if user := self.fields.get("user"):
            passages &= catalog.passages["user"] == catalog.code(user)
        if self.since is not None:
            passages &= catalog.passages["at"] >= self.since
        if self.until is not None:
            passages &= catalog.passages["at"] <= self.until

    def _keep_phrases(self, view: View, passages: Array) -> None:
        """The passages with any wanted phrase, in the notes that have them all."""
        note_of = view.catalog.passages["note"]
        holding = [(_with_phrase(view, phrase) & passages, is_wanted) for phrase, is_wanted in self.phrases]
        for mask, is_wanted in holding:
            passages &= np.isin(note_of, note_of[mask]) == is_wanted
        if wanted := [mask for mask, is_wanted in holding if is_wanted]:
            passages &= np.any(wanted, axis=0)


def _in_notes(view: View, notes: Array | list[int]) -> Array:
    mask: Array = np.isin(view.catalog.notes["id"], notes)[view.catalog.passages["note"]]
    return mask


def _with_property(view: View, key: str, text: str) -> Array:
    return _in_notes(view, Condition(key, "=", text).notes(view.sql) if key in _ALSO_PROPERTIES else [])


def _with_phrase(view: View, phrase: str) -> Array:
    """In a passage or its note's name. Case, line breaks, punctuation and links between the words do not count."""
    wanted = _bare_words(phrase)
    roughly = "%".join(["", *re.findall("[a-z0-9]{2,}", phrase.lower() if phrase.isascii() else ""), ""])
    found = [row for row, text in lookup.texts_like(view.sql, roughly) if wanted in _bare_words(text)]
    named = [row for row, path in lookup.paths(view.sql) if wanted in _bare_words(stem(path))]
    is_named = (
        _in_notes(view, named) & (view.catalog.passages["role"] == 0) & ~_in_notes(view, lookup.written_by_us(view.sql))
    )
    mask: Array = np.isin(view.catalog.passages["id"], found) | is_named
    return mask


def _bare_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name_key(as_words(text))))


def parse_filters(given: Mapping[str, FilterValue], now: datetime) -> Filters:
    if unknown := sorted(set(given) - set(FILTERS)):
        raise InputError(f"unknown filter {unknown[0]!r}; the filters are {', '.join(FILTERS)}")
    fields = {name: _text(name, given[name]) for name in TEXT_FILTERS if given.get(name) is not None}
    if fields.get("source", "hand") not in KINDS:
        raise InputError(
            f"source must be one of {', '.join(KINDS)}, not {given['source']!r}; "
            "for a property of your own, use where with source=VALUE"
        )
    if fields.get("chat", "direct") not in ("direct", "group"):
        raise InputError(f"chat must be direct or group, not {given['chat']!r}")
    since, until = (_moment(name, given.get(name), now) for name in ("since", "until"))
    if since is not None and until is not None and since > until:
        raise InputError("since is later than until")
    tags, excluded = (checked_tags(name, given.get(name)) for name in ("tags", "exclude_tags"))
    return Filters(tags, excluded, fields, since, until, tuple(parse_conditions(given.get("where"), now)))


def checked_tags(name: str, given: object) -> list[str]:
    written = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(written, list | tuple | set) or not all(
        isinstance(tag, str) and clean_tags([tag]) for tag in written
    ):
        raise InputError(f"{name} must be a list of non-empty tags, not {given!r}")
    limits.within(limits.LABEL_CHARS, sum(map(len, written)), f"characters in {name}")
    tags = clean_tags(written)
    if bad := [tag for tag in tags if not tag.isprintable() or tag[0] == ":" or tag[-1] == ":"]:
        raise InputError(f"{name}: {bad[0]!r} is not a tag; write one as home, work/clients or namespace:value")
    return tags


def _text(name: str, given: object) -> str:
    if not isinstance(given, str) or not given.strip(" /") or not given.isprintable():
        raise InputError(f"{name} must be a non-empty string, not {given!r}")
    return given if name == "user" else name_key(given.replace("\\", "/").strip("/") if name == "folder" else given)


def _moment(name: str, given: object, now: datetime) -> float | None:
    if given is None:
        return None
    if isinstance(given, datetime):
        return zoned(given).timestamp()
    text = str(given).strip().lower()
    try:
        if relative := re.fullmatch(r"(\d{1,5}) ?(h|d|w|mo|y)", text):
            return (now - timedelta(hours=int(relative[1]) * _HOURS[relative[2]])).timestamp()
        periods, rest = find_periods(text if text not in LANGUAGE.calendar.weekdays else f"on {text}", now)
        if periods and not rest.strip() and not re.search(r"\d{4}", text):
            return periods[0].start if name == "since" else periods[0].end - 0.001
        moment = parse_time(str(given))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name}: {error}, or give an age such as 24h, 7d, 2w or 3mo") from None
    whole_day = name == "until" and ":" not in text and moment.time() == time()
    return moment.timestamp() + (DAY - 0.001 if whole_day else 0)
