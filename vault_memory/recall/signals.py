"""The reasons for a passage to rank high. Each gives a number for every candidate; the score is their weighted sum."""

from collections.abc import Callable

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.recall.candidates import Candidates
from vault_memory.text import traits
from vault_memory.text.times import DAY


def keywords(found: Candidates) -> Array:
    return found.keyword


def identifier(found: Candidates) -> Array:
    """It has the very identifier or path that was asked about, which a model cannot tell from its look-alikes."""
    return found.keywords.share(found.terms, among=found.query.identifiers)


def meaning(found: Candidates) -> Array:
    """Its closest sentence."""
    return found.meaning


def gist(found: Candidates) -> Array:
    """Its meaning as a whole."""
    return found.gist


def answers(found: Candidates) -> Array:
    """It replies to a question that matches."""
    asked = found.view.catalog.passages["traits"][found.neighbours(-1)] & traits.ENDS_ASKING > 0
    lent: Array = found.lent_by(-1) * asked
    return lent


def continues(found: Candidates) -> Array:
    """The speaker's previous turn matches."""
    return found.lent_by(-2)


def nearby_words(found: Candidates) -> Array:
    """How many of the question's words are in it or within two passages of it."""
    terms = found.terms
    for steps in (-2, -1, 1, 2):
        neighbours = found.neighbours(steps)
        terms = terms | found.keywords.found[neighbours] * (neighbours >= 0)
    return found.keywords.share(terms)


def first_mention(found: Candidates) -> Array:
    """How much better it matches than anything earlier in its note: news is told once, then discussed."""
    order = np.lexsort((found.at, found.column("note")))
    floors = found.column("note")[order] * 2.0  # lifts each note clear of the one before, so one pass serves all
    match = found.match[order]
    earlier = np.append(0, np.maximum.accumulate(match + floors)[:-1]) - floors
    gain = np.zeros(len(order))
    gain[order] = np.maximum(match - np.maximum(earlier, 0), 0)
    return gain


def early(found: Candidates) -> Array:
    """It is among the first of its note: people open with their news, and notes with their point."""
    previous, at, steps = found.view.catalog.passages["previous"], found.at, np.zeros(len(found.at))
    for _ in range(6):
        at = np.where(at >= 0, previous[at], -1)
        steps += at >= 0
    return 1 - steps / 6


def stands_out(found: Candidates) -> Array:
    """Few other messages of its conversation match. In a note, many matches only show that it is on the subject."""
    notes = found.own_note
    crowd = np.where(found.has_role(""), found.match**2, np.bincount(notes, found.match**2)[notes])
    return -np.log1p(crowd)


def note_keywords(found: Candidates) -> Array:
    scores = found.keywords.note_scores
    relative: Array = scores[found.column("note")] / max(scores.max(initial=0), 1e-9)
    return relative


def note_meaning(found: Candidates) -> Array:
    """The closest sentence anywhere in its note."""
    closest = np.zeros(len(found.at))
    np.maximum.at(closest, found.own_note, found.meaning)
    of_note: Array = closest[found.own_note]
    return of_note


def title(found: Candidates) -> Array:
    """The question's words in its note's name, aliases or tags."""
    return found.keywords.share(found.title_terms)


def links(found: Candidates) -> Array:
    """Its note links to, or is linked from, one of the best matches."""
    if not found.linked:
        return np.zeros(len(found.at))
    return np.array([found.linked.get(note, 0.0) for note in found.column("note").tolist()])


def speaker(found: Candidates) -> Array:
    """It is by, or about, the person whom the question names."""
    named: Array = found.by_named_speaker | ((found.terms | found.title_terms) & found.query.names > 0)
    return named


def role(found: Candidates) -> Array:
    """The assistant says a lot about everything, so its words count for less unless they are what is asked for."""
    unnamed: Array = found.has_role("assistant") & (found.column("speaker") == 0)
    return unnamed * (1.0 if found.query.asks_assistant else -1.0)


def date(found: Candidates) -> Array:
    """It is from the time asked about, or soon after: people tell of things once they have happened."""
    at, closeness = found.column("at"), np.zeros(len(found.at))
    for start, end in found.query.periods:
        days_off = np.maximum(start - at, 0) / (2 * DAY) + np.maximum(at - end, 0) / (10 * DAY)
        closeness = np.maximum(closeness, np.exp(-days_off))
    return closeness


def tells_when(found: Candidates) -> Array:
    """It mentions a time, and the question asks for one or gives one."""
    return found.has(traits.TELLS_TIME) * np.maximum(date(found), found.query.asks_when)


def substance(found: Candidates) -> Array:
    """A longer message has more to say, up to a point. A note is there because it has something to say."""
    fullness = np.log(np.minimum(found.column("length"), 60)) / np.log(60)
    return np.where(found.has_role(""), 1.0, fullness)


def tells(found: Candidates) -> Array:
    """A statement about oneself, rather than a question."""
    about_self = found.has(traits.ABOUT_SELF) | found.has_role("")
    telling: Array = about_self * 1.0 - found.has(traits.ENDS_ASKING) - found.has(traits.ONLY_ASKS)
    return telling


SIGNALS: dict[str, Callable[[Candidates], Array]] = {
    signal.__name__: signal
    for signal in (
        keywords, identifier, meaning, gist, answers, continues, nearby_words, first_mention, early, stands_out,
        note_keywords, note_meaning, title, links, speaker, role, date, tells_when, substance, tells,
    )
}  # fmt: skip
