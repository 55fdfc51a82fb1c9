"""When a later statement may update one of the best hits, the later one goes first. No LLM, and no need for a sleep.

An update often shares few words with the question ("Where do we deploy?", "We migrated off AWS to Hetzner"), so it is
looked for from the old statement as well. A fitted model gives the chance that it is one.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vault_memory.index import associations
from vault_memory.index.arrays import Array, best
from vault_memory.language import LANGUAGE
from vault_memory.recall import fitted
from vault_memory.recall.candidates import Candidates
from vault_memory.recall.fitted import Features
from vault_memory.recall.items import COMPARED_CHARS, Item, listed_in, load_items
from vault_memory.recall.query import About
from vault_memory.text import traits
from vault_memory.text.languages import language_of
from vault_memory.text.mentions import PERSON, mentions
from vault_memory.text.updates import (
    is_of_another,
    is_unmistakable_update,
    may_have_ended,
    may_update,
    names_in,
)
from vault_memory.text.words import content_words, rough_stems

_CUES = LANGUAGE.statements
_STATEMENT_CHARS = 300  # a longer passage of someone's document is no statement of the kind that gets updated
_CHECKED_HITS = 3
_NEARLY_THE_BEST = 1.5  # in log odds
_RANKS_KNOWN = 8
_SHORTLIST = 24
_READ_CLOSELY = 10
_RETRACTIONS = 3
# The least log odds. Showing both statements costs a line, but a search's first hit should be the answer.
_TO_MOVE, _TO_SHOW, _TO_RANK_FIRST = -3.5, -2.3, 0.0
_BENEFIT_FOR_NEWS = 1.75
_DOUBT_FOR_NO_TIE, _ALIKE = 2.0, 0.35
_TIES = ("words", "old_words", "matter", "same_matter", "same_values", "same_people", "tells_change")


class Pairs(NamedTuple):
    """One of the best hits, and what may update it."""

    old: Item
    later: list[Item]
    features: Features


def promote_updates(found: Candidates, items: list[Item]) -> None:
    for old, later, features in list(pairs_to_judge(found, items)):
        odds, _ = fitted.judged("update", features, np.full(len(later), found.question.trust), found.is_abroad)
        odds += _BENEFIT_FOR_NEWS * _is_news_of_the_asker(found, features)
        odds -= _DOUBT_FOR_NO_TIE * _has_no_tie(features)
        likely = [
            later[at]
            for at in best(odds, 2)
            if odds[at] >= max(_least_odds(found, items, old, later[at]), odds.max() - _NEARLY_THE_BEST)
        ]
        first = next((item for item in items if item.from_assistant and item.score >= old.score), old)
        ahead_of = first if likely and first.at < likely[0].at else old
        for new in reversed(likely):
            listed = listed_in(items, new)
            is_sure = is_unmistakable_update(old.closest_piece, new.closest_piece)
            if listed.score <= ahead_of.score:
                listed.overtake(ahead_of, "may update an earlier hit", is_sure)
            listed.is_update, listed.is_the_latest = True, listed.is_the_latest or is_sure
            ahead_of = listed
    items.sort(key=lambda item: -item.score)


def _is_news_of_the_asker(found: Candidates, features: Features) -> Array:
    """The most alike statement on the matter of the best hit. A change told in passing has little else to show."""
    asks_of_self = found.scope.request.unasked and found.query.about == About.THE_ASKER and not found.query.is_task
    is_news: Array = (features["most_alike"] == 0) & (features["same_matter"] > 0)
    return is_news & bool(asks_of_self and found.question.trust and features["rank"] == 0)


def _has_no_tie(features: Features) -> Array:
    """Among few statements one is always the most alike, though it is about something else."""
    has_no_tie: Array = ~np.any([features[name] for name in _TIES], axis=0) & (features["like_old"] < _ALIKE)
    return has_no_tie


def _least_odds(found: Candidates, items: list[Item], old: Item, new: Item) -> float:
    if found.scope.request.unasked:
        return _TO_MOVE if any(item.position == new.position for item in items) else _TO_SHOW
    if _says_so(new) or may_update(old.closest_piece, new.closest_piece):
        return _TO_SHOW
    # A search for some words wants those words, unless it asks how things stand with the searcher.
    return _TO_RANK_FIRST if found.question.trust and found.query.about != About.THE_WORLD else np.inf


def _says_so(new: Item) -> bool:
    return bool(new.traits & (traits.TELLS_CHANGE | traits.MAY_CORRECT))


def pairs_to_judge(found: Candidates, items: list[Item]) -> Iterator[Pairs]:
    is_an_order = found.query.is_task and found.scope.request.unasked  # whose date is no time asked about
    if found.query.asks_past or (found.query.periods and not is_an_order) or found.surveyed:
        return
    statements = [item for item in items if _is_a_statement(item)][
        : _CHECKED_HITS if found.scope.request.unasked else 1
    ]
    for rank, old in enumerate(statements):
        if old.score < statements[0].score - _NEARLY_THE_BEST:
            return
        old.piece = _part_asked_about(old, found.query.text)
        later, likeness = _later_and_alike(found, old)
        if later:
            rows = [_by_words(found, old, new) for new in later]
            by_words = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
            ranks = {item.position: 1 / (1 + at / 2) for at, item in enumerate(items[:_RANKS_KNOWN])}
            placed = {"rank": rank / 2, "own_rank": np.array([ranks.get(new.position, 0) for new in later])}
            yield Pairs(old, later, {**placed, "task": found.query.is_task, **likeness, **by_words})


def _is_a_statement(item: Item) -> bool:
    is_short = item.passage.is_message or item.note.origin or len(item.passage.text) < _STATEMENT_CHARS
    return bool(is_short) and not item.from_assistant and not item.traits & (traits.ONLY_ASKS | traits.NOT_OWN)


def _part_asked_about(item: Item, question: str) -> int:
    """The piece with the question's words. A message may hold several facts, and news of the others is no update."""
    asked = _wording(question).stems
    shared = [len(asked & rough_stems(part)) for part in item.pieces]
    best_parts = [at for at, count in enumerate(shared) if count == max(shared)]
    return item.piece if not max(shared) or (item.piece and item.piece in best_parts) else best_parts[-1]


