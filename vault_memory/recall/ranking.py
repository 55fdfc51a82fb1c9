"""Scoring the candidates, and reading them out best first."""

from collections.abc import Iterator

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.models.profiles import Profile
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items
from vault_memory.recall.relevance import relevance
from vault_memory.recall.signals import SIGNALS, WEIGHTS
from vault_memory.text.traits import ONLY_ASKS

_RUNNER_UP_RELEVANCE = 0.75
_NEARLY_THE_BEST_SCORE = 1.0


def signal_table(found: Candidates) -> Array:
    """A row for each candidate and a column for each signal."""
    table = np.zeros((len(found.at), len(SIGNALS)))
    for column, signal in enumerate(SIGNALS.values()):
        table[:, column] = signal(found)
    return table


class Ranking:
    def __init__(self, found: Candidates, profile: Profile) -> None:
        self.found, self.profile = found, profile
        with_model, without = np.array([WEIGHTS[name] for name in SIGNALS]).T
        trust = found.question.trust
        self._parts = signal_table(found) * (trust * with_model + (1 - trust) * without)
        self._scores = np.round(self._parts.sum(axis=1), 6)
        self._relevance = relevance(found, profile.relevant)
        # Equal scores go newest first, then in an order that a rebuild keeps.
        self._order = np.lexsort((found.column("tiebreak"), -found.column("at"), -self._scores))

    def pages(self, size: int) -> Iterator[list[Item]]:
        return self._pages(self._order, size)

    def relevant_pages(self, size: int) -> Iterator[list[Item]]:
        """Once something is relevant, so are its runners-up and what the ranker, which sees more, puts first."""
        if self._relevance.max(initial=0) < 1:
            return iter(())
        best = self._scores[~self.found.has(ONLY_ASKS)].max(initial=-np.inf)
        close = (self._relevance >= _RUNNER_UP_RELEVANCE) | (self._scores >= best - _NEARLY_THE_BEST_SCORE)
        return self._pages(self._order[close[self._order]], size)

    def _pages(self, order: Array, size: int) -> Iterator[list[Item]]:
        return (self._items(order[start : start + size]) for start in range(0, len(order), size))

    def _items(self, chosen: Array) -> list[Item]:
        index = dict(zip(self.found.at[chosen].tolist(), chosen.tolist(), strict=True))
        items = load_items(self.found.view, index)
        for item in items:
            at = index[item.position]
            item.score, item.relevance = float(self._scores[at]), float(self._relevance[at])
            item.piece = int(self.found.best_piece[at])
            item.why = dict(zip(SIGNALS, self._parts[at].tolist(), strict=True))
        return items
