"""Who may change what: people, the agent and jobs."""

from vault_memory.core.errors import InputError
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.policy.people import Viewer, person_of, viewer_at
from vault_memory.vault.document import FLAGS, RELATIONS, Document, under_tag
from vault_memory.vault.kinds import May

_SET_BY_US = ("id", "origin", "checksum", "basis", "conversation", "platform", "profile", "user", "channel", "group")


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


def may_edit(note: NoteRow, by_agent: bool) -> bool:
    """A line on a page counts as the user's own, so the agent cannot write one."""
    return not (by_agent and note.kind.is_shared_page)


def may_erase(note: NoteRow, by_agent: bool) -> bool:
    """What a person wrote or edited is destroyed only by a person."""
    return not by_agent or bool(note.generated or note.is_conversation)


def may_erase_earlier(
    viewer: Viewer, erased: NoteRow, earlier: NoteRow, message: PassageRow | None, owners: tuple[str, ...]
) -> bool:
    """Whether an erase takes along a version that the note replaced: the same person's, and one that we wrote."""
    is_same_person = person_of((message or earlier).user, "", owners) == person_of(erased.user, "", owners)
    return is_same_person and bool(message or earlier.generated) and may_change(viewer, earlier, message)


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


def may_ask_owner_about(note: NoteRow, owners: tuple[str, ...]) -> bool:
    return viewer_at(note.place, owners).owner


def may_set(viewer: Viewer, key: str) -> bool:
    """For frontmatter in a text to remember. Some keys say who wrote a note, and some act on other notes."""
    return key not in _SET_BY_US and (viewer.sees_everything or key not in (*RELATIONS, "project", "speaker"))


def may_resume(viewer: Viewer, paused_by: str) -> bool:
    return viewer.owner or viewer.place.user == paused_by


def may_llm_set_tag(tag: str) -> bool:
    """Who sees a note, and when, is not for the memory LLM to decide."""
    return tag not in FLAGS
