"""What the gate's models see of a message and of each passage. A change here needs them fitted again."""

import re
from itertools import pairwise

import numpy as np

from vault_memory.core.settings import MULTILINGUAL
from vault_memory.index.arrays import Array
from vault_memory.language.letters import UNSPACED, WORD, fold
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.fitted import Features
from vault_memory.recall.query import About
from vault_memory.recall.ranking import Ranking
from vault_memory.recall.signals import SIGNALS
from vault_memory.text import traits
from vault_memory.text.languages import has_pack, language_of
from vault_memory.text.lasting.models import network_abroad
from vault_memory.text.times import DAY

_RUNNERS_UP = 10
_RANKS = 20
_TRUST_IN_A_GUESS = 0.3
_UNFITTED = ("surveyed", "filled_in", "translated")  # the gate has rules or features of its own for these


def trust_in(found: Candidates) -> Array:
    trust = found.question.trust * (_TRUST_IN_A_GUESS if found.question.is_guessed else 1)
    return np.where(found.view.catalog.vectors.has_vectors(found.column("text")), trust, 0)


def passage_features(ranking: Ranking) -> Features:
    found, query = ranking.found, ranking.found.query
    notes, note = found.view.catalog.notes, found.column("note")
    meaning, is_reply = found.meaning * found.question.scale, found.has_role("assistant")
    matter, standing = found.keywords.matter_scores[found.at], found.is_standing
    signals = {name: ranking.signals[:, at] for at, name in enumerate(SIGNALS) if name not in _UNFITTED}
    scaled = {name: signals[name] * found.question.scale for name in ("gist", "note_meaning", "nearby_meaning")}
    days = np.maximum(found.scope.request.now.timestamp() - found.column("at"), 0) / DAY
    asks_why, complains = query.has(query.language.questions.asks_why), query.has(query.language.statements.complains)
    return {
        **signals,
        **scaled,
        "meaning": meaning,
        "closest": meaning - meaning.max(initial=0),
        "closest_own": np.where(is_reply, 0, meaning - meaning[~is_reply].max(initial=0)),
        "closest_standing": np.where(standing, meaning - meaning[standing].max(initial=0), 0),
        "words": found.share_of_words,
        "several_words": np.bitwise_count(found.terms & query.words) > 1,
        "matter": matter,
        "best_matter": matter - matter.max(initial=0),
        "standing": standing,
        "thought": notes["importance"][note] >= 0,
        "importance": np.maximum(notes["importance"][note], 0),
        "wish": notes["is_wish"][note],
        "note": found.has_role(""),
        "other_project": found.project < 0,
        "reply": is_reply,
        "reply_to_match": is_reply * found.lent_by(-1),
        "before_match": found.lent_by(1),
        "code": found.has(traits.HAS_CODE),
        "change": found.has(traits.TELLS_CHANGE),
        "commitment": found.has(traits.COMMITS),
        "reason": found.has(traits.EXPLAINS) * asks_why,
        "fix": is_reply * found.lent_by(-1, found.has(traits.COMPLAINS) * found.match),
        "recent": np.exp(-days / 60),
        "task": query.is_task,
        "standing_for_task": standing * query.is_task,
        "asks_why": asks_why,
        "asks_many": query.asks_many,
        "complains": complains,
        "foreign": query.foreign_share,
        "vault_size": _size(found),
        **(_passages_abroad(found) if found.is_abroad else {}),
    }


def _passages_abroad(found: Candidates) -> Features:
    """With fewer cues to go by, more rests on the vectors, and how high those run depends on the language."""
    is_own = ~found.has_role("assistant")
    better_own = (found.meaning[:, None] < np.sort(found.meaning[is_own])[-_RANKS:]).sum(axis=1)
    elsewhere = found.has(traits.FOREIGN) != found.query.language.is_foreign
    lasting: Array = np.zeros(len(found.at))
    if found.question.model == MULTILINGUAL:
        lasting = network_abroad("lasts").log_odds(
            found.view.catalog.vectors.wholes(found.view.sql, found.column("text"))
        )
    return {
        "language": found.query.language.is_foreign,
        "other_language": elsewhere,
        "across_languages": elsewhere * found.meaning * found.question.scale,
        "rank": 1 - np.log1p(better_own) / np.log1p(_RANKS),
        "lasting": is_own * np.tanh(lasting / 4),
    }


def message_features(found: Candidates, odds: Array, wording: float) -> Features:
    """`odds` are the passages', and `wording` is what the message's words alone say."""
    query, top = found.query, int(odds.argmax())
    meaning, is_own = found.meaning * found.question.scale, ~found.has_role("assistant") & ~found.has(traits.ONLY_ASKS)
    return {
        "wording": np.tanh(wording / 4),
        "about_asker": query.about == About.THE_ASKER,
        "about_world": query.about == About.THE_WORLD,
        "names_speaker": bool(query.speakers),
        "names_time": bool(query.periods),
        "asks_past": query.asks_past,
        "task": query.is_task,
        "in_project": bool(found.scope.request.viewer.place.project),
        "length": np.log(min(max(query.words.bit_count(), 1), 12)) / 2,
        "known_words": found.keywords.rarity @ (found.keywords.uses > 0) / max(found.keywords.rarity.sum(), 1e-9),
        "best_odds": max(odds[top], -8) / 4,
        "best_meaning": meaning[top],
        "best_words": found.share_of_words[top],
        "best_matter": found.keywords.matter_scores[found.at[top]],
        "best_kind": found.keywords.kind_scores[found.at[top]],
        "best_is_standing": found.is_standing[top],
        "best_is_note": found.has_role("")[top] and not found.is_standing[top],
        "closest": meaning.max(),
        "stands_out": meaning.max() - np.sort(meaning)[-_RUNNERS_UP:].min()
        if len(meaning) > _RUNNERS_UP
        else meaning.max(),
        "foreign": query.foreign_share,
        "most_shared": min(int(np.bitwise_count((found.terms | found.title_terms) & query.words).max()), 4) / 4,
        "closest_own": meaning[is_own].max(initial=0),
        "most_words": found.share_of_words.max(),
        "most_own_words": found.share_of_words[is_own].max(initial=0),
        "title": found.keywords.share(found.title_terms, of_known=False).max(),
        "vault_size": _size(found),
        **(_message_abroad(found) if found.is_abroad else {}),
    }


def _message_abroad(found: Candidates) -> Features:
    vector, language = found.question.vector, found.query.language
    is_known = vector is not None and found.question.model == MULTILINGUAL
    asks = network_abroad("asks").log_odds(vector[None])[0] if vector is not None and is_known else 0
    return {
        "asks": np.tanh(asks / 4),
        "language": language.is_foreign,
        "no_pack": not has_pack(language),
        "other_language": np.mean(found.has(traits.FOREIGN) != language.is_foreign),
    }


def wording_of(text: str) -> set[str]:
    if language_of(text).is_foreign:
        spaced = UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", fold(text))
        words = ["^", *WORD.findall(re.sub(r"\d+", "0", spaced))[:60], "$"]
    else:
        words = ["^", *re.findall(r"[^\W\d_]+(?:'[a-z]+)?|\d", fold(text))[:40], "$"]
    return {*words[1:-1], *map(" ".join, pairwise(words))}


def _size(found: Candidates) -> float:
    """The more passages there are, the closer the closest one comes by chance."""
    return float(np.log10(np.clip(np.count_nonzero(found.seen), 3, 10_000))) / 2
