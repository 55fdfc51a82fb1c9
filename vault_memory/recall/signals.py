"""The reasons for a passage to rank high. Each gives a number for every candidate; the score is their weighted sum."""

from collections.abc import Callable

import numpy as np

from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.index.arrays import Array, best
from vault_memory.recall.candidates import Candidates
from vault_memory.text import traits
from vault_memory.text.times import DAY

Signal = Callable[[Candidates], Array]
SIGNALS: dict[str, Signal] = {}
WEIGHTS: dict[str, tuple[float, float, float]] = {}
_OPENING_PASSAGES = 6
_ALONE = 0.7  # about what a good message's neighbours have of its likeness
_THREAD_FROM, _SHARPNESS = 24, 6
_FULL_LENGTH = 60  # words
# How soon the date signal fades before and after the period asked about.
_FADE_BEFORE, _FADE_AFTER = 2 * DAY, 10 * DAY


def _weighted(with_model: float, without: float, for_lists: float) -> Callable[[Signal], Signal]:
    """Lists a signal, with its weights as tools/bench/fit.py prints them.

    `for_lists` is added to the first for a question with many answers, whose evidence is spread over conversations.
    """

    def listed(signal: Signal) -> Signal:
        SIGNALS[signal.__name__], WEIGHTS[signal.__name__] = signal, (with_model, without, for_lists)
        return signal

    return listed


@_weighted(1.00, 1.59, -0.22)
def keywords(found: Candidates) -> Array:
    """Its BM25 score, as a share of the best."""
    return found.keyword


@_weighted(2.18, 1.92, 0.38)
def kind(found: Candidates) -> Array:
    """It names a member of a kind that the question names, as a clarinet is an instrument."""
    return found.keywords.share(found.keywords.of_kind[found.at], of_known=False)


@_weighted(0.66, 2.30, 1.18)
def associations(found: Candidates) -> Array:
    """It has rare words that the question's call for."""
    strongest: Array = np.maximum(found.keywords.kind_scores[found.at], found.keywords.matter_scores[found.at])
    return strongest


@_weighted(3.00, 3.00, 0.00)
def identifier(found: Candidates) -> Array:
    """It has the very identifier or path that was asked about, which a model cannot tell from its look-alikes."""
    return found.keywords.share(found.terms, among=found.query.identifiers)


@_weighted(2.66, 0.00, -0.29)
def meaning(found: Candidates) -> Array:
    """Its closest sentence."""
    return found.meaning


@_weighted(16.00, 0.00, 0.00)
def translated(found: Candidates) -> Array:
    """The same, once more, where only one of it and the question is in English, so that no word can speak for it."""
    is_apart = found.has(traits.FOREIGN) != found.query.language.is_foreign
    return np.where(is_apart & (found.question.model != DEFAULT_MODEL), (found.meaning + found.gist) / 2, 0)


@_weighted(1.28, 0.00, 0.03)
def gist(found: Candidates) -> Array:
    """Its meaning as a whole."""
    return found.gist


@_weighted(1.12, 1.42, 0.30)
def answers(found: Candidates) -> Array:
    """It replies to a question that matches."""
    asked = found.view.catalog.passages["traits"][found.neighbours(-1)] & traits.ENDS_ASKING > 0
    return np.where(asked, found.lent_by(-1), 0)


@_weighted(0.62, 0.80, 0.01)
def continues(found: Candidates) -> Array:
    """The speaker's previous turn matches."""
    return found.lent_by(-2)


@_weighted(2.78, 0.00, 0.07)
def nearby_meaning(found: Candidates) -> Array:
    """The meaning of the messages around it. A note's passage stands alone, so it has its own."""
    around = np.mean([found.lent_by(steps, found.gist) for steps in (-2, -1, 1)], axis=0)
    return np.where(found.has_role(""), _ALONE * found.gist, around)


@_weighted(1.48, 0.00, 0.10)
def new_turn(found: Candidates) -> Array:
    """It turns from what the message before it was about."""
    own, before = found.directions
    return np.where(found.has_role(""), 0, -np.vecdot(own, before))


@_weighted(0.42, 0.00, -0.72)
def thread(found: Candidates) -> Array:
    """It is like the other good matches in its note."""
    own, weights = found.directions[0], np.exp(_SHARPNESS * found.match)
    weights /= max(weights.sum(), 1)
    strong = best(weights, _THREAD_FROM)
    pulls = own[strong] * weights[strong, None].astype(own.dtype)
    by_note = np.zeros((found.own_note.max(initial=0) + 1, own.shape[1]), own.dtype)
    for note, pull in zip(found.own_note[strong], pulls, strict=True):
        by_note[note] += pull
    likeness: Array = np.vecdot(own, by_note[found.own_note])
    likeness[strong] -= np.vecdot(own[strong], pulls)  # not with itself
    return likeness


@_weighted(1.17, 1.36, -0.45)
def nearby_words(found: Candidates) -> Array:
    """How many of the question's words are in it or within two passages of it."""
    terms = found.terms
    for steps in (-2, -1, 1, 2):
        neighbours = found.neighbours(steps)
        terms = terms | np.where(neighbours >= 0, found.keywords.found[neighbours], 0)
    return found.keywords.share(terms)


