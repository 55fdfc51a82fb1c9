"""What is worth showing unasked: the chance that a message needs anything here, and then that it needs each passage.

Ranking is relative, so it always has a best hit. These models rest on absolute evidence too, and are calibrated.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from vault_memory.index.arrays import Array, best
from vault_memory.language import LANGUAGE
from vault_memory.recall import fitted
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.evidence import message_features, passage_features, trust_in, wording_of
from vault_memory.recall.items import OVERTAKE, Item
from vault_memory.recall.query import About, Query
from vault_memory.recall.ranking import Ranking, pages_by
from vault_memory.recall.signals import date, tells_when
from vault_memory.recall.surveys import is_the_whole_answer
from vault_memory.text import traits
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import fitted_abroad, is_everyday

# By `recall_eagerness`, the least log odds for the message, and for a passage. A miss costs far more than a spare line.
LEAST_ODDS = {"low": (2.5, -2.5), "normal": (0.75, -4.0), "high": (-1.0, -5.0)}
_BENEFIT_FOR_RULES = 0.75  # several may bear on one task, and the examples name only one
_BENEFIT_FOR_RARE_WORDS = 1.5
_BENEFIT_FOR_NAMES = 1.0  # of those who have a note
_MOST_OF_THE_WORDS = 0.55
_NEAR, _SPREAD = 2.25, 4.5  # at these distances, a passage is 9 and 90 times less likely than the best
_BEST_FEW = 3
_CROWDING = 0.25  # taken from the log odds for each better passage of the same note
_SURVEYED_ODDS, _RARE_WORD_ODDS = -0.5, -2.0  # under a passage that answers outright
_RARE = 5  # passages
# With this much meaning in common, one shared word is not all that there is.
_LIKE_ENOUGH, _LIKE_ENOUGH_FOR_A_REPLY = 0.35, 0.45
_SOON_AFTER = 0.8  # by the date signal: within two days
_NEVER = -np.inf


class Gate:
    """`need` is the log odds that the message needs anything in the vault."""

    def __init__(self, ranking: Ranking, eagerness: str) -> None:
        self._found = found = ranking.found
        features, trust = passage_features(ranking), trust_in(found)
        self._fitted, self._fitted_parts = fitted.judged("passage", features, trust, found.is_abroad)
        self._vetoes = _vetoes(found)
        odds = np.where(np.any(list(self._vetoes.values()), axis=0), _NEVER, self._fitted)
        self.need = _need(found, odds, trust)
        least_need, least_odds = LEAST_ODDS[eagerness]
        self._is_needed = self.need >= least_need
        odds = _fuller_sections_first(found, odds)
        odds -= _CROWDING * _better_in_note(found, odds)
        ruled = _by_rule(found, may_be_needed=self.need >= least_need - _BENEFIT_FOR_RARE_WORDS)
        passes = _is_likely_enough(found, odds, least_odds) & self._is_needed | np.isfinite(list(ruled.values())).any(0)
        self._odds = np.where(passes, np.max([odds, *ruled.values()], axis=0), _NEVER)
        self._reasons, self._ruled = [*features, *ruled], ruled

    def _parts(self, chosen: Array) -> Array:
        """A rule that applies is the first reason."""
        parts = self._fitted_parts(chosen)
        most = np.abs(parts).max(initial=0) + 1
        return np.column_stack([parts, *(np.isfinite(own[chosen]) * most for own in self._ruled.values())])

    def pages(self, size: int) -> Iterator[list[Item]]:
        """What passes, the likeliest first, with its log odds as its score."""
        return pages_by(self._found, self._odds, size, self._reasons, self._parts)

    def held_back(self, count: int) -> list[tuple[Item, str]]:
        """The likeliest of the rest, each with the cause."""
        found, rest = self._found, np.where(np.isfinite(self._odds), _NEVER, self._fitted)
        usual = "unlikely to be needed" if self._is_needed else "the message seems to need no memory"
        causes = {at: cause for cause, mask in self._vetoes.items() for at in found.at[mask].tolist()}
        items = next(pages_by(found, rest, count, self._reasons, self._parts), [])
        return [(item, causes.get(item.position, usual)) for item in items]


def wording_odds(text: str) -> float:
    """That a message so worded needs any memory. Words that the model has not met add none."""
    weights: dict[str, float] = (fitted_abroad() if language_of(text).is_foreign else fitted.stored())["wording"]
    return sum(weights.get(feature, 0) for feature in sorted(wording_of(text)))


def _need(found: Candidates, odds: Array, trust: Array) -> float:
    if found.query.is_small_talk or not np.isfinite(odds).any():
        return _NEVER
    features = message_features(found, odds, wording_odds(found.query.text))
    names_someone_known = 1 in found.about.values()
    odds_of_need = fitted.judged("message", features, trust[[odds.argmax()]], found.is_abroad)[0][0]
    return float(odds_of_need + _BENEFIT_FOR_NAMES * names_someone_known)


def _is_likely_enough(found: Candidates, odds: Array, least: float) -> Array:
    """A message that needs something needs some passage, so the best few always are, unless a survey answers it."""
    spread = np.inf if found.query.asks_many else _SPREAD
    benefit = _BENEFIT_FOR_RULES * (found.is_standing & found.query.is_task)
    is_likely: Array = odds + benefit >= max(least, odds.max(initial=_NEVER) - spread)
    telling = np.where(found.has(traits.ONLY_ASKS) & ~found.has_role("assistant"), _NEVER, odds)
    best_few = best(telling, 0 if found.surveyed else _BEST_FEW)
    is_likely[best_few] |= telling[best_few] > telling.max(initial=_NEVER) - _NEAR
    return is_likely & np.isfinite(odds)


def _fuller_sections_first(found: Candidates, odds: Array) -> Array:
    """A note's sections are often alike but for a word. One that has more of the message than another goes first."""
    sections = np.flatnonzero(found.has_role("") & (found.terms > 0) & np.isfinite(odds))
    terms, notes = found.terms[sections], found.own_note[sections]
    has_more = (notes[:, None] == notes) & (terms[:, None] & terms == terms) & (terms[:, None] != terms)
    overtaken = np.where(has_more, odds[sections] + OVERTAKE, _NEVER).max(axis=1, initial=_NEVER)
    lifted = odds.copy()
    lifted[sections] = np.maximum(odds[sections], overtaken)
    return lifted


