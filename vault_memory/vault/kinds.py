"""The kinds of note, and what each is allowed. A note's kind is its `origin`: what wrote it."""

from dataclasses import dataclass
from enum import Flag, auto


class May(Flag):
    BE_RECALLED = auto()  # by search and context
    BE_SENT = auto()  # to the memory LLM
    BE_MERGED = auto()  # or superseded, by a job, until someone edits it
    BE_DRAWN_ON = auto()  # for topics, insights and dreams. Jobs must not feed on their own output
    BE_EXPORTED = auto()


@dataclass(frozen=True)
class NoteKind:
    origin: str
    folder: str
    may: May
    is_derived: bool = False  # an LLM drew it from other notes, so it goes stale when they change
    is_page: bool = False  # a list of lines about other notes, which a job writes again and again
    is_shared_page: bool = False  # and which a person may write in too (page.py)


_USUAL = May.BE_RECALLED | May.BE_SENT | May.BE_EXPORTED

CONVERSATION = NoteKind("conversation", "conversations", _USUAL)
HAND = NoteKind("hand", "", _USUAL | May.BE_DRAWN_ON)
REMEMBERED = NoteKind("remember", "thoughts", _USUAL | May.BE_DRAWN_ON | May.BE_MERGED)
EXTRACTED = NoteKind("extract", "thoughts", _USUAL | May.BE_DRAWN_ON | May.BE_MERGED)
BUILT_IN = NoteKind("builtin", "thoughts", _USUAL | May.BE_DRAWN_ON | May.BE_MERGED)
IMPORTED = NoteKind("import", "thoughts", _USUAL | May.BE_DRAWN_ON)
TASK = NoteKind("task", "handoffs", _USUAL)  # a handoff that was saved under a name
ATTACHMENT = NoteKind("attachment", "attachments", _USUAL)
INSIGHT = NoteKind("think", "thoughts", _USUAL, is_derived=True)
DREAM = NoteKind("dream", "thoughts", _USUAL, is_derived=True)
TOPIC = NoteKind("topic", "topics", May(0), is_page=True)
HANDOFF = NoteKind("handoff", "handoffs", May(0), is_page=True)
# Only the lines that a person wrote in these are indexed.
PROFILE, AGENDA, HOME, ENTITY = (
    NoteKind(f"{name}-page", "", _USUAL, is_page=True, is_shared_page=True)
    for name in ("profile", "agenda", "home", "entity")
)
THOUGHTS = (REMEMBERED, EXTRACTED)

KINDS = {
    kind.origin: kind
    for kind in (
        CONVERSATION, HAND, REMEMBERED, EXTRACTED, BUILT_IN, IMPORTED, ATTACHMENT, INSIGHT, DREAM, TOPIC, HANDOFF,
        TASK, PROFILE, AGENDA, HOME, ENTITY,
    )
}  # fmt: skip


def kind_of(origin: str, is_conversation: bool) -> NoteKind:
    """A note whose `origin` is not one that we write is a person's own."""
    if is_conversation:
        return CONVERSATION
    return HAND if origin == CONVERSATION.origin else KINDS.get(origin, HAND)
