"""Whether a passage is worth showing at all. Ranking is relative, so this rests on absolute evidence instead."""

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall.candidates import Candidates


def relevance(found: Candidates, floor: float) -> Array:
    """1 or more for a passage that bears on the question."""
    if found.query.only_stop_words and not found.query.speakers and not found.query.periods:
        return np.zeros(len(found.at))
    return found.meaning / floor
