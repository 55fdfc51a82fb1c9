"""Scoring the candidates, and reading them out best first."""

from collections.abc import Iterator, Sequence

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.fitted import Parts
from vault_memory.recall.items import Item, load_items
from vault_memory.recall.signals import SIGNALS, WEIGHTS


def signal_table(found: Candidates) -> Array:
    """A row for each candidate and a column for each signal."""
    table = np.zeros((len(found.at), len(SIGNALS)))
    for column, signal in enumerate(SIGNALS.values()):
        table[:, column] = signal(found)
    return table


class Ranking:
    def __init__(self, found: Candidates) -> None:
        self.found, self.signals = found, signal_table(found)

    def pages(self, size: int) -> Iterator[list[Item]]:
        with_model, without, for_lists = np.array([WEIGHTS[name] for name in SIGNALS]).T
        trust = self.found.question.trust
        parts = self.signals * (trust * (with_model + for_lists * self.found.query.asks_many) + (1 - trust) * without)
        return pages_by(self.found, parts.sum(axis=1), size, list(SIGNALS), lambda chosen: parts[chosen])


def pages_by(found: Candidates, scores: Array, size: int, reasons: Sequence[str], parts: Parts) -> Iterator[list[Item]]:
    """A candidate with no finite score is left out."""
    scores = np.round(scores, 4)
    # Equal scores go newest first, then in an order that a rebuild keeps.
    order = np.lexsort((found.column("tiebreak"), -found.column("at"), -scores))[: np.isfinite(scores).sum()]
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        index = dict(zip(found.at[chosen].tolist(), chosen.tolist(), strict=True))
        items, why = load_items(found.view, index), dict(zip(index, parts(chosen).tolist(), strict=True))
        for item in items:
            at = index[item.position]
            item.score, item.piece = float(scores[at]), int(found.best_piece[at])
            item.why = dict(zip(reasons, why[item.position], strict=True))
        yield items
