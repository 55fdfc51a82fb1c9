"""The parts of a message by whose words they are, and saying so alike wherever it is shown."""

import re
from enum import StrEnum
from typing import NamedTuple

from vault_memory.text.words import shortened

LEFT_OUT = "[…]"
_NAME_CHARS = 40


class Voice(StrEnum):
    """Each value is the label under which such words are shown."""

    OWN = ""
    PASTED = "pasted text"
    QUOTED = "a quotation"
    HEARSAY = "someone else's claim"
    IMAGINED = "role-play or a hypothetical"
    REPLIED_TO = "a quote of other messages"
    ATTACHED = "an attachment"
    NOTICE = "an automatic notice"


class Part(NamedTuple):
    voice: Voice
    text: str


def said_by(role: str, speaker: str, guest: str) -> str:
    """A guest's id comes first, and their display name keeps no sign with which it could pass for anything else."""
    if not guest:
        return shortened(speaker, _NAME_CHARS) or role
    if role == "assistant":
        return f"assistant to guest {guest}"
    name = shortened(re.sub(r"[\W_]+", " ", speaker), _NAME_CHARS)
    return f"guest {guest} (display name {name})" if name else f"guest {guest}"


def with_label(who: str, others: str) -> str:
    return f"{who}, with {others}" if others else who