def _said_since(found: Candidates, old: Item) -> Array:
    """The positions of what the same person has stated or noted since, outside other projects."""
    catalog, passages = found.view.catalog, found.view.catalog.passages
    later: Array = found.seen & (passages["at"] >= old.passage.at)
    later &= (passages["user"] == passages["user"][old.position]) & (passages["role"] != catalog.code("assistant"))
    later &= passages["traits"] & (traits.NOT_OWN | traits.ONLY_ASKS | traits.BOILERPLATE) == 0
    if old.passage.speaker:
        later &= (passages["speaker"] == passages["speaker"][old.position]) | (passages["speaker"] == 0)
    if project := catalog.notes["project"][passages["note"][old.position]]:
        later &= np.isin(catalog.notes["project"], [0, project])[passages["note"]]
    later[old.position] = False
    return np.flatnonzero(later)


def _later_and_alike(found: Candidates, old: Item) -> tuple[list[Item], Features]:
    """The few later statements that are worth reading, and how like the old one and the question they are."""
    view, passages, keywords = found.view, found.view.catalog.passages, found.keywords
    vectors, asked, since = view.catalog.vectors, found.question.vector, _said_since(found, old)
    by_words = np.maximum(keywords.matter_scores, keywords.kind_scores)[since] + (keywords.found[since] > 0)
    by_words += (passages["traits"][since] & (traits.TELLS_CHANGE | traits.MAY_CORRECT) > 0) / 2
    by_words += passages["tiebreak"][since]
    pool = best(by_words, _SHORTLIST)
    said = None if asked is None else vectors.piece(view.sql, passages["text"][old.position], old.piece)
    like_old = like_asked = np.zeros(len(pool))
    closest = np.zeros(len(pool), np.intp)
    if asked is not None and said is not None and len(since):
        (is_near,) = vectors.nearest(asked + said / np.linalg.norm(said), (passages["text"][since], _SHORTLIST))
        near = np.flatnonzero(is_near)
        pool = np.union1d(pool, near[best(passages["at"][since[near]] + by_words[near], 2 * _SHORTLIST)])
        like_old, _, closest = vectors.similarities(view.sql, said, passages["text"][since[pool]])
        like_asked = vectors.similarities(view.sql, asked, passages["text"][since[pool]])[0]
    like_old, like_asked = like_old * found.question.scale, like_asked * found.question.scale
    strength = like_old + like_asked + by_words[pool] / 8
    corrects = np.flatnonzero(passages["traits"][since[pool]] & traits.MAY_CORRECT)
    chosen = np.union1d(best(strength, _READ_CLOSELY), corrects[best(strength[corrects], _RETRACTIONS)])
    later, kept = [], []
    for at, new in zip(chosen.tolist(), load_items(view, since[pool[chosen]]), strict=False):
        new.piece = int(closest[at])
        if _is_eligible(found, old, new):
            later.append(new)
            kept.append(at)
    positions, both = since[pool[kept]], (like_old + like_asked)[kept]
    return later, {
        "like_old": like_old[kept],
        "most_alike": both - both.max(initial=0),
        "stands_out": both - (like_old + like_asked).mean() if len(pool) else both,
        "about_asker": found.query.about == About.THE_ASKER,
        "old_answers": found.meaning[found.at == old.position].sum() * found.question.scale,
        "matter": keywords.matter_scores[positions],
        "words": keywords.share(keywords.found[positions], of_known=False),
        "said_since": np.log10(min(len(since) + 1, 1000)) / 2,
    }


