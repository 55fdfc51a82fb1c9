"""Whether a message puts right the one before it. It seldom repeats the subject: "sorry, Wednesday"."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.text.sameness import wording
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import CORRECTION_CHARS, is_question
from vault_memory.text.updates import names_in, same_subject
from vault_memory.text.words import content_words, rough_stems

_CUES = LANGUAGE.statements
_BARE_VALUE_WORDS = 2
_SHORT_CLAUSE_WORDS = 4


def takes_back(statement: str, old: str, new: str) -> bool:
    """Whether `new` proves wrong a statement that was taken from `old`, which is enough to retire it."""
    if not corrects(old, new):
        return False
    if rough_stems(" ".join(_CUES.denied.findall(new))) & rough_stems(statement):
        return True
    if len(sentences(old)) > 1:  # nothing says which of them is meant
        return False
    rest = _CUES.may_correct.sub("", _CUES.retracts.sub("", new.replace("’", "'")))
    if _kinds_of_value(statement) & _kinds_of_value(f"so {rest}") and not rough_stems(rest) <= rough_stems(statement):
        return True
    return bool(_CUES.retracts.search(new)) and len(content_words(rest)) <= 1  # nothing, or the right word


def corrects(old: str, new: str) -> bool:
    """Whether it says so, or opens with a "sorry" or the like and gives another value. Enough to show it first."""
    if _may_follow(old, new) and _CUES.retracts.search(new.replace("’", "'")):
        return True
    if not _may_follow(old, new) or not _CUES.may_correct.search(new) or _CUES.adds.search(new):
        return False
    denied = rough_stems(" ".join(_CUES.denied.findall(new)))
    if denied & rough_stems(old):
        return True
    clause = _CUES.clause_break.split(_CUES.may_correct.sub("", new))[0]
    said = [word for word in content_words(clause) if word not in content_words(old)]
    if not said or denied or not _is_on_same_thing(old, clause):
        return False
    is_set_off = bool(re.search(r"[,:.!-]", new[: new.find(clause)])) or new.startswith(clause)
    is_bare = len(clause.split()) <= _BARE_VALUE_WORDS and is_set_off and not _CUES.about_self.search(clause.lower())
    return is_bare or (
        len(said) <= _SHORT_CLAUSE_WORDS and bool(_kinds_of_value(old) & _kinds_of_value(f"so {clause}"))
    )


def _may_follow(old: str, new: str) -> bool:
    is_statement = bool(old) and not is_question(old) and not is_question(new)
    return is_statement and len(new) <= CORRECTION_CHARS and same_subject(old, new, "")


def _is_on_same_thing(old: str, clause: str) -> bool:
    """False for "oh, the electrician's at 4" after "the plumber comes at 2"."""
    subject = _CUES.names_subject.match(clause)
    return not subject or bool(rough_stems(subject[0]) & rough_stems(old))


def _kinds_of_value(text: str) -> set[str]:
    dates = LANGUAGE.grammar.calendar_names.intersection(content_words(text))
    number = re.search(r"\d", " ".join(wording(text).words))
    found = {"number": number, "date": dates, "name": names_in(text) - rough_stems(" ".join(dates))}
    return {kind for kind, present in found.items() if present}
