"""The language packs' long lists, read when first needed."""

import json
from functools import cache
from typing import Any

from vault_memory.language import ABROAD, LANGUAGE


@cache
def given_names() -> frozenset[str]:
    return frozenset(name for file in LANGUAGE.people.given_names for name in file.read_text("utf-8").split())


@cache
def places() -> frozenset[str]:
    return frozenset(name for file in LANGUAGE.people.places for name in file.read_text("utf-8").splitlines())


@cache
def fitted() -> dict[str, Any]:
    """What tools/training/fit_lasting.py wrote."""
    return {key: part for file in LANGUAGE.keeping.fitted for key, part in json.loads(file.read_text("utf-8")).items()}


@cache
def fitted_abroad() -> dict[str, Any]:
    return dict(json.loads(ABROAD.read_bytes()))


@cache
def ordinary_words() -> frozenset[str]:
    """Words that careful writers do not capitalise, so that one typed in lower case is no name."""
    return frozenset(fitted()["ordinary"].split()) | LANGUAGE.words.stop


def singular(word: str) -> str:
    for ending in LANGUAGE.words.plural_ending:
        word = word.removesuffix(ending)
    return word


def is_everyday(word: str) -> bool:
    """Whether it is an ordinary word, a place or a day, given in lower case."""
    return (
        bool({word, singular(word)} & ordinary_words()) or word in places() or word in LANGUAGE.grammar.calendar_names
    )
