"""Telling a correction from news: a message that puts right the one before it, or an edit that mends a typo."""

import re
from difflib import SequenceMatcher

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.lexicon import singular
from vault_memory.text.sameness import sentences_saying, wording
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import CORRECTION_CHARS, is_question, negations
from vault_memory.text.updates import names_in, same_subject
from vault_memory.text.words import content_words, rough_stems

_CUES = LANGUAGE.statements
_BARE_VALUE_WORDS = 2
_SHORT_CLAUSE_WORDS = 4
_ALIKE = 0.8
_SHORTEST_MISSPELT = 4
_LONGEST_TEXT = 5000
_NAME_CHARS = 55  # a file name that is this long may have been cut short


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


def _values(text: str) -> tuple[set[str], set[str], frozenset[str]]:
    dates = set(LANGUAGE.grammar.calendar_names.intersection(content_words(text)))
    numbers = set(re.findall(r"\d+", wording(text).text))
    return numbers, dates, names_in(text) - rough_stems(" ".join(dates))


def only_respells(before: str, after: str, is_cut_short: bool = False) -> bool:
    """Whether each word that came or went has a near spelling on the other side.

    With `is_cut_short`, `before` is a file's name: it may lack the end of the text, or have a number added.
    """
    if len(after) > _LONGEST_TEXT or len(before) > _LONGEST_TEXT:
        return before == after
    if is_cut_short:
        after = LANGUAGE.keeping.request_to_remember.sub("", LANGUAGE.keeping.lead_in.sub("", after))
        before = re.sub(r"^.{1,40}? - ", "", before) if " - " not in after else before
    old, new = _words(before), _words(after)
    if is_cut_short and old and old[-1] not in new and re.fullmatch(r"\d|[a-z2-7]{4}", old[-1]) and len(old) > len(new):
        old.pop()
    if is_cut_short and len(before) >= _NAME_CHARS and old != new[: len(old)]:
        new = new[: len(old)]
    if negations(before) != negations(after):
        return False
    changes = [
        change for change in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if change[0] != "equal"
    ]
    return all(_is_typo(old[a:b], new[c:d]) for _, a, b, c, d in changes)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text).replace("'", ""))


def _is_typo(old: list[str], new: list[str]) -> bool:
    if set(old + new) <= LANGUAGE.grammar.optional or "".join(old) == "".join(new):
        return True
    return len(old) == len(new) and all(map(_is_misspelt, old, new))


def _is_misspelt(old: str, new: str) -> bool:
    if not (old + new).isalpha() or {old, new} <= LANGUAGE.grammar.calendar_names:
        return False
    if sorted(old) == sorted(new):
        return True
    return min(len(old), len(new)) >= _SHORTEST_MISSPELT and SequenceMatcher(None, old, new).ratio() >= _ALIKE
