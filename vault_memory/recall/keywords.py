"""BM25 over the passages in scope, and over whole notes.

FTS5's own bm25() would count what the asker may not see, and scores a common word in a small vault as nothing.
"""

from dataclasses import dataclass

import numpy as np

from vault_memory.index import fulltext
from vault_memory.index.arrays import Array
from vault_memory.index.associations import is_known
from vault_memory.index.catalog import View
from vault_memory.index.fulltext import forms_of
from vault_memory.language.letters import WORD, fold, unpointed
from vault_memory.recall.query import Query
from vault_memory.text import traits

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.5
_MOST_GROUPS = 16
_PADDING = 100


@dataclass(frozen=True)
class KeywordMatches:
    """`found`, `in_title` and `of_kind` hold a bit for each of the query's terms."""

    scores: Array
    found: Array
    note_scores: Array
    in_title: Array
    rarity: Array
    uses: Array
    of_kind: Array  # the passage names a member of the kind that the term is
    kind_scores: Array
    matter_scores: Array  # from 0 to 1: it tells of the matters that the query raises

    def share(self, bits: Array, of_known: bool = True, among: int = -1) -> Array:
        """How much of the query these terms are, by rarity. `of_known` leaves out terms that the vault lacks."""
        if not among or not bits.any():
            return np.zeros(len(bits))
        numbers = np.arange(len(self.rarity))
        weights = np.where((among >> numbers & 1 > 0) & (self.uses >= (1 if of_known else 0)), self.rarity, 0)
        shares: Array = (bits[:, None] >> numbers & 1) @ weights / max(weights.sum(), 1e-9)
        return shares


def _rarity(total: int, holding: int) -> float:
    return float(np.log(1 + (total - holding + 0.5) / (holding + 0.5)))


def _saturated(counts: Array, relative_length: Array) -> Array:
    damping: Array = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    saturated: Array = counts * (_SATURATION + 1) / (counts + damping)
    return saturated


def match_keywords(view: View, query: Query, seen: Array, speaking: dict[str, Array]) -> KeywordMatches:
    """`speaking` has, for each person whom the query names, the notes in which they speak."""
    terms = list(query.terms)
    passages, notes = view.catalog.passages, view.catalog.notes
    note_lengths: Array = np.bincount(passages["note"], np.where(seen, passages["length"], 0), len(notes))
    total, note_total = int(np.count_nonzero(seen)), int(np.count_nonzero(note_lengths))
    words = max(note_lengths.sum(), 1)
    matches = KeywordMatches(
        scores=np.zeros(len(passages)),
        found=np.zeros(len(passages), np.uint32),
        note_scores=np.zeros(len(notes)),
        in_title=np.zeros(len(notes), np.uint32),
        rarity=np.zeros(len(terms)),
        uses=np.zeros(len(terms), np.intp),
        of_kind=np.zeros(len(passages), np.uint32),
        kind_scores=np.zeros(len(passages)),
        matter_scores=np.zeros(len(passages)),
    )
    spoken_in = np.zeros(len(notes), bool)
    for own in speaking.values():
        spoken_in[own] = True
    foreign = seen & (passages["traits"] & traits.FOREIGN > 0)
    forms = _other_forms(view, query) if foreign.any() else {}
    for number, term in enumerate(terms):
        at, counts = uses_of(view, seen, term)
        if forms.get(term):
            at, counts = _with_uses(at, counts, [uses_of(view, foreign, form) for form in forms[term]])
        if query.names >> number & 1:  # where someone speaks, their name is only how the others address them
            kept = ~spoken_in[passages["note"][at]]
            at, counts = at[kept], counts[kept]
        titled = fulltext.title_uses(view.sql, term)
        if len(titled):
            titled = notes.positions(titled)
            titled = titled[(titled >= 0) & (note_lengths[titled] > 0)]
            matches.in_title[titled] |= 1 << number
        matches.uses[number] = max(len(at), len(titled))
        matches.rarity[number] = rarity = _rarity(total, matches.uses[number])
        matches.scores[at] += rarity * _saturated(counts, passages["length"][at] * (total / words))
        matches.found[at] |= 1 << number
        in_note: Array = np.bincount(passages["note"][at], counts, len(notes))
        holding = np.flatnonzero(in_note)
        relative_length = note_lengths[holding] * (note_total / words)
        matches.note_scores[holding] += _rarity(note_total, len(holding)) * _saturated(
            in_note[holding], relative_length
        )
    _match_associations(view, query, seen, matches, words / max(total, 1))
    return matches


def _other_forms(view: View, query: Query) -> dict[str, set[str]]:
    as_typed = {unpointed(fold(word)): word for word in WORD.findall(query.text.lower())}  # a stemmer needs accents
    return {
        term: forms_of(view.sql, as_typed.get(word, word), query.language) - {term}
        for term, word in query.terms.items()
        if query.language.is_foreign or not is_known(word)
    }


def _with_uses(at: Array, counts: Array, more: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    positions, own = np.unique(np.concatenate([at, *(one for one, _ in more)]), return_inverse=True)
    return positions, np.bincount(own, np.concatenate([counts, *(one for _, one in more)]), len(positions))


def _match_associations(view: View, query: Query, seen: Array, matches: KeywordMatches, usual_length: float) -> None:
    total, lengths = int(np.count_nonzero(seen)), view.catalog.passages["length"]
    for group, bits in list(query.groups.items())[:_MOST_GROUPS]:
        at, counts = uses_of(view, seen, group.mark)
        # Padded, or in a small vault every group would seem common.
        rarity = _rarity(total + _PADDING, len(at)) / _rarity(total + _PADDING, 1)
        if not group.is_kind:  # a word of the question's own is a keyword, and no further evidence
            counts = np.maximum(counts - (matches.found[at] & bits > 0), 0)
        strength = rarity * _saturated(counts, lengths[at] / usual_length) / (_SATURATION + 1)
        if group.is_kind:
            matches.of_kind[at] |= bits
        scores = matches.kind_scores if group.is_kind else matches.matter_scores
        scores[at] += strength * (1 - scores[at])


def uses_of(view: View, seen: Array, term: str) -> tuple[Array, Array]:
    """The positions of the passages in scope that have the term, and how often each does."""
    at, counts = view.catalog.common_uses.of(view.sql, term, view.catalog.passages["id"])
    kept = seen.take(at)
    return at[kept].astype(np.intp), counts[kept].astype(np.intp)
