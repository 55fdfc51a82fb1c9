"""Cutting text into sentences, and into the pieces that get a vector each."""

import re

from vault_memory.language import LANGUAGE
from vault_memory.language.pack import Language

# It opens with the mark that may end a sentence, as a pattern that opens by looking back is tried at every letter.
_BREAK = re.compile(r"""[.!?。！？\n](?:(?<=[.!?])["')”’]?(?P<blanks>[ \t]+)(?=[^\sa-z])|(?<=\n)\s*|(?<=[。！？]))""")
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
    return any(cue.search(tail) for cue in {LANGUAGE.words.abbreviation, language.words.abbreviation})


def sentences(text: str, language: Language = LANGUAGE) -> list[str]:
    """Whole sentences, verbatim. A dot in "3.11" or after "Dr" does not end one."""
    found, start = [], 0
    for gap in _BREAK.finditer(text):
        end = gap.start("blanks") if gap["blanks"] else gap.end()
        if "\n" in gap[0] or not (
            _LIST_NUMBER.fullmatch(text, start, end) or ends_in_abbreviation(text, start, end, language)
        ):
            found.append(text[start:end])
            start = gap.end()
    found.append(text[start:])
    return [sentence.strip() for sentence in found if sentence.strip()]


def runs(text: str) -> list[str]:
    """Sentences joined into runs; longer texts get longer runs, which bounds their vectors."""
    least = min(max(len(text) // _RUNS_PER_TEXT, _SHORTEST_RUN), _LONGEST_RUN)
    joined: list[str] = []
    parts = sentences(text)
    for sentence in parts if text.isascii() else (part for whole in parts for part in _FURTHER_BREAK.split(whole)):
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
