"""Cutting text into sentences, and into the pieces that get a vector each."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.language.pack import Language

_BREAK = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["')”’]))[ \t]+(?=[^\sa-z])|(?<=[。！？])|\n\s*""")
# Hindi, Arabic and Thai. The ledger has hashes of what `sentences` gives, so they cannot be added to that.
_FURTHER_BREAK = re.compile("(?<=[।؟]) |(?<=[\u0e01-\u0e4e]) (?=[\u0e01-\u0e4e])")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")

WHOLE_CHARS = 1000  # about what a 256-token model reads
MAX_PIECES = 64
_SHORTEST_RUN = 30  # fewer characters have too little meaning for a vector
_LONGEST_RUN = 400
_RUNS_PER_TEXT = 8
_ABBREVIATION_CHARS = 12


def ends_in_abbreviation(text: str, start: int, end: int, language: Language) -> bool:
    """English ones, such as "Dr.", are used in other languages too."""
    tail = text[max(start, end - _ABBREVIATION_CHARS) : end]
    return any(one.words.abbreviation.search(tail) for one in (LANGUAGE, language))


def sentences(text: str, language: Language = LANGUAGE) -> list[str]:
    """Whole sentences, verbatim. A dot in "3.11" or after "Dr" does not end one."""
    found, start = [], 0
    for gap in _BREAK.finditer(text):
        is_list_number = _LIST_NUMBER.fullmatch(text, start, gap.start())
        if "\n" in gap.group() or not (is_list_number or ends_in_abbreviation(text, start, gap.start(), language)):
            found.append(text[start : gap.start()])
            start = gap.end()
    found.append(text[start:])
    return [sentence.strip() for sentence in found if sentence.strip()]


def runs(text: str) -> list[str]:
    """Sentences joined into runs; longer texts get longer runs, which bounds their vectors."""
    least = min(max(len(text) // _RUNS_PER_TEXT, _SHORTEST_RUN), _LONGEST_RUN)
    joined: list[str] = []
    for sentence in (part for whole in sentences(text) for part in _FURTHER_BREAK.split(whole)):
        for start in range(0, len(sentence), WHOLE_CHARS):
            part = sentence[start : start + WHOLE_CHARS]
            if joined and len(joined[-1]) < least:
                joined[-1] += " " + part
            else:
                joined.append(part)
    if len(joined) > 1 and len(joined[-1]) < _SHORTEST_RUN:
        joined[-2:] = [" ".join(joined[-2:])]
    return joined


def pieces(text: str) -> list[str]:
    """What is embedded: the whole, if a model can read it, and each run, as one vector blurs an aside."""
    parts = runs(text)[:MAX_PIECES]
    if len(parts) < 2:
        return [text[:WHOLE_CHARS]]
    return parts if len(text) > WHOLE_CHARS else [text, *parts]
