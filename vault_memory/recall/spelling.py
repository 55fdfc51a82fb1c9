"""Putting right a question's typos, and names spelt as they sound, by the words that the vault has."""

import re

from jellyfish import damerau_levenshtein_distance, metaphone

from vault_memory.index import associations, fulltext, lookup
from vault_memory.index.arrays import Array
from vault_memory.index.associations import is_known
from vault_memory.index.catalog import View
from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.recall.keywords import uses_of
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import given_names, ordinary_words

_WORD = re.compile(r"(?<![\w./@'-])[A-Za-z][a-z]{3,19}(?![\w/@-]|\.\w)|\b[A-Z]{5,20}\b")
_MOST_WORDS = 3  # a text with more unknown words is a paste, or in another language
_SHORTEST_MISTYPED = 5  # shorter words are one letter away from too many others
_ALIKE_INITIALS = {"c": "ks", "k": "c", "s": "cz", "z": "s", "f": "p", "p": "f", "j": "g", "g": "j"}


def respelled(view: View, seen: Array, text: str) -> str:
    if language_of(text).is_foreign:
        return text
    unknown = [word for word in dict.fromkeys(_WORD.findall(text)) if _is_unknown(view, seen, word.lower())]
    for word in unknown if len(unknown) <= _MOST_WORDS else ():
        if meant := _meant(view, seen, word.lower()):
            text = re.sub(rf"\b{word}\b", meant, text)
    return text


def _is_unknown(view: View, seen: Array, word: str) -> bool:
    if is_known(word) or word in (fold(speaker) for speaker in view.catalog.speakers):
        return False
    return not any(_is_in_scope(view, seen, term) for term in fulltext.terms(word, language=LANGUAGE))


def _is_in_scope(view: View, seen: Array, term: str) -> bool:
    catalog = view.catalog
    titled = catalog.notes.positions(fulltext.title_uses(view.sql, term))
    is_in_a_title = any(seen[catalog.passages["note"] == note].any() for note in titled[:_MOST_WORDS])
    return is_in_a_title or len(uses_of(view, seen, term)[0]) > 0


def _meant(view: View, seen: Array, word: str) -> str:
    """The nearest word of the vault's, else of the language's; empty if none is near."""
    stem = fulltext.stems(word)[0]
    initials = word[0] + _ALIKE_INITIALS.get(word[0], "")
    terms = [term for letter in initials for term in fulltext.terms_like(view.sql, letter, len(stem))]
    # A stem is only a first sieve, as a typo can change where it ends.
    near = sorted(
        (distance, term)
        for term in terms
        if term.isalpha() and (distance := min(damerau_levenshtein_distance(term, own) for own in (stem, word))) <= 3
    )
    for _, term in near[:8]:
        for passage in lookup.passages(
            view.sql, view.catalog.passages["id"][uses_of(view, seen, term)[0][-1:]]
        ).values():
            written = fulltext.terms(passage.text, stop_words=True).get(term, "")
            if _is_mistyped(word, written) or _sounds_like(word, written, passage.text):
                return written
    if len(word) <= _SHORTEST_MISTYPED:
        return ""
    common = (other for other in ordinary_words() if other[0] == word[0] and _is_mistyped(word, other))
    return min((other for other in common if associations.asked_for(other)), default="")


def _is_mistyped(word: str, written: str) -> bool:
    if word in given_names() or abs(len(word) - len(written)) > 1 or word[0] != written[:1]:
        return False
    is_long_enough = max(len(word), len(written)) >= _SHORTEST_MISTYPED or sorted(word) == sorted(written)
    return is_long_enough and damerau_levenshtein_distance(word, written) == 1


def _sounds_like(word: str, written: str, text: str) -> bool:
    """For names only: two other words that sound alike are two words."""
    is_a_name = written in given_names() or (written.title() in text and not is_known(written))
    return is_a_name and metaphone(word) == metaphone(written) and damerau_levenshtein_distance(word, written) <= 3
