"""Whether two statements say the same, by their words. Similar vectors cannot tell "sister" from "brother"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from vault_memory.index import fulltext
from vault_memory.text.times import MONTHS
from vault_memory.text.traits import NEGATION
from vault_memory.text.words import STOP_WORDS, fold, searchable

_WORD = re.compile(r"[^\W_]+(?:[-./:@_][^\W_]+)*[+#]*|[$€£¥%<>=≤≥]|(?<!\w)-(?=\d)")
_EXPANDED = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'ll": " will", "'m": " am",
             "'re": " are", "'ve": " have", "'d": " would", "'s": ""}  # fmt: skip
_CONTRACTION = re.compile(rf"(?:{'|'.join(_EXPANDED)})\b", re.IGNORECASE)
_NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    )
}
_BE = {"am", "is", "are", "be", "been", "being"}
_SELF = {"i", "my", "we", "our"}
_PREPOSITIONS = {"to", "for", "with", "on", "in", "at", "of", "as", "by"}
_LIGHT = _BE | _SELF | _PREPOSITIONS | {
    "a", "an", "the", "do", "does", "have", "has", "that", "which", "who", "it", "and", "really", "very", "currently",
    "called", "calls", "call", "name", "named", "located", "there", "per", "each", "every",
}  # fmt: skip
_SYNONYMS = {"mum": "mother", "mom": "mother", "dad": "father", "kids": "children", "begins": "starts"}
_CALENDAR = {*MONTHS, "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
_FLOATING = re.compile(r"\b(?:today|tonight|tomorrow|yesterday|ago|(?:this|last|next) \w+)\b")
_COMPARING = {"than", "over", "instead", "before", "after", "from", "not", "then"}


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    content: tuple[str, ...]
    names: tuple[str, ...]
    numbers: tuple[str, ...]
    negations: int
    tense: str
    dated: bool  # said on another day, the same words would tell of another event


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    written = _WORD.findall(_CONTRACTION.sub(lambda match: _EXPANDED[match[0].lower()], text.replace("’", "'")))
    words = tuple(_NUMBERS.get(word, _SYNONYMS.get(word, word)) for word in map(fold, written))
    names = [
        word
        for at, (word, original) in enumerate(zip(words, written, strict=True))
        if (original[0].isupper() and at and word not in STOP_WORDS) or word in _CALENDAR
    ]
    exact = {*names, *(word for word in words if not word.isalpha())}
    content = tuple(
        word.removesuffix("s") if word in exact else _stem(word)
        for word in words
        if word not in _LIGHT or word in exact
    )
    numbers = tuple(word for word in words if not word.isalpha() and not word.replace("-", "").isalpha())
    tense, lower = _tense(words), " ".join(words)
    dated = tense == "past" or bool(_FLOATING.search(lower))
    return Wording(words, content, tuple(names), numbers, len(NEGATION.findall(lower)), tense, dated)


def _stem(word: str) -> str:
    return "".join(fulltext.terms(word, stop_words=True)).removesuffix("i")  # allergy and allergic


def _tense(words: tuple[str, ...]) -> str:
    for at, word in enumerate(words):
        if word == "will":
            return "future"
        irregular = (
            searchable(word) != word
            and word.isascii()
            and word.isalpha()
            and not word.endswith(("our", "ite", "tre", "ren"))
        )
        inflected = (word.endswith("ed") and len(word) > 4 and not word.endswith("eed")) or irregular
        if word in ("was", "were", "had", "did") or (inflected and not (_BE | {"a", "an"}).intersection(words[:at])):
            return "past"
    return "present"


def facts_agree(first: str, second: str) -> bool:
    """Names, numbers, dates, negation and tense. No merge goes ahead without this."""
    a, b = wording(first), wording(second)
    if a.numbers != b.numbers or a.negations != b.negations or not _has_names(a, b) or not _has_names(b, a):
        return False
    if a.content == b.content and len(a.content) < 3 and _has_and_is(a, b):  # "I am a doctor", "I have a doctor"
        return False
    return not _roles_swapped(a, b) and (a.tense == b.tense or "born" in (*a.words, *b.words))


def says_the_same(first: str, second: str) -> bool:
    a, b = wording(first), wording(second)
    if a.words == b.words:
        return True
    ours, theirs = (_PREPOSITIONS.intersection(said.words) - {"of", "by", "as"} for said in (a, b))
    if (ours - theirs and theirs - ours) or bool(_SELF.intersection(a.words[:1])) > bool(
        _SELF.intersection(b.words) or b.words[0] == "the"
    ):
        return False
    return len(a.content) > 0 and sorted(a.content) == sorted(b.content) and facts_agree(first, second)


def _has_and_is(a: Wording, b: Wording) -> bool:
    return bool(_BE.intersection(a.words)) != bool(_BE.intersection(b.words)) and not any(
        w.endswith("ing") for w in (*a.words, *b.words)
    )


def _has_names(a: Wording, b: Wording) -> bool:
    return {name.removesuffix("s") for name in a.names} <= {word.removesuffix("s") for word in b.words}


def _roles_swapped(a: Wording, b: Wording) -> bool:
    """ "Ana owes Ben" and "Ben owes Ana"; "tea over coffee" and "coffee over tea"."""
    shared = set(a.content) & set(b.content)
    same_order = [word for word in a.content if word in shared] == [word for word in b.content if word in shared]
    if ("by" in a.words) != ("by" in b.words):  # the passive reverses the order and keeps the meaning
        return same_order
    if same_order:
        return False
    names = {*a.names, *b.names}
    if [word for word in a.words if word in names] != [word for word in b.words if word in names]:
        return True
    frames = [[word if word in _LIGHT - _SELF else "" for word in said.words] for said in (a, b)]
    prefers = "prefer" in a.content and "to" in a.words
    return frames[0] == frames[1] or prefers or bool(_COMPARING.intersection(a.words + b.words))
