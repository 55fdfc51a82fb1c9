"""The unit that is indexed and that a hit shows."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Passage:
    """One part of a note, or one message. Only a message has a `block` and the six fields after it."""

    text: str
    line: int = 1
    heading: str = ""
    block: str = ""
    role: str = ""
    speaker: str = ""
    user: str = ""
    at: datetime | None = None
    message_id: str | None = None
    archived: bool = False
    is_aside: bool = False  # a comment in a note that a group may see
    is_boilerplate: bool = False  # it is a template's, with nothing filled in

    @property
    def is_message(self) -> bool:
        return bool(self.block)
