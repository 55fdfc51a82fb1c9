"""Where terms occur, from FTS5. Terms are looked up as values, so no query text is ever read as search syntax."""

from functools import cache

import apsw

from vault_memory.index.arrays import Array, integers
from vault_memory.index.schema import TOKENIZER
from vault_memory.language.letters import fold
from vault_memory.language.pack import Language
from vault_memory.storage.database import Sql, rows, value
from vault_memory.text.languages import language_of
from vault_memory.text.words import searchable, storable, without_phrases


@cache
def _tokenizer(stemmed: bool) -> tuple[Sql, apsw.FTS5Tokenizer]:
    sql = apsw.Connection(":memory:")
    name, *arguments = TOKENIZER if stemmed else TOKENIZER[1:]
    return sql, sql.fts5_tokenizer(name, arguments)


def _tokens(data: bytes, stemmed: bool) -> list[str]:
    found = _tokenizer(stemmed)[1](data, apsw.FTS5_TOKENIZE_QUERY, None, include_offsets=False, include_colocated=False)
    return [str(token) for token in found]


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


def title_uses(sql: Sql, term: str) -> Array:
    """The notes with the term in their name, title, aliases or tags."""
    return integers(value(sql, "SELECT group_concat(DISTINCT doc) FROM title_uses WHERE term = ?", term))


def purge(sql: Sql) -> None:
    """Removes deleted words from the file. FTS5 only marks them until its segments are merged."""
    sql.execute("INSERT INTO words (words) VALUES ('optimize'); INSERT INTO titles (titles) VALUES ('optimize')")
