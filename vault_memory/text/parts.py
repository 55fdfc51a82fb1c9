"""The parts of a message, by whose words they are."""

from enum import StrEnum
from typing import NamedTuple

LEFT_OUT = "[…]"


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
