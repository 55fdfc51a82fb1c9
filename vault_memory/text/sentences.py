"""Cutting text into sentences, and into the pieces that get a vector each."""

import re

_BREAK = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["')”’]))[ \t]+(?=[^\sa-z])|(?<=[。！？])|\s*\n\s*""")
_NOT_AN_END = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|[A-Z])|^\d{1,2})\.$")

WHOLE_CHARS = 1000  # about what a 256-token model reads
MAX_PIECES = 64


def sentences(text: str) -> list[str]:
    """Whole sentences, verbatim. A dot in "3.11" or after "Dr" does not end one."""
    found, start = [], 0
    for gap in _BREAK.finditer(text):
        tail = text[max(start, gap.start() - 6) : gap.start()]
        if "\n" in gap.group() or not _NOT_AN_END.search(tail):
            found.append(text[start : gap.start()])
            start = gap.end()
    found.append(text[start:])
    return [sentence.strip() for sentence in found if sentence.strip()]


def runs(text: str) -> list[str]:
    """Sentences joined into runs; longer texts get longer runs, which bounds their vectors."""
    least = min(max(len(text) // 8, 30), 400)
    joined: list[str] = []
    for sentence in sentences(text):
        for start in range(0, len(sentence), WHOLE_CHARS):
            part = sentence[start : start + WHOLE_CHARS]
            if joined and len(joined[-1]) < least:
                joined[-1] += " " + part
            else:
                joined.append(part)
    if len(joined) > 1 and len(joined[-1]) < 30:
        joined[-2:] = [" ".join(joined[-2:])]
    return joined


def pieces(text: str) -> list[str]:
    """What is embedded: the whole, if a model can read it, and each run, as one vector blurs an aside."""
    parts = runs(text)[:MAX_PIECES]
    if len(parts) < 2:
        return [text[:WHOLE_CHARS]]
    return parts if len(text) > WHOLE_CHARS else [text, *parts]
