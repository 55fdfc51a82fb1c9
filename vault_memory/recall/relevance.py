"""Whether a passage is worth showing at all. Ranking is relative, so this rests on absolute evidence instead."""

import math

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall import signals
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.query import About
from vault_memory.text import traits
from vault_memory.text.words import UNSPACED

# Multiples of the model's own floor. A question about the world needs far more evidence than one about the asker.
_STRICTNESS = {About.THE_ASKER: 1.0, About.SOMETHING_PARTICULAR: 1.5, About.THE_WORLD: 2.0}
_WORDS_BONUS = 0.2
_WORDS_ALONE = 0.3  # with no vector, the share of the question's words that a passage needs
_UNSPACED_LENIENCE = 1.5  # we know few of their stop words, so more of a question's characters match nothing


def relevance(found: Candidates, floor: float) -> Array:
    """1 or more for a passage that bears on the question."""
    query, keywords = found.query, found.keywords
    if query.is_small_talk or not len(found.at):
        return np.zeros(len(found.at))
    strictness = _STRICTNESS[query.about]
    # The more passages there are, the closer the closest one comes by chance.
    chance = min(max(1 + 0.14 * math.log10(np.count_nonzero(found.seen) / 500), 0.75), 1.3)
    spoken = found.by_named_speaker * np.uint32(query.names)
    # Most pairs of unspaced characters straddle two words, so only the single ones count here.
    whole = sum(1 << at for at, term in enumerate(query.terms) if len(term) != 2 or not UNSPACED.fullmatch(term))
    words = keywords.share(found.terms | found.title_terms | spoken, False, whole)
    trust = found.trust * found.view.catalog.vectors.has_vectors(found.column("text"))
    by_meaning = (found.meaning + _WORDS_BONUS * words - 0.08 * (signals.role(found) < 0)) / (
        floor * strictness * chance
    )
    by_words = words * (1 + (_UNSPACED_LENIENCE - 1) * (1 - query.latin_share)) / (_WORDS_ALONE * strictness)
    own = trust * by_meaning + (1 - trust) * by_words
    if query.periods and query.about != About.THE_WORLD:  # "what did we do yesterday?" names nothing but the time
        own = own + signals.date(found) * (1.0 if query.asks_past else 0.3)
    exact = (keywords.share(found.terms, False, query.identifiers) > 0.99) & (words > 0.3)
    titled = keywords.share(found.title_terms, of_known=False) > 0.6
    named = (words > 0.95) & (signals.role(found) >= 0) & query.names_someone  # a model knows no one's friends
    own = np.maximum(own, exact | titled | named)
    with_replies: Array = np.maximum(own, 0.9 * found.lent_by(-1, own * found.has(traits.ENDS_ASKING)))
    return with_replies
