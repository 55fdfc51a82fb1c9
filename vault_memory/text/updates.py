"""Whether one statement may update another, by their words. Recall and sleep both go by this."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from vault_memory.language import LANGUAGE
from vault_memory.text.languages import language_of
from vault_memory.text.lexicon import singular
from vault_memory.text.mentions import tie_of
from vault_memory.text.periods import find_periods
from vault_memory.text.sameness import says_the_same, wording
from vault_memory.text.times import DAY, from_epoch
from vault_memory.text.traits import is_question, negations, tells_change
from vault_memory.text.words import content_words, rough_stems

_CUES = LANGUAGE.statements
_TOLD_LATE = 62 * DAY  # "I moved last month" still updates what was noted this morning


def is_unmistakable_update(old: str, new: str) -> bool:
    """Whether `new` says, in so many words, that `old` has ended."""
    if language_of(old).is_foreign or language_of(new).is_foreign:
        return False
    old, new = old.replace("’", "'"), new.replace("’", "'")
    switched = _first(form.fullmatch(new) for form in _CUES.switched)
    used = _first(form.fullmatch(old) for form in _CUES.uses)
    if switched and used:
        return all(switched[part].lower() == used[part].lower() for part in ("who", "old"))
    clause = _CUES.clause_break.split(new)[0]
    if not _CUES.ended.search(clause) or _CUES.partly_ended.search(clause):
        return False
    return says_the_same(old, _CUES.ended.sub(" ", clause))


def may_update(old: str, new: str) -> bool:
    """Whether `new` gives the same thing another value, or tells of a change to the same subject."""
    before, after = (_first(form.match(text) for form in _CUES.property_of) for text in (old, new))
    if before and after and before["subject"].lower() == after["subject"].lower():
        return rough_stems(old) != rough_stems(new)
    return tells_change(new) and same_subject(old, new, old.lower())


@lru_cache(maxsize=4096)  # recall asks about one later statement for each of several hits
def _latest_time_named(text: str, said_at: float) -> float:
    periods, _ = find_periods(text, from_epoch(said_at))
    return max((period.end for period in periods), default=math.inf)


def may_have_ended(old_at: float, new: str, new_at: float) -> bool:
    """False if the change that `new` tells of is not lasting, or came well before the older statement was made."""
    cues = language_of(new).statements
    if cues.no_lasting_change.search(new) or cues.long_ago.search(new):
        return False
    if _latest_time_named(new, new_at) >= old_at - _TOLD_LATE:
        return True
    if language_of(new).is_foreign:
        return not re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", new)
    said = wording(new)
    # With no year, "pushed to 15 August" may well be the next one.
    lacks_year = said.has(LANGUAGE.grammar.calendar_names) and not re.search(r"\b(?:19|20)\d\d\b", new)
    return lacks_year or said.tense != "past"


def returns_to(old: str, later: str) -> bool:
    """Whether a later sentence, which has the telling words of an old statement, makes it hold again."""
    stems, found = rough_stems(old), rough_stems(later)
    if is_question(later) or not same_subject(old, later, old.lower()) or _CUES.ended.search(later):
        return False
    if stems <= found:
        return negations(old) == negations(later) and wording(later).tense == wording(old).tense
    return any(stems & rough_stems(goal) for goal in _CUES.goes_to.findall(later))


def same_subject(old: str, new: str, question: str) -> bool:
    """False if `new` is about someone other than the person whom `old` and the question are about."""
    if _CUES.opens_with_pronoun.search(new):
        return True
    in_old, in_question, in_new = (
        set(language_of(text).statements.person.findall(text.lower())) for text in (old, question, new)
    )
    if (in_old & in_question) - in_new:
        return False
    opening = _CUES.owner_of_person.search(new.lower())
    person = opening and _CUES.person.match(new.lower(), opening.end())
    if person and person[0] not in (old + question).lower():
        return False
    asked_about = {stem for stem in names_in(question) if len(stem) > 2} & rough_stems(old)
    return asked_about <= rough_stems(new)


def is_of_another(new: str, subject: str) -> bool:
    """Whether `new` opens with a relative, friend or team of which `subject` does not speak."""
    opening = _CUES.other_subject.match(new)
    if not opening or _CUES.reaches_me.search(new, opening.end()):
        return False
    return tie_of(opening["who"].removesuffix("s")) not in {tie_of(singular(word)) for word in content_words(subject)}


def names_in(text: str, openings_too: bool = False) -> frozenset[str]:
    """The stems of its capitalised words. A capital that opens a sentence marks no name by itself."""
    return rough_stems(" ".join(re.findall(r"\b[A-Z]\w+" if openings_too else r"(?<=\w )[A-Z]\w+", text)))


def _first(matches: Iterable[re.Match[str] | None]) -> re.Match[str] | None:
    return next(filter(None, matches), None)
