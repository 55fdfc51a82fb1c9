"""Whether two statements say the same, by their words. Similar vectors cannot tell "sister" from "brother"."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from vault_memory.text.times import MONTHS
from vault_memory.text.traits import NEGATION, is_question
from vault_memory.text.words import STOP_WORDS, fold, is_irregular_verb

_EXPANDED = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'ll": " will", "'m": " am",
             "'re": " are", "'ve": " have", "'d": " would", "'s name": "", "it's": "it is"}  # fmt: skip
_CONTRACTION = re.compile(rf"(?:{'|'.join(_EXPANDED)})\b", re.IGNORECASE)
_COUNTING = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SYNONYMS = {"mum": "mother", "mom": "mother", "dad": "father", "kids": "children", "begins": "starts"}
_SYNONYMS |= {word: str(number) for number, word in enumerate(_COUNTING)} | {"favorite": "favourite", "color": "colour"}
_BE = {"am", "is", "are", "be", "been", "being"}
_HAVE = {"have", "has"}
_SELF = {"i", "my", "we", "our"}
_PREPOSITIONS = {"to", "for", "with", "on", "in", "at"}
_LIGHT = _BE | _HAVE | _SELF | _PREPOSITIONS | {
    "a", "an", "the", "do", "does", "that", "which", "who", "it", "of", "as", "by", "really", "very", "currently",
    "called", "calls", "name", "named", "located", "per", "each", "every",
}  # fmt: skip
_CALENDAR = {*MONTHS, "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
_FLOATING = re.compile(r"\b(?:today|tonight|tomorrow|yesterday|ago|(?:this|last|next) \w+)\b")
_ORDER_MATTERS = {"than", "over", "instead", "before", "after", "from", "not", "then", "and", "but", "because", "if"}


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    content: tuple[str, ...]
    names: tuple[str, ...]
    exact: tuple[str, ...]  # numbers, identifiers and symbols, as written
    negations: int
    tense: str
    asks: bool
    dated: bool  # said on another day, the same words would tell of another event

    def has(self, words: set[str]) -> bool:
        return not words.isdisjoint(self.words)


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    written = _tokens(text)
    words = tuple(_SYNONYMS.get(fold(word), fold(word)) if _is_plain(word) else word for word in written)
    names = [
        word.removesuffix("'s")
        for at, (word, original) in enumerate(zip(words, written, strict=True))
        if _is_plain(word) and ((original[0].isupper() and at and word not in STOP_WORDS) or word in _CALENDAR)
    ]
    content = tuple(_stem(word) if _is_plain(word) else word for word in words if word not in _LIGHT or word in names)
    exact, tense, lower = tuple(word for word in words if not _is_plain(word)), _tense(words), " ".join(words)
    dated = tense == "past" or bool(_FLOATING.search(lower))
    return Wording(words, content, tuple(names), exact, len(NEGATION.findall(lower)), tense, is_question(text), dated)


def _tokens(text: str) -> list[str]:
    text = _CONTRACTION.sub(lambda match: _EXPANDED[match[0].lower()], text.replace("’", "'"))
    bare = (word.lstrip('"“(').rstrip('.,;:!?"”)。！？') for word in text.split())
    return [
        part
        for word in bare
        if word
        for part in (word.split("-") if re.fullmatch(r"[a-z]+(-[a-z]+)+", word) else [word])
    ]


def _is_plain(word: str) -> bool:
    return word.removesuffix("'s").isalpha()


def _stem(word: str) -> str:
    """Inflections only: a stemmer also joins "employer" and "employee". A possessive stays one."""
    return word if word.endswith("'s") else re.sub(r"(?<=...)(?:ing|ed|es|s|(?<!e)e|(?<=erg)(?:ic|y|ies))$", "", word)


def _tense(words: tuple[str, ...]) -> str:
    for at, word in enumerate(words):
        if word == "will":
            return "future"
        inflected = (word.endswith("ed") and len(word) > 4 and not word.endswith("eed")) or is_irregular_verb(word)
        if word in ("was", "were", "had", "did") or (inflected and (_BE | {"a", "an"}).isdisjoint(words[:at])):
            return "past"
    return "present"


def facts_agree(first: str, second: str) -> bool:
    """Names, numbers, dates, negation, tense and who does what. No merge goes ahead without this."""
    a, b = wording(first), wording(second)
    if (a.exact, a.negations, a.asks) != (b.exact, b.negations, b.asks) or not (_has_names(a, b) and _has_names(b, a)):
        return False
    if _small_word_matters(a, b) or _small_word_matters(b, a) or _roles_swapped(a, b):
        return False
    return a.tense == b.tense or "born" in (*a.words, *b.words)


def says_the_same(first: str, second: str) -> bool:
    a, b = wording(first), wording(second)
    if (a.words, a.asks) == (b.words, b.asks):
        return True
    ours, theirs = (_PREPOSITIONS.intersection(said.words) for said in (a, b))
    if (ours - theirs and theirs - ours) or not a.content or sorted(a.content) != sorted(b.content):
        return False
    speaks_of_self = [said.has(_SELF) or said.words[0] == "the" for said in (a, b)]
    return speaks_of_self[0] == speaks_of_self[1] and facts_agree(first, second)


def _has_names(a: Wording, b: Wording) -> bool:
    return {name.removesuffix("s") for name in a.names} <= {
        word.removesuffix("'s").removesuffix("s") for word in b.words
    }


def _small_word_matters(a: Wording, b: Wording) -> bool:
    """Being and having a doctor; whose manager is whose; boring and bored; employer and employee."""
    same_nouns = set(a.words) - _LIGHT == set(b.words) - _LIGHT
    is_and_has = same_nouns and a.has(_BE) and not a.has(_HAVE) and b.has(_HAVE) and not b.has(_BE)
    whose = ("i", "am") in pairwise(a.words) and ("is", "my") in pairwise(b.words) and bool(a.names)
    doing = {_stem(word) for word in set(a.words) - set(b.words) if word.endswith("ing")}
    owners = {word.removesuffix("'s") for word in a.words if word.endswith("'s")}
    owned = any((owner, "of") in pairwise(b.words) for owner in owners)  # "my wife's brother", "the wife of my brother"
    lone = [set(ours.content) - set(theirs.content) for ours, theirs in ((a, b), (b, a))]
    one_ending = (
        len(a.words) == len(b.words) and list(map(len, lone)) == [1, 1] and min(lone[0])[:4] == min(lone[1])[:4]
    )
    return (
        is_and_has
        or whose
        or owned
        or one_ending
        or any(word.endswith("ed") and _stem(word) in doing for word in b.words)
    )


def _roles_swapped(a: Wording, b: Wording) -> bool:
    """ "Ana owes Ben" and "Ben owes Ana"; "tea over coffee" and "coffee over tea"."""
    shared = set(a.content) & set(b.content)
    same_order = [word for word in a.content if word in shared] == [word for word in b.content if word in shared]
    if a.has({"by"}) != b.has({"by"}):  # the passive reverses the order and keeps the meaning
        return same_order
    if same_order:
        return False
    names = {*a.names, *b.names}
    if [word for word in a.words if word in names] != [word for word in b.words if word in names]:
        return True
    frames = [[word * (word in _LIGHT - _SELF) for word in said.words if word not in ("i", "we")] for said in (a, b)]
    prefers = "prefer" in a.content and a.has({"to"})
    return frames[0] == frames[1] or prefers or a.has(_ORDER_MATTERS) or b.has(_ORDER_MATTERS)
