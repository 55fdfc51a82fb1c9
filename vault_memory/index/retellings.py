"""Where what a short private note says is said again: in an earlier turn, a later reply or another note.

No link leads to those, so they are found by their words. `descent.py` takes them for private too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from vault_memory.index import fulltext
from vault_memory.index.arrays import Array, integers
from vault_memory.language import LANGUAGE
from vault_memory.storage.database import Sql, rows, value
from vault_memory.text.sentences import sentences

_NOTE_CHARS = 600  # a longer note has sentences that are said elsewhere by chance
_FEWEST_TERMS_AMONG_OTHERS = 3
_ALL_NEEDED, _SHARE_NEEDED = 3, 0.75  # of a statement's terms: all of a few, else most
# These need no cover, and a journal's are all alike. One that loses its mark is indexed afresh, and compared then.
_IN_PRIVATE_NOTES = """SELECT p.id FROM notes n CROSS JOIN passages p ON p.note = n.id
    WHERE n.private AND NOT n.is_conversation"""
_Terms = frozenset[str]


def latest_rows(sql: Sql) -> tuple[int, int]:
    return value(sql, "SELECT ifnull(max(id), 0) FROM notes"), value(sql, "SELECT ifnull(max(id), 0) FROM passages")


def find_since(sql: Sql, last_note: int, last_passage: int) -> None:
    """Compares the passages added since those rows with the older private notes, and the newer ones with all."""
    known = [
        (note, frozenset(terms.split())) for note, terms in rows(sql, "SELECT note, terms FROM private_statements")
    ]
    found = list(_in_new_passages(sql, known, last_passage)) if known else []
    newer = rows(sql, "SELECT id FROM notes WHERE private AND id > ? AND NOT is_conversation", last_note)
    covered = integers(value(sql, f"SELECT group_concat(id) FROM ({_IN_PRIVATE_NOTES})") if newer else None)
    for (note,) in newer:
        for terms in _statements(sql, note):
            sql.execute("INSERT INTO private_statements VALUES (?, ?)", (note, " ".join(terms)))
            found += [(note, passage) for passage in _anywhere(sql, terms, covered)]
    sql.executemany("INSERT OR IGNORE INTO retellings VALUES (?, ?)", found)


def _statements(sql: Sql, note: int) -> set[_Terms]:
    bodies = rows(sql, "SELECT body FROM passages p JOIN bodies ON passage = p.id WHERE note = ?", note)
    text = "\n".join(body for (body,) in bodies)
    parts = sentences(text) if len(text) <= _NOTE_CHARS else []
    statements = set()
    for part in parts:
        written = fulltext.terms(LANGUAGE.grammar.filler.sub("", part))
        terms = {term: word for term, word in written.items() if word not in LANGUAGE.keeping.the_user}
        tells_something = not LANGUAGE.words.no_theme.issuperset(terms.values())
        if tells_something and (len(parts) == 1 or len(terms) >= _FEWEST_TERMS_AMONG_OTHERS):
            statements.add(frozenset(terms))
    return statements


def _needed(terms: _Terms) -> int:
    return len(terms) if len(terms) <= _ALL_NEEDED else math.ceil(_SHARE_NEEDED * len(terms))


def _retells(text: str, terms: _Terms) -> bool:
    return any(len(terms & fulltext.terms(part, stop_words=True).keys()) >= _needed(terms) for part in sentences(text))


def _anywhere(sql: Sql, terms: _Terms, but_in: Array) -> Iterator[int]:
    uses = np.concatenate([np.unique(fulltext.passage_uses(sql, term)) for term in terms])
    passages, counts = np.unique(uses, return_counts=True)
    for passage in np.setdiff1d(passages[counts >= _needed(terms)], but_in).tolist():
        if _retells(value(sql, "SELECT body FROM bodies WHERE passage = ?", passage), terms):
            yield passage


def _in_new_passages(sql: Sql, known: list[tuple[int, _Terms]], last_passage: int) -> Iterator[tuple[int, int]]:
    having = defaultdict(list)
    for statement in known:
        for term in statement[1]:
            having[term].append(statement)
    new = f"SELECT passage, body FROM bodies WHERE passage > ?1 AND passage NOT IN ({_IN_PRIVATE_NOTES} AND p.id > ?1)"
    for passage, text in rows(sql, new, last_passage):
        shared = Counter(statement for term in fulltext.terms(text, True) for statement in having.get(term, ()))
        for (note, terms), count in shared.items():
            if count >= _needed(terms) and _retells(text, terms):
                yield note, passage
