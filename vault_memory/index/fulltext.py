"""Where terms and their other forms occur, from FTS5. Terms are looked up as values, never read as search syntax.

The index stems by Porter's rules, which are English. A short text's language can only be guessed, so other languages
are stemmed on the question's side, where a wrong guess spoils one search and not the index.
"""

from collections import Counter
from functools import cache

import apsw
import numpy as np

from vault_memory.index.arrays import Array, integers, positions_in, runs_in
from vault_memory.index.schema import TOKENIZER
from vault_memory.language.letters import UNSPACED, fold, is_latin, unpointed
from vault_memory.language.pack import Language
from vault_memory.language.reading import PACK_FILES
from vault_memory.storage.database import Sql, rows, value
from vault_memory.text.languages import language_of
from vault_memory.text.words import searchable, storable, without_phrases

_SHORTEST_STEM = 3
_LONGEST_ENDING, _PLAIN_ENDING = 7, 2
_MOST_TERMS = 200
_MOST_COUNTED = np.iinfo(np.uint16).max
_COMMON, _MOST_USES_KEPT = 200, 1_000_000
_STEMMED_AS = {"nb": "no", "ms": "id", "uk": "ru", "bg": "ru", "sk": "cs"}


@cache
def _tokenizer(stemmed: bool) -> tuple[Sql, apsw.FTS5Tokenizer]:
    sql = apsw.Connection(":memory:")
    name, *arguments = TOKENIZER if stemmed else TOKENIZER[1:]
    return sql, sql.fts5_tokenizer(name, arguments)


def _tokens(data: bytes, stemmed: bool) -> list[str]:
    found = _tokenizer(stemmed)[1](data, apsw.FTS5_TOKENIZE_QUERY, None, include_offsets=False, include_colocated=False)
    return list(map(str, found))


def terms(text: str, stop_words: bool = False, language: Language | None = None) -> dict[str, str]:
    """Each distinct term of a text as the index holds it, with the word that it came from."""
    stop = frozenset() if stop_words else (language or language_of(text)).words.stop
    data = searchable(without_phrases(text, stop)).encode()
    pairs = zip(_tokens(data, True), _tokens(data, False), strict=True)
    return {term: word for term, word in pairs if word not in stop}


def stems(text: str) -> list[str]:
    """Of every word, in order."""
    return _tokens(storable(fold(text)).replace("'", "").encode(), True)


def terms_like(sql: Sql, initial: str, length: int) -> list[str]:
    """The indexed terms that start with this letter and are about this long."""
    statement = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? AND abs(length(term) - ?) <= 3"
    return [term for (term,) in rows(sql, statement, initial, chr(ord(initial) + 1), length)]


def passage_uses(sql: Sql, term: str) -> Array:
    """A passage's row id for each time the term occurs in it, in order."""
    return integers(value(sql, "SELECT group_concat(doc) FROM word_uses WHERE term = ?", term))


class CommonUses:
    """Where common terms are in one catalog, once asked for. FTS5 would go through all their uses each time."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Array, Array]] = {}

    def __bool__(self) -> bool:
        return bool(self._known)

    def of(self, sql: Sql, term: str, ids: Array) -> tuple[Array, Array]:
        """The positions among these passages' `ids` that have the term, and how often each does."""
        if known := self._known.get(term):
            return known
        holding, counts = runs_in(passage_uses(sql, term))
        at = positions_in(ids, holding)
        found = at[at >= 0].astype(np.int32), np.minimum(counts[at >= 0], _MOST_COUNTED).astype(np.uint16)
        if len(at) >= _COMMON:
            kept = self._known | {term: found}  # a copy, as other threads read it
            while sum(len(own) for own, _ in kept.values()) > _MOST_USES_KEPT:
                del kept[next(iter(kept))]
            self._known = kept
        return found

    def with_added(self, first: int, texts: list[str]) -> "CommonUses":
        """For the catalog that has these too, from that position on. They are as the index was given them."""
        grown = CommonUses()
        grown._known = self._known.copy()
        for position, text in enumerate(texts, first):
            for term, count in Counter(_tokens(text.encode(), True)).items():
                if term in grown._known:
                    (at, counts), times = grown._known[term], np.uint16(min(count, _MOST_COUNTED))
                    grown._known[term] = np.append(at, np.int32(position)), np.append(counts, times)
        return grown


def title_uses(sql: Sql, term: str) -> Array:
    """The notes with the term in their name, title, aliases or tags."""
    return integers(value(sql, "SELECT group_concat(DISTINCT doc) FROM title_uses WHERE term = ?", term))


def purge(sql: Sql) -> None:
    """Removes deleted words from the file. FTS5 only marks them until its segments are merged."""
    sql.execute("INSERT INTO words (words) VALUES ('optimize'); INSERT INTO titles (titles) VALUES ('optimize')")


def forms_of(sql: Sql, word: str, language: Language) -> set[str]:
    """The indexed terms that share its stem. A word in Latin script in an English text may be of any pack."""
    if len(word) < _SHORTEST_STEM or UNSPACED.match(word) or any(map(str.isdigit, word)):
        return set()
    codes = language.codes if language.is_foreign or not is_latin(word[0]) else PACK_FILES
    return {term for code in codes if code != "en" for term in _forms_in(sql, word, _STEMMED_AS.get(code, code))}


def _forms_in(sql: Sql, word: str, code: str) -> list[str]:
    import Stemmer

    try:
        stemmer = Stemmer.Stemmer(code, 0)  # one is not safe to share between threads
    except KeyError:
        return []
    stem, bare = (unpointed(fold(form)) for form in (stemmer.stemWord(word), word))
    shared = next(stem[:end] for end in range(len(stem), -1, -1) if bare.startswith(stem[:end]))
    if len(stem) < _SHORTEST_STEM:
        return []
    # Some languages inflect a word's front, and an ending may change the letter before it, as in cheval and chevaux.
    start = (shared if len(shared) >= _SHORTEST_STEM else stem)[: max(len(stem) - 1, _SHORTEST_STEM + 1)]
    statement = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? AND length(term) <= ? LIMIT ?"
    near = rows(sql, statement, start, start + "\U0010ffff", len(stem) + _LONGEST_ENDING, _MOST_TERMS)
    # A term has lost its accents and perhaps an English ending, so the stemmer may no longer know its ending.
    plain = len(stem) + (_PLAIN_ENDING if len(stem) > _SHORTEST_STEM else 1)
    return [
        term for (term,) in near if (term.startswith(stem) and len(term) <= plain) or stemmer.stemWord(term) == stem
    ]
