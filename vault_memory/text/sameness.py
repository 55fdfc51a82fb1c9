"""Whether two statements say the same, by their words. Similar vectors cannot tell "sister" from "brother"."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from vault_memory.language import LANGUAGE
from vault_memory.text.traits import is_question, negations
from vault_memory.text.words import fold, singular

_GRAMMAR = LANGUAGE.grammar
_CONTRACTION = re.compile(rf"(?:{'|'.join(_GRAMMAR.contractions)})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    content: tuple[str, ...]  # the words that cannot be dropped, without their inflections
    names: tuple[str, ...]
    exact: tuple[str, ...]  # numbers, identifiers and symbols, as written
    negations: int
    tense: str
    asks: bool
    dated: bool  # said on another day, the same words would tell of another event

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def has(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


def says_the_same(first: str, second: str) -> bool:
    """True only if they differ in no more than light words, inflections and an order that changes nothing."""
    a, b = wording(first), wording(second)
    if (a.words, a.asks) == (b.words, b.asks):
        return True
    ours, theirs = (_GRAMMAR.prepositions.intersection(said.words) for said in (a, b))
    if (ours - theirs and theirs - ours) or not a.content or sorted(a.content) != sorted(b.content):
        return False
    return _speaks_of_self(a) == _speaks_of_self(b) and facts_agree(first, second)


def facts_agree(first: str, second: str) -> bool:
    """Whether their names, numbers, dates, negation, tense and roles are the same, whatever their other words."""
    a, b = wording(first), wording(second)
    if (a.exact, a.negations, a.asks) != (b.exact, b.negations, b.asks) or not (_has_names(a, b) and _has_names(b, a)):
        return False
    if _small_word_matters(a, b) or _small_word_matters(b, a) or _roles_swapped(a, b):
        return False
    return a.tense == b.tense or a.has(_GRAMMAR.timeless) or b.has(_GRAMMAR.timeless)


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    written = _tokens(text)
    words = tuple(_GRAMMAR.synonyms.get(fold(word), fold(word)) if _is_plain(word) else word for word in written)
    capitalised = [at > 0 and word[0].isupper() for at, word in enumerate(written)]
    names = tuple(
        _without_possessive(word)
        for word, has_capital in zip(words, capitalised, strict=True)
        if _is_plain(word) and ((has_capital and word not in LANGUAGE.words.stop) or word in _GRAMMAR.calendar_names)
    )
    tense, lower = _tense(words), " ".join(words)
    return Wording(
        words=words,
        content=tuple(_stem(word) for word in words if word not in _GRAMMAR.light or word in names),
        names=names,
        exact=tuple(word for word in words if not _is_plain(word)),
        negations=negations(lower),
        tense=tense,
        asks=is_question(text),
        dated=tense == "past" or bool(LANGUAGE.calendar.floating.search(lower)),
    )


def _tokens(text: str) -> list[str]:
    text = _CONTRACTION.sub(lambda match: _GRAMMAR.contractions[fold(match[0])], text.replace("’", "'"))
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
    for at, word in enumerate(words):
        if word in _GRAMMAR.future:
            return "future"
        inflected = _GRAMMAR.regular_past.search(word) or word in LANGUAGE.words.irregular_verbs
        is_adjective = not (_GRAMMAR.be | _GRAMMAR.indefinite).isdisjoint(words[:at])  # "is married", "a used car"
        if word in _GRAMMAR.past or (inflected and not is_adjective):
            return "past"
    return "present"


def _speaks_of_self(said: Wording) -> bool:
    return said.has(_GRAMMAR.first_person) or said.words[0] in _GRAMMAR.definite


def _has_names(a: Wording, b: Wording) -> bool:
    return set(map(singular, a.names)) <= {singular(_without_possessive(word)) for word in b.words}


def _small_word_matters(a: Wording, b: Wording) -> bool:
    return any(differs(a, b) for differs in (_is_and_has, _owner_swapped, _one_ending_differs, _doing_and_done))


def _is_and_has(a: Wording, b: Wording) -> bool:
    """Being a doctor, and having one."""
    be, have = _GRAMMAR.be, _GRAMMAR.have
    same_nouns = set(a.words) - _GRAMMAR.light == set(b.words) - _GRAMMAR.light
    return same_nouns and a.has(be) and not a.has(have) and b.has(have) and not b.has(be)


def _owner_swapped(a: Wording, b: Wording) -> bool:
    """Who is whose manager; my wife's brother, and the wife of my brother."""
    if a.names and _GRAMMAR.i_am.search(a.text) and _GRAMMAR.is_my.search(b.text):
        return True
    owners = {_without_possessive(word) for word in a.words if _GRAMMAR.possessive.search(word)}
    return any(word in owners and following in _GRAMMAR.of for word, following in pairwise(b.words))


def _one_ending_differs(a: Wording, b: Wording) -> bool:
    """Employer and employee."""
    ours, theirs = set(a.content) - set(b.content), set(b.content) - set(a.content)
    return len(a.words) == len(b.words) and len(ours) == len(theirs) == 1 and min(ours)[:4] == min(theirs)[:4]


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
    kept = _GRAMMAR.light - _GRAMMAR.first_person
    return [word if word in kept else "" for word in said.words if word not in _GRAMMAR.first_person_subjects]