@_weighted(0.44, 0.59, 0.63)
def first_mention(found: Candidates) -> Array:
    """How much better it matches than anything earlier in its note: news is told once, then discussed."""
    order = np.lexsort((found.at, found.column("note")))
    floors = found.column("note")[order] * 2.0  # lifts each note clear of the one before, so one pass serves all
    match = found.match[order]
    earlier = np.append(0, np.maximum.accumulate(match + floors)[:-1]) - floors
    gain = np.zeros(len(order))
    gain[order] = np.maximum(match - np.maximum(earlier, 0), 0)
    return gain


@_weighted(0.50, 0.80, 0.26)
def early(found: Candidates) -> Array:
    """It is among the first of its note: people open with their news, and notes with their point."""
    previous, at, steps = found.view.catalog.passages["previous"], found.at, np.zeros(len(found.at))
    for _ in range(_OPENING_PASSAGES):
        at = np.where(at >= 0, previous[at], -1)
        steps[at >= 0] += 1
    return 1 - steps / _OPENING_PASSAGES


@_weighted(0.21, 0.00, 1.08)
def stands_out(found: Candidates) -> Array:
    """Few other messages of its conversation match. In a note, many matches only show that it is on the subject."""
    notes = found.own_note
    crowd = np.where(found.has_role(""), found.match**2, np.bincount(notes, found.match**2)[notes])
    return -np.log1p(crowd)


@_weighted(1.19, 2.25, 0.28)
def note_keywords(found: Candidates) -> Array:
    """Its whole note's BM25 score, as a share of the best."""
    scores = found.keywords.note_scores
    relative: Array = scores[found.column("note")] / max(scores.max(initial=0), 1e-9)
    return relative


@_weighted(5.20, 0.00, -0.45)
def note_meaning(found: Candidates) -> Array:
    """The closest sentence anywhere in its note."""
    closest = np.zeros(len(found.at))
    np.maximum.at(closest, found.own_note, found.meaning)
    of_note: Array = closest[found.own_note]
    return of_note


@_weighted(3.50, 3.50, 0.00)
def title(found: Candidates) -> Array:
    """The question's words in its note's name, aliases or tags."""
    return found.keywords.share(found.title_terms)


@_weighted(2.00, 2.00, 0.00)
def links(found: Candidates) -> Array:
    """Its note links to, or is linked from, one of the best matches."""
    if not found.linked:
        return np.zeros(len(found.at))
    return np.array([found.linked.get(note, 0.0) for note in found.column("note").tolist()])


@_weighted(1.00, 1.00, 0.00)
def entity(found: Candidates) -> Array:
    """It is linked to the note of someone whom the question, or one of the best matches, is about."""
    return found.of(found.about)


@_weighted(8.00, 8.00, 0.00)
def surveyed(found: Candidates) -> Array:
    """It is part of the profile, agenda or conversation that was asked for."""
    return found.of({at: 1 - rank / (2 * len(found.surveyed)) for rank, at in enumerate(found.surveyed)})


@_weighted(1.00, 1.00, 0.00)
def project(found: Candidates) -> Array:
    """It is from the asker's project, and not from another."""
    return found.project


@_weighted(2.02, 2.19, 0.73)
def speaker(found: Candidates) -> Array:
    """It is by, or about, the person whom the question names."""
    named: Array = found.by_named_speaker | ((found.terms | found.title_terms) & found.query.names > 0)
    return named


@_weighted(1.41, 2.20, 1.19)
def role(found: Candidates) -> Array:
    """The assistant says a lot about everything, so its words count for less unless they are what is asked for.

    So does a message with none of its speaker's own words.
    """
    unnamed = found.has_role("assistant") & (found.column("speaker") == 0)
    not_own = np.where(found.has(traits.NOT_OWN), -1.0, 0)
    return np.where(unnamed, 1.0 if found.query.asks_assistant else -1.0, not_own)


@_weighted(3.34, 3.06, -0.36)
def date(found: Candidates) -> Array:
    """It is from the time asked about, or soon after: people tell of things once they have happened."""
    at, closeness = found.column("at"), np.zeros(len(found.at))
    for start, end in found.query.periods:
        days_off = np.maximum(start - at, 0) / _FADE_BEFORE + np.maximum(at - end, 0) / _FADE_AFTER
        closeness = np.maximum(closeness, np.exp(-days_off))
    return closeness


@_weighted(1.39, 1.45, 0.06)
def tells_when(found: Candidates) -> Array:
    """It mentions a time, and the question asks for one or gives one."""
    return np.where(found.has(traits.TELLS_TIME), 1.0 if found.query.asks_when else date(found), 0)


@_weighted(0.72, 0.30, -0.27)
def substance(found: Candidates) -> Array:
    """A longer message has more to say, up to a point. A note is there because it has something to say."""
    fullness = np.log(np.minimum(found.column("length"), _FULL_LENGTH)) / np.log(_FULL_LENGTH)
    return np.where(found.has_role(""), 1.0, fullness)


@_weighted(0.03, 0.18, 0.66)
def particulars(found: Candidates) -> Array:
    """It has a name or a title in it."""
    return found.has(traits.HAS_NAME) | found.has_role("")


@_weighted(6.00, 6.00, 0.00)
def filled_in(found: Candidates) -> Array:
    """It is more than what a template left there."""
    return np.where(found.has(traits.BOILERPLATE), -1.0, 0)


@_weighted(0.24, 0.31, 0.07)
def tells(found: Candidates) -> Array:
    """A statement about oneself, rather than a question."""
    about_self = found.has(traits.ABOUT_SELF) | found.has_role("")
    telling: Array = about_self.astype(float) - found.has(traits.ENDS_ASKING) - found.has(traits.ONLY_ASKS)
    return telling
