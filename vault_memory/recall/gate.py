"""What is worth showing unasked: the chance that a message needs anything here, and then that it needs each passage.

Ranking is relative, so it always has a best hit. These models rest on absolute evidence too, and are calibrated.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.language import LANGUAGE
from vault_memory.recall import fitted
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.evidence import message_features, passage_features, trust_in, wording_of
from vault_memory.recall.items import Item
from vault_memory.recall.query import About, Query
from vault_memory.recall.ranking import Ranking, pages_by
from vault_memory.recall.signals import SIGNALS
from vault_memory.recall.spelling import is_common
from vault_memory.text import traits
from vault_memory.text.lexicon import given_names
from vault_memory.text.times import DAY
from vault_memory.text.words import fold

# By `recall_eagerness`, the least log odds for the message, and for a passage. A miss costs far more than a spare line.
LEAST_ODDS = {"low": (1.5, -2.5), "normal": (0.0, -4.0), "high": (-1.5, -5.0)}
_SURVEYED_ODDS = -1.5  # under a passage that answers outright
_RARE_WORD_ODDS = -1.0
_RARE = 5  # passages
_LIKE_ENOUGH = 0.45  # with this much meaning in common, one shared word is not all that there is
_CROWDING = 0.25  # taken from the log odds for each better passage of the same note
_SPREAD = 4.0  # past this, a passage is 50 times less likely than the best


class Gate:
    def __init__(self, ranking: Ranking, eagerness: str) -> None:
        self._found = found = ranking.found
        self.least_need, self._least_odds = LEAST_ODDS[eagerness]
        features, trust = passage_features(ranking), trust_in(found)
        odds, parts = fitted.judged("passage", features, trust)
        self.vetoes = _vetoes(found)
        odds[np.any(list(self.vetoes.values()), axis=0)] = -np.inf
        self.need = -np.inf
        if np.isfinite(odds).any() and not found.query.is_small_talk:
            of_message = message_features(found, odds, wording_odds(found.query.text))
            self.need = float(fitted.judged("message", of_message, trust[[odds.argmax()]])[0][0])
        odds -= _CROWDING * _better_in_note(found, odds)
        self._odds = odds if self.is_needed else np.full(len(odds), -np.inf)
        self._least_odds = min(max(self._least_odds, odds.max(initial=0) - _SPREAD), odds.max(initial=-99))
        ruled = _by_rule(found, self.vetoes["boilerplate"])
        self._odds = np.maximum(np.where(self._odds >= self._least_odds, self._odds, -np.inf), np.max(list(ruled.values()), axis=0))
        self._odds = np.where(np.isfinite(self._odds), np.maximum(self._odds, odds), -np.inf)
        self._fitted_odds = odds
        self._reasons = [*features, *ruled]
        self._parts = np.column_stack([parts, *(np.where(own > -np.inf, 9.0, 0) for own in ruled.values())])

    @property
    def is_needed(self) -> bool:
        return self.need >= self.least_need

    def pages(self, size: int) -> Iterator[list[Item]]:
        """What passes, the likeliest first, with its log odds as its score."""
        return pages_by(self._found, self._odds, size, self._reasons, self._parts)

    def held_back(self, count: int) -> list[tuple[Item, str]]:
        """The likeliest of the rest, each with the cause."""
        found = self._found
        scores = np.where(np.isfinite(self._odds), -np.inf, np.maximum(self._fitted_odds, found.match - 20))
        usual = "unlikely to be needed" if self.is_needed else "the message seems to need no memory"
        causes = {at: cause for cause, mask in self.vetoes.items() for at in found.at[mask].tolist()}
        items = next(pages_by(found, scores, count, self._reasons, self._parts), [])
        return [(item, causes.get(item.position, usual)) for item in items]


def wording_odds(text: str) -> float:
    """That a message so worded needs any memory. Words that the model has not met, as of other languages, add none."""
    weights: dict[str, float] = fitted.stored()["wording"]
    return sum(weights.get(feature, 0) for feature in sorted(wording_of(text)))


def _better_in_note(found: Candidates, odds: Array) -> Array:
    order = np.lexsort((found.column("tiebreak"), -odds, found.own_note))
    notes, better = found.own_note[order], np.zeros(len(odds))
    better[order] = np.arange(len(order)) - np.searchsorted(notes, notes)
    return better


def _bits(query: Query, chosen: list[bool]) -> int:
    return sum(1 << at for at, is_chosen in enumerate(chosen) if is_chosen) & query.words


def _vetoes(found: Candidates) -> dict[str, Array]:
    """Masks over what is never shown, whatever the model makes of it."""
    query, keywords = found.query, found.keywords
    shared = (found.terms | found.title_terms) & query.words
    common = _bits(query, [is_common(word) for word in query.terms.values()])
    by_chance = (np.bitwise_count(shared) == 1) & (shared & common > 0) & (query.words.bit_count() > 3)
    by_chance &= (found.meaning * found.question.scale < _LIKE_ENOUGH) & (not query.speakers)
    by_chance &= (keywords.matter_scores[found.at] + keywords.kind_scores[found.at] == 0) & (not query.periods)
    is_another_rule = (found.project < 0) & found.view.catalog.notes["is_wish"][found.column("note")]
    return {
        "it shares one common word and nothing else": by_chance & (found.project <= 0),
        "boilerplate": found.has(traits.BOILERPLATE),
    }


def _by_rule(found: Candidates, barred: Array) -> dict[str, Array]:
    """The least log odds of what is always shown."""
    query, uses = found.query, found.keywords.uses
    words = list(query.terms.values())
    is_rare = [
        0 < uses[at] <= _RARE and len(word) > 3 and word.isascii() and word.isalpha() and not is_common(word)
        for at, word in enumerate(words)
    ]
    is_known = [0 < count <= _RARE for count in uses]
    rare = (_bits(query, is_rare) | query.identifiers & _bits(query, is_known)) & ~query.names
    has_rare = ((found.terms | found.title_terms) & rare > 0) & ~barred
    has_rare &= ~found.has_role("assistant") | (found.terms & query.identifiers > 0)
    ranks = {at: _SURVEYED_ODDS - rank / 1000 for rank, at in enumerate(found.surveyed)}
    surveyed = found.of(ranks)
    return {
        "rare_word": np.where(has_rare, _RARE_WORD_ODDS, -np.inf),
        "surveyed": np.where(surveyed < 0, surveyed, -np.inf),
    }
