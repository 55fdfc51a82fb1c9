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
_WORDS_BONUS = 0.2  # added to the similarity of a passage that has all of the question's words
_ASSISTANT_HANDICAP = 0.08  # taken from it: the assistant says something about everything
_WORDS_ALONE = 0.3  # with no vector, the share of the question's words that a passage needs
_UNSPACED_LENIENCE = 1.5  # we know few of their stop words, so more of a question's characters match nothing
_DATE_IN_PASSING = 0.3  # what the date counts for in a question that is not about the past
_REPLY_SHARE = 0.9  # of the relevance of the question that it answers
# Shares of the question's words that settle it, whatever the model says.
_BESIDE_IDENTIFIER, _IN_TITLE, _BESIDE_NAME = 0.3, 0.6, 0.95
# The floor holds as calibrated at this many passages, and moves by the slope for each tenfold, within the bounds.
_CALIBRATED_SIZE, _SIZE_SLOPE, _SIZE_BOUNDS = 500, 0.14, (0.75, 1.3)


def relevance(found: Candidates, floor: float) -> Array:
    """1 or more for a passage that bears on the question."""
    query = found.query
    if query.is_small_talk or not len(found.at):
        return np.zeros(len(found.at))
    strictness, words, unwanted_role = _STRICTNESS[query.about], _share_of_words(found), signals.role(found) < 0
    evidence = found.meaning + _WORDS_BONUS * words - np.where(unwanted_role, _ASSISTANT_HANDICAP, 0)
    by_meaning = evidence / (floor * strictness * _floor_for_size(int(np.count_nonzero(found.seen))))
    by_words = words * (1 + (_UNSPACED_LENIENCE - 1) * (1 - query.latin_share)) / (_WORDS_ALONE * strictness)
    trust = np.where(found.view.catalog.vectors.has_vectors(found.column("text")), found.question.trust, 0)
    own = trust * by_meaning + (1 - trust) * by_words
    if query.periods and query.about != About.THE_WORLD:  # a question may name nothing but the time
        own = own + signals.date(found) * (1.0 if query.asks_past else _DATE_IN_PASSING)
    exact = (found.keywords.share(found.terms, False, query.identifiers) > 0.99) & (words > _BESIDE_IDENTIFIER)
    titled = found.keywords.share(found.title_terms, of_known=False) > _IN_TITLE
    named = (words > _BESIDE_NAME) & ~unwanted_role & query.names_someone  # a model knows no one's friends
    own = np.maximum(own, exact | titled | named)
    asking = np.where(found.has(traits.ENDS_ASKING), own, 0)
    with_replies: Array = np.maximum(own, _REPLY_SHARE * found.lent_by(-1, asking))
    return with_replies


def _floor_for_size(passage_count: int) -> float:
    """A multiple of the floor: the more passages there are, the closer the closest one comes by chance."""
    lowest, highest = _SIZE_BOUNDS
    return min(max(1 + _SIZE_SLOPE * math.log10(passage_count / _CALIBRATED_SIZE), lowest), highest)


def _share_of_words(found: Candidates) -> Array:
    """How much of the question is in each passage, its note's title or its speaker's name."""
    query = found.query
    spoken = np.where(found.by_named_speaker, np.uint32(query.names), np.uint32(0))
    # Most pairs of unspaced characters straddle two words, so only the single ones count here.
    whole = sum(1 << at for at, term in enumerate(query.terms) if len(term) != 2 or not UNSPACED.fullmatch(term))
    return found.keywords.share(found.terms | found.title_terms | spoken, of_known=False, among=whole)
