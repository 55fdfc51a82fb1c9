"""What the fitted models see of a message: its words, with names, ties, dates and numbers reduced to their class."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vault_memory.language import LANGUAGE
from vault_memory.language.letters import fold
from vault_memory.text.lexicon import given_names, places

TIE = "<tie>"
_TOKEN = re.compile(r"[^\W_]+(?:['’.:/_-][^\W_]+)*|[^\w\s]|\n")
_ENDS_SENTENCE = frozenset(".!?\n。！？")
_LONG_CLAUSE, _LONG_MESSAGE = 24, 6


class Token(NamedTuple):
    start: int
    end: int
    word: str  # folded, and without apostrophes, as half of all people type it
    kind: str  # its class, or else the word again


Clause = list[Token]


def sentences_of(text: str) -> list[Clause]:
    """Unlike in prose, a sentence in a chat may begin in lower case."""
    found: list[Clause] = [[]]
    for match in _TOKEN.finditer(text):
        last = found[-1][-1] if found[-1] else None
        if last and _ends_sentence(text, last, match):
            found.append([])
        word = fold(match[0]).replace("'", "")
        found[-1].append(Token(match.start(), match.end(), word, _kind(word)))
    return [sentence for sentence in found if any(token.word.isalnum() for token in sentence)]


def _ends_sentence(text: str, last: Token, following: re.Match[str]) -> bool:
    if last.word not in _ENDS_SENTENCE or (following.start() == last.end and last.word in ".!?"):
        return False
    return not LANGUAGE.words.abbreviation.search(text[max(last.start - 5, 0) : last.end])


def _kind(word: str) -> str:
    calendar, people = LANGUAGE.calendar, LANGUAGE.people
    classes = {
        "<number>": word[:1].isdigit(),
        TIE: word in people.ties or word.removesuffix("s") in people.ties,
        "<weekday>": word in calendar.weekdays,
        "<weekdays>": word.removesuffix("s") in calendar.weekdays,
        "<month>": word in calendar.months,
        "<name>": word in given_names() or (len(word) > 3 and word.removesuffix("s") in given_names()),
        "<place>": word in places(),
    }
    return word if word in people.also_a_word else next((name for name in classes if classes[name]), word)


def of_gap(sentence: Clause, at: int) -> set[str]:
    """For whether a new clause begins at this token."""
    kinds = ["^", "^", "^", *(token.kind for token in sentence), "$", "$"]
    far, second, before, after, next_one, third = kinds[at : at + 6]
    asks = sentence[-1].word == "?"
    return {
        *(f"-2 {second}", f"-1 {before}", f"+1 {after}", f"+2 {next_one}", f"+3 {third}", f"-3 {far}"),
        *(f"-2-1 {second} {before}", f"-1+1 {before} {after}", f"+1+2 {after} {next_one}"),
        *(f"-1+2 {before} {next_one}", f"-1+1+2 {before} {after} {next_one}", f"opens {kinds[3]} {before}"),
        *(f"asks {asks} {before}", f"asks +1 {asks} {after}", f"from {min(at, 5)}"),
        f"to {min(len(sentence) - at, 5)}",
    }


def of_clause(clauses: list[Clause], at: int) -> set[str]:
    """For whether this clause of a message will last, and as what."""
    clause = clauses[at]
    kinds = [token.kind for token in clause if token.word not in ".,!\n"] or [""]
    before = [token.kind for token in clauses[at - 1]] if at else ["^"]
    after = [token.kind for token in clauses[at + 1]] if at + 1 < len(clauses) else ["$"]
    return {
        *kinds,
        *(token.word for token in clause if not token.word[:1].isdigit()),
        *(f"{first} {second}" for first, second in pairwise(["^", *kinds, "$"])),
        *_skipping(kinds),
        *(f"~{kind[-3:]}" for kind in kinds if len(kind) > 5 and kind.isalpha()),
        f"^ {' '.join(kinds[:2])} _",
        f"words {min(len(kinds), _LONG_CLAUSE) // 2}",
        f"clauses {min(len(clauses), _LONG_MESSAGE)} {min(at, 2)}",
        *(f"before ^ {before[0]}", f"before $ {before[-1]}", f"after ^ {after[0]}", f"after $ {after[-1]}"),
        *(f"earlier {token.kind}" for other in clauses[max(at - 2, 0) : at] for token in other[:4]),
    }


def _skipping(kinds: list[str]) -> Iterator[str]:
    """Pairs with an unknown word between them, as in "my … is"."""
    padded = ["^", *kinds]
    return (f"{first} _ {third}" for first, third in zip(padded, padded[2:], strict=False))
