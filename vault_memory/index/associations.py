"""Words that call for one another: a question's "recipe" for "allergy", and its "instrument" for "clarinet".

A language pack lists them in groups. A passage is indexed under a mark for each group that it tells of, so a question
finds all of a group's words by one look-up.
"""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from vault_memory.index.fulltext import stems
from vault_memory.language import LANGUAGE
from vault_memory.text.lexicon import is_everyday

_READ_CHARS = 2000
_SEPARATOR = "0"  # no entry of the lists


class Group(NamedTuple):
    """A kind has the words of its members. A matter has those of whatever bears on it."""

    mark: str
    is_kind: bool


_ByPhrase = dict[str, list[Group]]


def asked_for(text: str) -> dict[Group, set[str]]:
    """The groups that a question calls for, each with the stems by which it does."""
    found, asking = defaultdict(set), _groups("asks")
    for phrase in _phrases(text):
        for group in asking.get(phrase, ()):
            found[group].update(phrase.split())
    return found


def told_of(text: str) -> list[Group]:
    """A group for each different word of it that the text has. The words that raise a matter tell of it too."""
    asking, telling, found = _groups("asks"), _groups("tells"), list[Group]()
    for phrase in _phrases(text):
        if phrase in telling or phrase in asking:
            matters = [group for group in asking.get(phrase, ()) if not group.is_kind]
            found += dict.fromkeys([*telling.get(phrase, ()), *matters])
    return found


@lru_cache(maxsize=10_000)
def is_known(word: str) -> bool:
    """Whether the language packs have it, in any of its forms."""
    return is_everyday(word) or any(stem in _groups("asks") or stem in _groups("tells") for stem in stems(word))


@lru_cache(maxsize=8)  # a text is often read for both sides
def _phrases(text: str) -> list[str]:
    words = stems(text[:_READ_CHARS])
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))


@cache
def _groups(side: str) -> _ByPhrase:
    """From lines such as "kind 12 asks: instrument" and "matter diet tells: vegan low_carb"."""
    found: _ByPhrase = defaultdict(list)
    for file in LANGUAGE.words.associations:
        for line in file.read_text("utf-8").splitlines():
            head, is_of_side, listed = line.partition(f" {side}: ")
            if is_of_side:
                # A mark ends in a digit, or the index would stem it like a word.
                group = Group(f"0{head.replace(' ', '0').replace('_', '')}0", head.startswith("kind "))
                stemmed = " ".join(stems(listed.replace(" ", f" {_SEPARATOR} ")))
                for phrase in set(stemmed.split(f" {_SEPARATOR} ")):
                    found[phrase].append(group)
    return found
