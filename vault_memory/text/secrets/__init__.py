"""Masking credentials, known by their shape (`shapes.py`) or by what is said of them (`labels.py`)."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from vault_memory.text.digest import digest
from vault_memory.text.secrets.labels import answering, labelled
from vault_memory.text.secrets.shapes import Span, shaped

MASK = "[secret]"
_SHORTEST_ECHO = 4
_LONGEST_ECHO = 300
_FINGERPRINT_CHARS = 5


def mask_secrets(text: str, known: Iterable[str] = ()) -> str:
    """`known` are secrets from elsewhere in the conversation, which the text may repeat with no label."""
    spans = list(_spans(text))
    for secret in known:
        if secret in text:
            spans += [
                match.span() for match in re.finditer(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", text, re.ASCII)
            ]
    kept, reached = [], 0
    for start, end in sorted(spans):
        if start >= reached:
            kept += [text[reached:start], MASK]
        reached = max(reached, end)
    return "".join(kept) + text[reached:]


def secrets_in(text: str, asked: str = "") -> set[str]:
    """Those that a later message might repeat. `asked` is the message before, which may have asked for one."""
    spans = [*_spans(text), *answering(text, asked)]
    return {text[start:end] for start, end in spans if _SHORTEST_ECHO <= end - start <= _LONGEST_ECHO}


def fingerprint(secret: str, salt: str) -> str:
    """Enough to know it again in a text, for a process that was not told it. Countless other words share it."""
    return f"{len(secret)} {digest(salt, secret, length=_FINGERPRINT_CHARS)}"


def recognised(text: str, fingerprints: Collection[str], salt: str) -> list[str]:
    lengths = {int(mark.partition(" ")[0]) for mark in fingerprints}
    starts = [match.start() for match in re.finditer(r"(?<![^\W_])\S", text, re.ASCII)] if lengths else []
    words = {text[at : at + length] for at in starts for length in lengths}
    return [word for word in words if fingerprint(word, salt) in fingerprints]


@lru_cache(maxsize=1)  # a message is searched for its secrets, and then masked
def _spans(text: str) -> tuple[Span, ...]:
    return (*shaped(text), *labelled(text))
