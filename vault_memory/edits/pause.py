"""Pausing and resuming the capture of a conversation that the owner names."""

from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import InputError, NotFoundError
from vault_memory.index import lookup
from vault_memory.storage.database import healing
from vault_memory.text.words import storable
from vault_memory.vault import frontmatter, pauses
from vault_memory.vault.capture import note_id
from vault_memory.vault.intake import checked_conversation_id


def pause(workspace: Workspace, name: str | None) -> str:
    """With no name, the conversation that was last written to. Returns the host's id for it."""
    workspace.require_writable()
    conversation_id = _conversation_id(workspace, name)
    pauses.begin(workspace.vault, conversation_id, by="")
    return conversation_id


def resume(workspace: Workspace, name: str | None) -> str:
    """With no name, the only one that is paused."""
    workspace.require_writable()
    paused = pauses.listed(workspace.vault)
    if name is not None:
        conversation_id = _conversation_id(workspace, name)
        paused = [one for one in paused if conversation_id in one.conversations]
    if not paused:
        raise NotFoundError("no conversation is paused" if name is None else f"{name} is not paused")
    if len(paused) > 1:
        raise InputError(f"several are paused; name one of {', '.join(one.conversations[-1] for one in paused)}")
    pauses.end(workspace.vault, paused[0])
    return paused[0].conversations[-1]


@healing
def _conversation_id(workspace: Workspace, name: str | None) -> str:
    """A name is that of a conversation's note, or the host's id. A typo must not leave the real one being saved."""
    if name is not None and pauses.holding(workspace.vault, checked_conversation_id(name)):
        return name
    with workspace.index.current() as view:
        notes = lookup.all_notes(view.sql, conversations=True)
        if name is not None:
            named = lookup.notes_named(view.sql, storable(name).partition("^")[0])
            notes = [note for note in notes if note in named or note.id == note_id(name, note.place)]
    if not notes:
        raise NotFoundError("no conversation has been saved" + ("" if name is None else f" as {name!r}"))
    latest = max(notes, key=lambda note: note.modified)
    return frontmatter.read(workspace.vault.read(latest.path)).values["conversation"][-1]
