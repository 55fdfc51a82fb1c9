"""Telling what adds nothing: duplicates, the assistant's echoes, and earlier askings of the same question."""

from vault_memory.recall.items import Item
from vault_memory.recall.query import Query
from vault_memory.text.traits import ONLY_ASKS, traits_of
from vault_memory.text.words import rough_stems

_PLEASANTRIES = rough_stems(
    "noted got sure great good right understood remember mind keep mentioned said told earlier know recall notes "
    "saved sounds nice course indeed still according memory based alright"
)
_ECHO_CHARS = 400


class Repeats:
    def __init__(self, query: Query) -> None:
        self._query, self._asked = query, rough_stems(query.text)
        self._kept: list[Item] = []

    def remember(self, item: Item) -> None:
        self._kept.append(item)

    def is_repeat(self, item: Item, alongside: list[Item]) -> bool:
        """`alongside` is the rest of the page: an echo may have ranked above what it echoes."""
        if self.is_earlier_asking(item) or (item.from_assistant and traits_of(item.passage.text) & ONLY_ASKS):
            return True
        if item.from_assistant and len(item.passage.text) < _ECHO_CHARS:
            sources = [
                other for other in alongside if not other.from_assistant and not other.passage.text.endswith("?")
            ]
            said = item.stems - _PLEASANTRIES
            for other in (*self._kept, *([] if self._query.asks_assistant else sources)):
                fresh = said - other.stems - self._asked
                if said & other.stems and len(fresh) <= len(said) // 4 and all(map(str.isalpha, fresh)):
                    return True
        return any(_says_the_same(item, other) for other in self._kept)

    def is_earlier_asking(self, item: Item) -> bool:
        text = item.passage.text
        if item.passage.role != "user" or len(text) > 2 * len(self._query.text) + 20 or self._query.speakers:
            return False
        same = len(item.stems & self._asked) >= 0.6 * len(item.stems | self._asked)
        return same and bool(
            traits_of(text) & ONLY_ASKS or (text == self._query.text and text[:2].lower() in ("wh", "ho"))
        )


def _says_the_same(item: Item, other: Item) -> bool:
    if item.passage.speaker != other.passage.speaker and item.passage.block and other.passage.block:
        return False
    first, second = item.passage.text, other.passage.text
    if first == second:
        return len(first) > 12 or not item.passage.block  # each "yes" answers a different question
    if max(len(first), len(second)) > 600 or abs(len(first) - len(second)) > 40:
        return False
    # Names and numbers in another order say something else: "Ana owes Ben", "Ben owes Ana".
    return len(item.stems) > 1 and item.stems == other.stems and _capitals(first) == _capitals(second)


def _capitals(text: str) -> list[str]:
    return [word.strip(".,!") for word in text.split() if len(word) > 3 and not word[0].islower()]