def _is_eligible(found: Candidates, old: Item, new: Item) -> bool:
    before, after = old.closest_piece, new.closest_piece
    if not _is_later(new, old) or before in after or after in before or after not in new.passage.own_text:
        return False
    if not (new.note.origin or new.passage.is_message or _says_so(new)):
        return False  # which of someone's own notes was saved last means little
    terms = found.keywords.found
    if terms[old.position] & found.query.identifiers & ~terms[new.position] and not traits.tells_change(after):
        return False  # what holds for db-08 is no news of db-07
    return not is_of_another(after, f"{before} {found.query.text}")


def _is_later(new: Item, old: Item) -> bool:
    if new.note.is_date_guessed:
        return False
    if old.note.is_date_guessed:  # all that is known is that it was written before its file was last saved
        return new.at > old.note.modified
    if new.at != old.at:
        return new.at > old.at
    if new.note.row == old.note.row:
        return new.passage.is_message and new.passage.line > old.passage.line
    return bool(new.note.origin) and new.note.modified > old.note.modified  # both written within a second


class _Wording(NamedTuple):
    stems: frozenset[str]
    groups: set[associations.Group]
    asked_groups: set[associations.Group]
    values: set[int | str]  # the sorts of value that it gives
    people: set[str]
    cues: dict[str, float]


@lru_cache(maxsize=1024)
def _wording(text: str) -> _Wording:
    lower, language = text.lower(), language_of(text)
    person = language.statements.person
    values = {sort for sort, cue in enumerate(_CUES.values) if cue.search(lower)} | {one.kind for one in mentions(text)}
    people = {one.name for one in mentions(text) if one.kind == PERSON} | set(person.findall(lower))
    cues = {
        "tells_change": traits.tells_change(text),
        "retracts": bool(_CUES.retracts.search(text)),
        "adds": bool(_CUES.adds.search(text)),
        "about_self": bool(language.statements.about_self.search(lower)),
        "of_others": bool(language.statements.third_person.search(lower) or person.search(lower)),
        "requests": bool(language.keeping.asks_for.match(text) or traits.is_question(text)),
        "short": 1 / (1 + len(content_words(text)) / 4),
    }
    told, asked = set(associations.told_of(text)), set(associations.asked_for(text))
    return _Wording(rough_stems(text), told, asked, values, people, cues)


def _by_words(found: Candidates, old: Item, new: Item) -> dict[str, float]:
    before, after, question = old.closest_piece[:COMPARED_CHARS], new.closest_piece[:COMPARED_CHARS], found.query.text
    first, second = _wording(before), _wording(after)
    answer, values = first.stems - _wording(question).stems, len(first.values & second.values)
    return {
        **{name: second.cues[name] for name in ("tells_change", "adds", "requests", "short")},
        "old_words": len(first.stems & second.stems) / max(len(first.stems), 1),
        "names_old_answer": not answer.isdisjoint(second.stems & names_in(before)),
        "has_old_answer": len(answer & second.stems) / max(len(answer), 1),
        "change_in_group": second.cues["tells_change"] and not first.groups.isdisjoint(second.groups),
        "same_matter": not (first.groups & second.groups).isdisjoint(_wording(question).asked_groups),
        "same_values": min(values, 3) / 2,
        "lacks_values": len(first.values - second.values) / max(len(first.values), 1),
        "retracts_value": second.cues["retracts"] and values > 0,
        "new_people": bool(second.people - first.people - _wording(question).people),
        "same_people": bool(second.people & (first.people | _wording(question).people)),
        "old_of_others": first.cues["of_others"],
        "own_for_others": first.cues["of_others"] and second.cues["about_self"] and not second.cues["of_others"],
        "lasts": may_have_ended(old.at, after, new.at),
        "old_is_a_change": first.cues["tells_change"],
        "same_note": old.note.row == new.note.row,
    }
