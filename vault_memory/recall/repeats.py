"""Telling what adds nothing: duplicates, the assistant's echoes, and earlier askings of the same question."""

import re

from vault_memory.recall.items import Item
from vault_memory.recall.query import Query
from vault_memory.text.traits import ONLY_ASKS
from vault_memory.text.words import rough_stems

_PLEASANTRIES = rough_stems(
    "noted got sure great good right understood remember mind keep mentioned said told earlier know recall notes "
    "saved sounds nice course indeed still according memory based alright"
)
_ECHO_CHARS = 400
_BARE_QUESTION_WORDS = 4
_ABOUT_ASKING = rough_stems("ask asked asking question")
_UNMARKED_QUESTION = re.compile(r"(?:what|where|which|who|how|remind me|do i|am i)\b[^.!,\n]{0,80}\.?", re.IGNORECASE)
_DOES_NOT_KNOW = re.compile(
    r"\bI do(?:n't| not) (?:know|recall|remember|have (?:any|that|enough|a record))|\byou haven't (?:told|mentioned)",
    re.IGNORECASE,
)


class Repeats:
    def __init__(self, query: Query) -> None:
        self._query, self._asked = query, rough_stems(query.text)
        self._kept: list[Item] = []

    def remember(self, item: Item) -> None:
        self._kept.append(item)

    def is_repeat(self, item: Item, alongside: list[Item]) -> bool:
        """`alongside` is the rest of the page: an echo may have ranked above what it echoes."""
        if self._is_earlier_asking(item) or _says_nothing(item):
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

    def _is_earlier_asking(self, item: Item) -> bool:
        """A short question tells nothing, however well it matches. A long one often does, in passing."""
        text = item.passage.text
        if item.passage.role != "user" or self._query.speakers or self._asked & _ABOUT_ASKING:
            return False
        if not (item.traits & ONLY_ASKS or _UNMARKED_QUESTION.fullmatch(text)):
            return False
        return len(item.stems) <= _BARE_QUESTION_WORDS or len(item.stems & self._asked) >= 0.6 * len(
            item.stems | self._asked
        )


def _says_nothing(item: Item) -> bool:
    text = item.passage.text
    if not item.from_assistant or len(text) >= _ECHO_CHARS:
        return False
    bare = item.stems <= _PLEASANTRIES and not text.lower().startswith("yes")
    return bare or bool(item.traits & ONLY_ASKS or _DOES_NOT_KNOW.search(text[:100].replace("’", "'")))


def _says_the_same(item: Item, other: Item) -> bool:
    if item.passage.speaker != other.passage.speaker and item.passage.block and other.passage.block:
        return False
    first, second = item.passage.text, other.passage.text
    if first == second:
        return len(first) > 12 or not item.passage.block  # each "yes" answers a different question
    if max(len(first), len(second)) > 600 or abs(len(first) - len(second)) > 40:
        return False
    if 2 * len(item.words & other.words) < len(item.words):  # far cheaper than stems, and rules out nearly all
        return False
    # Names and numbers in another order say something else: "Ana owes Ben", "Ben owes Ana".
    return len(item.stems) > 1 and item.stems == other.stems and _capitals(first) == _capitals(second)


def _capitals(text: str) -> list[str]:
    return [word.strip(".,!") for word in text.split() if len(word) > 3 and not word[0].islower()]
