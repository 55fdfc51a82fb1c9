"""Telling what adds nothing: duplicates, the assistant's echoes, and earlier askings of the same question."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.recall.items import COMPARED_CHARS, NEGATED, Item
from vault_memory.recall.query import Query
from vault_memory.recall.statement import Statement
from vault_memory.text.languages import language_of
from vault_memory.text.traits import ONLY_ASKS
from vault_memory.text.words import rough_stems

_CUES = LANGUAGE.questions
_ABOUT_ASKING = rough_stems(" ".join(_CUES.about_asking))
_ADDRESSED = re.compile(rf"\b(?:{'|'.join(LANGUAGE.grammar.said_back)})\b", re.IGNORECASE)
_ECHO_CHARS = 400
_BARE_QUESTION_WORDS = 4
_SAME_QUESTION_SHARE = 0.6  # of the words in either
_BARE_REPLY_CHARS = 12
_FILLER_CHARS = 40  # the same fact is at most this much longer


class Repeats:
    def __init__(self, query: Query, owners: tuple[str, ...]) -> None:
        self._query, self._asked, self._owners = query, rough_stems(query.text), owners
        self._kept: list[Item] = []

    def marked(self, page: list[Item]) -> Iterator[Item]:
        """Each item, with `is_repeat` set if it adds nothing to those before it."""
        for item in page:
            item.is_repeat = (
                self._is_earlier_asking(item)
                or _says_nothing(item)
                or self._is_echo(item, page)
                or any(self._is_duplicate(item, other) for other in self._kept)
            )
            if not (item.is_repeat or item.is_withdrawn):
                self._kept.append(item)
            yield item

    def _is_duplicate(self, item: Item, other: Item) -> bool:
        first, second = item.passage.text, other.passage.text
        if item.passage.is_message and len(first) <= _BARE_REPLY_CHARS:  # each "yes" answers a different question
            return False
        lengths = len(first), len(second)
        if first != second and (max(lengths) > COMPARED_CHARS or max(lengths) - min(lengths) > _FILLER_CHARS):
            return False
        if 2 * len(item.words & other.words) < len(item.words):  # far cheaper than the test, and rules out nearly all
            return False
        return self._statement(item).is_the_same_as(self._statement(other))

    def _statement(self, item: Item) -> Statement:
        """What the assistant says back to the user is put as the user would say it."""
        said = Statement.of(item.note, item.passage, self._owners)
        if not item.from_assistant:
            return said
        return replace(said, text=_ADDRESSED.sub(lambda word: LANGUAGE.grammar.said_back[fold(word[0])], said.text))

    def _is_echo(self, item: Item, page: list[Item]) -> bool:
        """Whether the assistant only says again what another item does, which may have ranked below it."""
        if not item.from_assistant or len(item.passage.text) >= _ECHO_CHARS:
            return False
        others = self._kept.copy()
        if not self._query.asks_assistant:
            others += [other for other in page if not other.from_assistant and not other.passage.text.endswith("?")]
        said = item.stems - _pleasantries(language_of(item.passage.text).words.pleasantries)
        for other in others:
            fresh = said - other.stems - self._asked
            if said & other.stems and len(fresh) <= len(said) // 4 and all(map(_is_no_number, fresh)):
                return True
        return False

    def _is_earlier_asking(self, item: Item) -> bool:
        """A short question tells nothing, however well it matches. A long one often does, in passing."""
        if item.passage.role != "user" or self._query.speakers or self._asked & _ABOUT_ASKING:
            return False
        if not (item.traits & ONLY_ASKS or _CUES.unmarked.fullmatch(item.passage.text)):
            return False
        shared, together = len(item.stems & self._asked), len(item.stems | self._asked)
        return len(item.stems) <= _BARE_QUESTION_WORDS or shared >= _SAME_QUESTION_SHARE * together


@cache
def _pleasantries(listed: frozenset[str]) -> frozenset[str]:
    return rough_stems(" ".join(sorted(listed)))


def _is_no_number(stem: str) -> bool:
    return stem.isalpha() or stem == NEGATED


def _says_nothing(item: Item) -> bool:
    text = item.passage.text
    if not item.from_assistant or len(text) >= _ECHO_CHARS:
        return False
    language = language_of(text)
    bare = item.stems <= _pleasantries(language.words.pleasantries) and not _CUES.yes.match(text.lower())
    return bare or bool(
        item.traits & ONLY_ASKS or language.questions.does_not_know.search(text[:100].replace("’", "'"))
    )