def _better_in_note(found: Candidates, odds: Array) -> Array:
    order = np.lexsort((found.column("tiebreak"), -odds, found.own_note))
    notes, better = found.own_note[order], np.zeros(len(odds))
    better[order] = np.arange(len(order)) - np.searchsorted(notes, notes)
    return better


def _bits(chosen: Iterable[object]) -> int:
    return sum(1 << at for at, is_chosen in enumerate(chosen) if is_chosen)


def _everyday_words(query: Query) -> int:
    if "en" not in query.language.codes:
        return 0  # the list is English, and a French "chat" or "pain" is another word
    return _bits(is_everyday(word) or is_everyday(stem) for stem, word in query.terms.items())


def _vetoes(found: Candidates) -> dict[str, Array]:
    """Masks over what is not shown, whatever the model makes of it."""
    query, keywords = found.query, found.keywords
    shared = (found.terms | found.title_terms) & query.words
    by_chance = (np.bitwise_count(shared) == 1) & (shared & _everyday_words(query) > 0)
    wants_a_reply = (
        query.about != About.THE_ASKER or query.asks_assistant or query.has(query.language.questions.asks_why)
    )
    is_mere_reply = found.has_role("assistant") & (not wants_a_reply)
    # With no model to tell, one word of a short question is a good part of it.
    by_chance &= is_mere_reply | (query.words.bit_count() > (1 if found.question.trust else 3))
    by_chance &= not query.speakers and not query.periods
    ties = {match["tie"].lower() for match in LANGUAGE.people.by_tie.finditer(query.text)}
    by_chance &= (shared & _bits(word in ties for word in query.terms.values()) == 0) | is_mere_reply  # "my mum"
    enough = np.where(is_mere_reply, _LIKE_ENOUGH_FOR_A_REPLY, _LIKE_ENOUGH)
    by_chance &= (found.meaning * found.question.scale < enough) & (found.project <= 0)
    by_chance &= keywords.matter_scores[found.at] + keywords.kind_scores[found.at] == 0
    return {
        "it shares one common word and nothing else": by_chance,
        "boilerplate": found.has(traits.BOILERPLATE),
        "it is no part of what was asked for": _beside_the_survey(found),
    }


def _beside_the_survey(found: Candidates) -> Array:
    """The models know nothing of such questions, so only a word or a time in common adds to what a survey found."""
    if not is_the_whole_answer(found.query, found.surveyed):
        return np.zeros(len(found.at), bool)
    is_of_that_time = (date(found) == 1) | (tells_when(found) > _SOON_AFTER)
    is_surveyed = found.of(dict.fromkeys(found.surveyed, 1)) > 0
    is_beside: Array = ~(is_surveyed | is_of_that_time | (found.terms & found.query.words > 0))
    return is_beside


def _by_rule(found: Candidates, may_be_needed: bool) -> dict[str, Array]:
    """The least log odds of what is shown, whatever the model makes of it."""
    query, terms = found.query, found.terms | found.title_terms
    seldom_used = _bits(0 < count <= _RARE for count in found.keywords.uses) & ~query.names
    odd_words = _bits(len(word) > 3 and word.isalpha() for word in query.terms.values()) & ~_everyday_words(query)
    # In a question about the world, one such word of several is a namesake. In another language all words seem rare.
    counts = (query.about != About.THE_WORLD or may_be_needed) | (found.share_of_words > _MOST_OF_THE_WORDS)
    has_rare = (
        (terms & seldom_used & odd_words > 0) & counts & (query.foreign_share == 0 and not query.language.is_foreign)
    )
    has_rare |= terms & (seldom_used & query.identifiers) > 0
    if query.language.is_foreign and seldom_used & query.words and not query.is_small_talk:
        has_rare |= (terms & query.words == query.words) & found.has_role("")  # a note that has all of the message
    surveyed = found.of({at: _SURVEYED_ODDS - rank / 1000 for rank, at in enumerate(found.surveyed)})
    return {
        "rare_word": np.where(has_rare & ~found.has(traits.BOILERPLATE), _RARE_WORD_ODDS, _NEVER),
        "surveyed": np.where(surveyed < 0, surveyed, _NEVER),
    }
