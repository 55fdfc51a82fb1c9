"""A condition on a property, such as `rating>=7` or `categories=Books`. It holds if it does for any of a list."""

import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.index import lookup
from vault_memory.storage.database import Sql
from vault_memory.text.times import parse_time
from vault_memory.vault import frontmatter, links

_FORM = re.compile(r"\s*(?P<not>!?)(?P<key>[^=!<>~:]+?)\s*(?:(?P<sign>[!<>=]=|[=<>~:])\s*(?P<value>[^\s=<>].*?)\s*)?")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)")
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d?))?")
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "=": operator.eq}
_SAME_WORDS = {"yes": "true", "no": "false"}
_MOST_CONDITIONS = 20


@dataclass(frozen=True)
class Condition:
    """With no `sign`, it asks whether the property has a value."""

    key: str
    sign: str = ""
    value: str = ""
    is_negated: bool = False

    def notes(self, sql: Sql) -> list[int]:
        """Those for which it holds, before any negation."""
        stated = lookup.property_values(sql, self.key)
        matching = {text for text in {text for _, text in stated} if self._holds_for(text)}
        return [note for note, text in stated if text in matching]

    def _holds_for(self, text: str) -> bool:
        if not self.sign:
            return True
        if self.sign == "~":
            return links.name_key(self.value.strip("[]")) in links.name_key(text)
        text = text.strip()
        if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(self.value):
            return bool(_ORDERS[self.sign](float(text), float(self.value)))
        if (wanted := _as_date(self.value)) and (own := _as_date(text)):
            shared = min(len(own), len(wanted))  # a day is in its month and in its year
            return bool(_ORDERS[self.sign](own[:shared], wanted[:shared]))
        if self.key == "tags":
            return self.sign == "=" and f"{text}/".startswith(f"{links.name_key(self.value.lstrip('#'))}/")
        return self.sign == "=" and not _names_in(text).isdisjoint(_names_in(self.value))


def parse_conditions(given: object, now: datetime) -> list[Condition]:
    written = [] if given is None else [given] if isinstance(given, str) else given
    if not isinstance(written, list | tuple) or not all(isinstance(text, str) for text in written):
        raise InputError(f"where must be a list of conditions such as rating>=7, not {given!r}")
    limits.within(_MOST_CONDITIONS, len(written), "conditions in where")
    return [_parse(text, now) for text in written]


def _parse(text: str, now: datetime) -> Condition:
    limits.within(limits.LABEL_CHARS, len(text), "characters in a condition")
    match = _FORM.fullmatch(text) if text.isprintable() else None
    if not match or not match["key"].strip():
        raise InputError(
            f"where: {text!r} is no condition; write a property, one of = != > >= < <= ~, and a value, "
            'as in "rating>=7". A property alone asks whether it is set'
        )
    sign, value = match["sign"] or "", re.sub(r"""^(["'])(.*)\1$""", r"\2", match["value"] or "")
    if sign.startswith(("<", ">")):
        value = f"{now:%Y-%m-%d}" if value.lower() == "today" else value
        if not _NUMBER.fullmatch(value) and not _as_date(value):
            raise InputError(f"where: {sign} needs a number, or a date written as 2026-12-25, not {value!r}")
    key = frontmatter.key_of(match["key"])
    is_negated = bool(match["not"]) != (sign == "!=")
    return Condition("tags" if key == "tag" else key, "=" if sign in ("!=", "==", ":") else sign, value, is_negated)


def _as_date(text: str) -> tuple[int, ...]:
    """As much as it gives of year, month and day; empty if it is no date."""
    if partial := _YEAR_OR_MONTH.fullmatch(text.strip("[]")):
        return tuple(int(part) for part in partial.groups() if part)
    with suppress(ValueError):
        return parse_time(text).timetuple()[:3]
    return ()


def _names_in(text: str) -> set[str]:
    """A link goes by its path, by its note's name and by its label."""
    names = [] if "[[" in text else [text]
    for inner in links.WIKILINK.findall(text):
        destination, _, label = inner.partition("|")
        target = destination.partition("#")[0]
        names += [target, target.rpartition("/")[2], label]
    return {_SAME_WORDS.get(key, key) for key in map(links.name_key, names) if key}
