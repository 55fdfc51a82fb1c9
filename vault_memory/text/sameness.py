"""Whether two statements say the same, by their words. Similar vectors cannot tell "sister" from "brother".

Merging, erasing and hiding repeats all rest on this, so in doubt the answer is no.
"""

import operator
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.languages import may_be_foreign
from vault_memory.text.lexicon import singular
from vault_memory.text.sentences import sentences
from vault_memory.text.traits import is_question, negations
from vault_memory.text.words import punctuated, rough_stems

_GRAMMAR = LANGUAGE.grammar
_CONTRACTION = re.compile(rf"(?:{'|'.join(_GRAMMAR.contractions)})\b", re.IGNORECASE)
_DASH = re.compile(r"(?<=[a-z]{2}) [-–—] (?=[A-Za-z]{2})")  # between words, so no minus sign
_WEEKLY = {day + ending for day in LANGUAGE.calendar.weekdays for ending in LANGUAGE.words.plural_ending}
_REWORDED_CHARS = 200
_NEARLY_AS_MANY = 2 / 3


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    content: tuple[str, ...]  # the words that cannot be dropped, without their inflections
    names: tuple[str, ...]
    exact: tuple[str, ...]  # numbers, identifiers and symbols, as written
    negations: int
    recurs: bool
    tense: str
    asks: bool

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def verbs(self) -> set[str]:
        """Which of be, have and do it has."""
        return {_GRAMMAR.auxiliaries[word] for word in self.words if word in _GRAMMAR.auxiliaries}

    @property
    def persons(self) -> set[str]:
        return {_GRAMMAR.first_person[word] for word in self.words if word in _GRAMMAR.first_person}

    @property
    def full_words(self) -> set[str]:
        """Those that are not light, with their inflections."""
        return set(self.words) - _GRAMMAR.light

    def has(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


def says_the_same(first: str, second: str) -> bool:
    """True only if they differ in no more than light words, inflections and an order that changes nothing."""
    if first.split() == second.split():
        return True
    if may_be_foreign(first) or may_be_foreign(second):  # any ending or accent may matter
        return _bare(first) == _bare(second)
    a, b = wording(first), wording(second)
    if (a.words, a.asks, a.recurs) == (b.words, b.asks, b.recurs):
        return True
    if not a.content or sorted(a.content) != sorted(b.content) or not facts_agree(first, second):
        return False
    if _skeleton(a) == _skeleton(b):  # nothing was turned round, so nothing explains another word or ending
        return _needed_words(a) == _needed_words(b)
    ours, theirs = (_GRAMMAR.prepositions.intersection(said.words) for said in (a, b))
    return not (ours - theirs and theirs - ours) and not _lacks_the_speaker(a, b) and not _lacks_the_speaker(b, a)


def _bare(text: str) -> tuple[list[str], bool]:
    return _tokens(unicodedata.normalize("NFC", text).lower()), is_question(text)


def facts_agree(first: str, second: str) -> bool:
    """Whether their names, numbers, dates, negation, tense and roles are the same, whatever their other words."""
    a, b = wording(first), wording(second)
    if (a.exact, a.negations, a.asks, a.recurs) != (b.exact, b.negations, b.asks, b.recurs):
        return False
    if a.persons and b.persons and a.persons != b.persons:
        return False
    if any(differs(a, b) or differs(b, a) for differs in _DIFFERENCES):
        return False
    return a.tense == b.tense or a.has(_GRAMMAR.timeless) or b.has(_GRAMMAR.timeless)


def swaps_one_word(first: str, second: str) -> bool:
    """Whether one word is all that differs, as in "speaks Greek" and "reads Greek". A model often misses that."""
    as_written, reworded = (_tokens(fold(first)), _tokens(fold(second))), (wording(first).words, wording(second).words)
    return any(len(a) == len(b) and sum(map(operator.ne, a, b)) == 1 for a, b in (as_written, reworded))


def sentences_saying(text: str, statement: str, hint: str = "") -> list[str]:
    """The sentences from which a statement was taken: those that say the same, else the fewest that hold its words."""
    parts = sentences(text)
    if same := [part for part in parts if says_the_same(part, statement)]:
        return same
    wanted, found = rough_stems(f"{hint} {statement}"), []
    stems = {part: rough_stems(part) for part in parts}
    shared = {part: len(own & wanted) for part, own in stems.items()}
    most = max(shared.values(), default=0)
    for part in sorted(stems, key=lambda part: (-shared[part], len(stems[part]))):
        if shared[part] > _NEARLY_AS_MANY * most and stems[part] & wanted:
            found.append(part)
            wanted -= stems[part]
    return found


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    written = _tokens(_reworded(text))
    words = tuple(_GRAMMAR.synonyms.get(fold(word), fold(word)) if _is_plain(word) else word for word in written)
    recurs = not (_GRAMMAR.recurring | _WEEKLY).isdisjoint(words)
    words = tuple(singular(word) if word in _WEEKLY else word for word in words)
    capitalised = [at > 0 and word[0].isupper() for at, word in enumerate(written)]
    names = tuple(
        _without_possessive(word)
        for word, has_capital in zip(words, capitalised, strict=True)
        if _is_plain(word) and ((has_capital and word not in LANGUAGE.words.stop) or word in _GRAMMAR.calendar_names)
    )
    return Wording(
        words=words,
        content=tuple(_stem(word) for word in words if word not in _GRAMMAR.light or word in names),
        names=names,
        exact=tuple(word for word in words if not _is_plain(word)),
        negations=negations(" ".join(words)),
        recurs=recurs,
        tense=_tense(words),
        asks=is_question(text),
    )


def _reworded(text: str) -> str:
    text = _GRAMMAR.filler.sub("", _DASH.sub(", ", punctuated(text.replace("’", "'"))))
    if len(text) > _REWORDED_CHARS:
        return text
    for cue, form in _GRAMMAR.rewordings:
        text = cue.sub(form, text)
    if pair := _GRAMMAR.closing_pair.search(text):
        first, second = sorted(pair.groups(), key=fold)
        return text[: pair.start(1)] + first + text[pair.end(1) : pair.start(2)] + second
    return text


def _tokens(text: str) -> list[str]:
    text = _CONTRACTION.sub(lambda match: _GRAMMAR.contractions[fold(match[0])], text)
    tokens: list[str] = []
    for word in filter(None, (word.lstrip('"“(').rstrip('.,;:!?"”)。！？') for word in text.split())):
        tokens += word.split("-") if re.fullmatch(r"[a-z]+(-[a-z]+)+", word) else [word]
    return tokens


def _without_possessive(word: str) -> str:
    return _GRAMMAR.possessive.sub("", word)


def _is_plain(word: str) -> bool:
    return _without_possessive(word).isalpha()


def _stem(word: str) -> str:
    """Only a plain word loses its inflection, and a possessive stays one."""
    return _GRAMMAR.inflection.sub("", word) if word.isalpha() else word


def _tense(words: tuple[str, ...]) -> str:
    past_is_adjective = False  # as in "is married" and "a used car"
    for word in words:
        if word in _GRAMMAR.future:
            return "future"
        inflected = _GRAMMAR.regular_past.search(word) or word in LANGUAGE.words.irregular_verbs
        if word in _GRAMMAR.past or (inflected and not past_is_adjective):
            return "past"
        past_is_adjective |= _GRAMMAR.auxiliaries.get(word) == "be" or word in _GRAMMAR.indefinite
    return "present"


def _skeleton(said: Wording) -> list[str]:
    """Its content and its forms of be, have and do, in order."""
    kept = (word for word in said.words if word in _GRAMMAR.auxiliaries or word not in _GRAMMAR.light)
    return [_GRAMMAR.auxiliaries.get(word) or _stem(word) for word in kept]


def _needed_words(said: Wording) -> list[str]:
    """Without optional words, and those that only lead up to a date. "On call" is not "on a call"."""
    leading = _GRAMMAR.prepositions | _GRAMMAR.recurring
    times = _GRAMMAR.calendar_names.union(
        day for day, month in pairwise(said.words) if day in said.exact and month in _GRAMMAR.calendar_names
    )
    needed = []
    for before, word, following in zip(("", *said.words), said.words, (*said.words[1:], ""), strict=False):
        is_optional = word in _GRAMMAR.optional and before not in _GRAMMAR.prepositions
        if not is_optional and not (word in leading and following in times):
            needed.append(word)
    return needed


def _lacks_the_speaker(a: Wording, b: Wording) -> bool:
    """With no subject, "allergic to nuts" may be about anyone. "The team" can stand for "our team"."""
    return bool(a.persons) and not b.persons and b.words[0] not in _GRAMMAR.definite


def _lacks_a_name(a: Wording, b: Wording) -> bool:
    return not set(a.names) <= set(map(_without_possessive, b.words))


def _is_and_has(a: Wording, b: Wording) -> bool:
    """Being a doctor, and having one."""
    return a.full_words == b.full_words and a.verbs - {"do"} == {"be"} and b.verbs - {"do"} == {"have"}


def _one_and_the_one(a: Wording, b: Wording) -> bool:
    """An engineer, and the engineer."""
    any_one = {word for article, word in pairwise(a.words) if article in _GRAMMAR.indefinite}
    return any(article in _GRAMMAR.definite and word in any_one for article, word in pairwise(b.words))


def _owner_swapped(a: Wording, b: Wording) -> bool:
    """Being a partner, and my partner; my wife's brother, and the wife of my brother."""
    if _GRAMMAR.i_am.search(a.text) and b.persons and not b.has(_GRAMMAR.first_person_subjects):
        return True
    owners = {_without_possessive(word) for word in a.words if _GRAMMAR.possessive.search(word)}
    return any(word in owners and following in _GRAMMAR.of for word, following in pairwise(b.words))


def _one_ending_differs(a: Wording, b: Wording) -> bool:
    """Employer and employee, Jan and Jane, niece and nieces, in sentences that are otherwise alike."""
    ours, theirs = a.full_words - b.full_words, b.full_words - a.full_words
    return (
        len(ours) == len(theirs) == 1
        and min(ours)[:3] == min(theirs)[:3]
        and a.verbs == b.verbs
        and len(a.words) == len(b.words)
    )


def _doing_and_done(a: Wording, b: Wording) -> bool:
    """Boring and bored."""
    doing = {_stem(word) for word in set(a.words) - set(b.words) if _GRAMMAR.active_participle.search(word)}
    return any(_GRAMMAR.passive_participle.search(word) and _stem(word) in doing for word in b.words)


def _roles_swapped(a: Wording, b: Wording) -> bool:
    """Ana owes Ben, and Ben owes Ana; tea over coffee, and coffee over tea."""
    shared = set(a.content) & set(b.content)
    same_order = [word for word in a.content if word in shared] == [word for word in b.content if word in shared]
    if a.has(_GRAMMAR.passive) != b.has(_GRAMMAR.passive):  # the passive reverses the order and keeps the meaning
        return same_order
    if same_order:
        return False
    names = {*a.names, *b.names}
    if [word for word in a.words if word in names] != [word for word in b.words if word in names]:
        return True
    return _frame(a) == _frame(b) or any(_GRAMMAR.order_matters.search(said.text) for said in (a, b))


def _frame(said: Wording) -> list[str]:
    """The light words in their places, with a blank for each other word."""
    kept = _GRAMMAR.light.difference(_GRAMMAR.first_person)
    return [word if word in kept else "" for word in said.words if word not in _GRAMMAR.first_person_subjects]


_DIFFERENCES = (
    _lacks_a_name, _is_and_has, _one_and_the_one, _owner_swapped, _one_ending_differs, _doing_and_done, _roles_swapped,
)  # fmt: skip
