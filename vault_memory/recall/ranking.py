"""Scoring the candidates, and reading them out best first."""

from collections.abc import Iterator, Mapping

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.items import Item, load_items
from vault_memory.recall.relevance import relevance
from vault_memory.recall.signals import SIGNALS
from vault_memory.text.traits import ONLY_ASKS

_RUNNER_UP = 0.75


def signal_table(found: Candidates) -> Array:
    """A row for each candidate and a column for each signal."""
    table = np.zeros((len(found.at), len(SIGNALS)))
    for column, signal in enumerate(SIGNALS.values()):
        table[:, column] = signal(found)
    return table


class Ranking:
    def __init__(self, found: Candidates, weights: Mapping[str, tuple[float, float]], floor: float) -> None:
        self.found = found
        with_model, without = np.array([weights[name] for name in SIGNALS]).T
        self._parts = signal_table(found) * (found.trust * with_model + (1 - found.trust) * without)
        self._scores = np.round(self._parts.sum(axis=1), 6)
        self.relevance = relevance(found, floor)

    def pages(self, size: int, relevant_only: bool) -> Iterator[list[Item]]:
        found = self.found
        # Equal scores go newest first, then in an order that a rebuild keeps.
        order = np.lexsort((found.column("tiebreak"), -found.column("at"), -self._scores))
        if relevant_only:
            # Once something is relevant, so are its runners-up and what the ranker, which sees more, puts first.
            close = (self.relevance >= _RUNNER_UP) | (
                self._scores >= self._scores[~found.has(ONLY_ASKS)].max(initial=-np.inf) - 1
            )
            order = order[close[order] & (self.relevance.max(initial=0) >= 1)]
        for start in range(0, len(order), size):
            yield self._items(order[start : start + size])

    def _items(self, chosen: Array) -> list[Item]:
        index = dict(zip(self.found.at[chosen].tolist(), chosen.tolist(), strict=True))
        items = load_items(self.found.view, index)
        for item in items:
            at = index[item.position]
            item.score, item.relevance = float(self._scores[at]), float(self.relevance[at])
            item.piece = int(self.found.best_piece[at])
            item.why = dict(zip(SIGNALS, self._parts[at].tolist(), strict=True))
        return items
