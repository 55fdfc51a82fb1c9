"""What holds for any task: the user's rules and wishes on how to work, and the project's facts."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

from vault_memory.core.errors import VaultMemoryError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.recall import profile
from vault_memory.recall.known import Known, in_a_line
from vault_memory.recall.lines import WISH, Line, inert, item_key
from vault_memory.storage.state import Marks
from vault_memory.text import traits
from vault_memory.text.standing import is_of_manner
from vault_memory.text.times import from_epoch
from vault_memory.text.words import estimated_tokens
from vault_memory.vault import kinds, links
from vault_memory.vault.folder import Vault

_CONVERSATIONS_KEPT = 500
_HEADING = re.compile(r"#{2,6} +(.*?)[\s#]*")


class Order(NamedTuple):
    """`note` is its thought, or the profile for a line that the user added there."""

    note: NoteRow
    text: str
    key: str
    is_for_project: bool = False

    @property
    def said_at(self) -> float:
        is_edited = self.note.reworded or self.note.kind is kinds.PROFILE
        return max(self.note.at, self.note.modified) if is_edited else self.note.at

    def line(self) -> Line:
        news = (
            "just reworded, so only this wording holds" if self.note.reworded else "new since this conversation began"
        )
        head = f"{from_epoch(self.said_at):%Y-%m-%d}, {WISH}, {news}, id {self.note.id}"
        return Line(inert(f"- [{head}] {self.text}"), self.note.id, self.key, is_a_wish=True)


class WishesGiven(NamedTuple):
    """What a conversation has been told. It is stored, as a host may keep one system prompt for months."""

    notes_version: str  # of the index, when nothing was left to tell
    keys: frozenset[str]

    @classmethod
    def load(cls, marks: Marks, conversation: str) -> Self | None:
        """None if it has had no system block."""
        words = marks.get(conversation).split(" ")
        return cls(words[1], frozenset(words[2:])) if len(words) > 1 else None

    def save(self, marks: Marks, conversation: str) -> None:
        with suppress(VaultMemoryError):  # recall goes on, and may repeat a wish
            marks.update({conversation: " ".join([f"{time.time():.0f}", self.notes_version, *self.keys])})
            marks.keep_latest(_CONVERSATIONS_KEPT)


class Orders:
    def __init__(self, known: Known, vault: Vault, project: str) -> None:
        self._known, self._vault, self._project = known, vault, project

    @cached_property
    def wishes(self) -> list[Order]:
        """The most important first."""
        told = [
            Order(line.told.note, line.text, item_key(line.told.note.id, line.told.text), bool(line.project))
            for line in profile.lines(self._known, self._project)
            if line.heading == profile.RULES
            or (line.is_a_wish and (line.told.note.project or line.told.note.reworded or is_of_manner(line.text)))
        ]
        return [*self._written(), *told]

    def project_facts(self) -> list[Order]:
        """The most important first, then the latest."""
        return [
            Order(told.note, in_a_line(told.text), item_key(told.note.id, told.text), True)
            for told in profile.of_project(self._known, self._project)
        ]

    def all_given(self) -> WishesGiven:
        return WishesGiven(lookup.notes_version(self._known.view.sql), frozenset(wish.key for wish in self.wishes))

    def new_since(self, given: WishesGiven, conversation: str, tokens: int) -> tuple[list[Order], WishesGiven]:
        """Those told elsewhere or written by hand, and what the conversation then has. More than fit wait a turn."""
        new = [wish for wish in self.wishes if wish.key not in given.keys and not self._said_in(wish, conversation)]
        costs = accumulate(estimated_tokens(wish.line().text) + 1 for wish in new)
        count = max(sum(cost <= tokens for cost in costs), 1)
        version, keys = self.all_given()
        waiting = {wish.key for wish in new[count:]}
        return new[:count], WishesGiven(given.notes_version if waiting else version, keys - waiting)

    def _said_in(self, order: Order, conversation: str) -> bool:
        """Whether it stands as the user said it in that conversation."""
        sql = self._known.view.sql
        sources = lookup.notes(sql, [link.target for link in lookup.links_from(sql, [order.note.row], "source")])
        return order.note.generated and any(source.id == conversation for source in sources.values())

    def _written(self) -> Iterator[Order]:
        """The lines that the user added under a heading for wishes, or worded as a rule under one of their own."""
        here = links.name_key(f"{profile.RULES} for {self._project}")
        written = self._known.written_in(kinds.PROFILE)
        headings = {page: _headings_over(self._vault.read(page.path)) for page in {page for page, _ in written}}
        for page, line in written:
            heading = headings[page].get(line.line, "")
            is_ours = heading.startswith(tuple(map(links.name_key, profile.HEADINGS)))
            is_wish = heading in (here, links.name_key(profile.RULES), links.name_key(profile.PREFERENCES))
            if is_wish or (not is_ours and traits.traits_of(line.text) & traits.LAYS_DOWN):
                yield Order(page, line.text, item_key(page.id, line.text), heading == here)


def _headings_over(text: str) -> dict[int, str]:
    """By the number of each line."""
    found, heading = {}, ""
    for number, line in enumerate(text.split("\n"), 1):
        found[number] = heading = links.name_key(match[1]) if (match := _HEADING.fullmatch(line)) else heading
    return found
