"""Whether a message puts right the one before it. It seldom repeats the subject: "sorry, Wednesday"."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.text.lexicon import singular
from vault_memory.text.sameness import sentences_saying, wording
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import CORRECTION_CHARS, is_question
from vault_memory.text.updates import names_in, same_subject
from vault_memory.text.words import content_words, rough_stems

_CUES = LANGUAGE.statements
_BARE_VALUE_WORDS = 2
_SHORT_CLAUSE_WORDS = 4


def takes_back(statement: str, old: str, reply: str, new: str) -> bool:
    """Whether `new` proves wrong a statement that was taken from `old`, which is enough to retire it."""
    if not corrects(old, new):
        return False
    if rough_stems(" ".join(_CUES.denied.findall(new))) & rough_stems(statement):
        return True
    if _CUES.contradicts.search(new) and _gives_another_value(old, reply):  # it may be the reply that is wrong
        return False
    rest = _CUES.may_correct.sub("", _CUES.retracts.sub("", new.replace("’", "'")))
    parts = sentences(old)
    if meant := [part for part in parts if _gives_another_value(part, rest)]:
        return len(meant) == 1 and meant == sentences_saying(old, statement)
    is_bare = len(re.findall(r"\w+", rest)) <= 1  # nothing, or the right word
    return len(parts) == 1 and is_bare and bool(_CUES.retracts.search(new))


def corrects(old: str, new: str) -> bool:
    """Whether it says so, or opens with a "sorry" or the like and gives another value. Enough to show it first."""
    if _only_repeats(old, new) or not _may_follow(old, new):
        return False
    if _CUES.retracts.search(new.replace("’", "'")):
        return True
    if not _CUES.may_correct.search(new) or _CUES.adds.search(new):
        return False
    denied = rough_stems(" ".join(_CUES.denied.findall(new)))
    if denied:
        return bool(denied & rough_stems(old))
    clauses = [part.strip() for part in _CUES.clause_break.split(_CUES.may_correct.sub("", new)) if content_words(part)]
    if not clauses or not _is_on_same_thing(old, clauses[0]):
        return False
    clause = clauses[0]
    said = [word for word in content_words(clause) if word not in content_words(old)]
    is_set_off = bool(re.search(r"[,:.!-]", new.replace(clause, ""))) or new.startswith(clause) or " " not in clause
    is_bare = len(clause.split()) <= _BARE_VALUE_WORDS and is_set_off and not _CUES.about_self.search(clause.lower())
    return bool(said) and (is_bare or (len(said) <= _SHORT_CLAUSE_WORDS and _gives_another_value(old, clause)))


def _may_follow(old: str, new: str) -> bool:
    is_statement = bool(old) and not is_question(old) and not is_question(new)
    return is_statement and len(new) <= CORRECTION_CHARS and same_subject(old, new, "")


def _is_on_same_thing(old: str, clause: str) -> bool:
    """False for "oh, the electrician's at 4" after "the plumber comes at 2"."""
    subject = _CUES.names_subject.match(clause)
    return not subject or bool(rough_stems(subject[0]) & rough_stems(old))


def _only_repeats(old: str, new: str) -> bool:
    """As "*workouts" does."""
    before, after = (set(map(singular, content_words(text))) for text in (old, new))
    return bool(after) and after <= before and not _CUES.denied.search(new)


def _gives_another_value(old: str, words: str) -> bool:
    """Whether they hold a number, date or name where `old` has a different one of that kind."""
    pairs = zip(_values(old), _values(f"so {words}"), strict=True)  # a capital at the start would count for nothing
    return any(before and after - before for before, after in pairs)


def _values(text: str) -> tuple[set[str], set[str], set[str]]:
    dates = set(LANGUAGE.grammar.calendar_names.intersection(content_words(text)))
    numbers = set(re.findall(r"\d+", wording(text).text))
    return numbers, dates, names_in(text) - rough_stems(" ".join(dates))
