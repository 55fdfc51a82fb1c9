"""Who may change what: people, the agent and jobs."""

from vault_memory.core.errors import InputError
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy.people import Viewer
from vault_memory.vault.kinds import May
from vault_memory.vault.note import FLAGS, Document, under_tag


def may_change(viewer: Viewer, note: NoteRow, message: PassageRow | None = None) -> bool:
    """Seeing a shared note, or a neighbour's message in a group, gives no right to change it."""
    if viewer.sees_everything:
        return True
    if note.place.audience != viewer.place.audience:
        return False
    if viewer.owner:
        return True
    if message:
        return (message.user or note.user) == viewer.place.user
    # A group's conversation bears the name of whoever spoke first, but it is everyone's.
    return note.user == viewer.place.user and not (note.is_conversation and note.in_group)


def may_erase(note: NoteRow, by_agent: bool) -> bool:
    """What a person wrote or edited is destroyed only by a person."""
    return not by_agent or bool(note.generated or note.is_conversation)


def may_erase_elsewhere(viewer: Viewer) -> bool:
    """Whether an erase goes on to where the same words recur. They may be someone else's."""
    return viewer.sees_everything


def require_may_share(viewer: Viewer, written: Document) -> None:
    """Sharing puts a note before every group, which is the owner's decision. An inline tag counts too."""
    if not viewer.owner and written.flag("shared"):
        raise InputError("only the vault's owner can tag a note shared; leave that tag out")


def tags_that_stay(note: Document) -> list[str]:
    """Dropping `private` would widen who sees a note, so that is left to a person's editor."""
    return under_tag(note.tags, "private")


def may_tidy(note: NoteRow) -> bool:
    """Whether a job may merge or supersede it: it is in use, of such a kind, and nobody has edited or pinned it."""
    return May.BE_MERGED in note.kind.may and bool(note.generated) and not note.status and not note.pinned


def may_llm_set_tag(tag: str) -> bool:
    """Who sees a note, and when, is not for the memory LLM to decide."""
    return tag not in FLAGS
