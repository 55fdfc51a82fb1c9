"""Keeping a copy of what the host agent writes to its own built-in memory."""

from vault_memory.changes.workspace import Workspace
from vault_memory.edits.archive import archive
from vault_memory.edits.remember import Thought, remember
from vault_memory.index import lookup
from vault_memory.index.live import Index
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.storage.database import healing
from vault_memory.text.secrets import mask_secrets
from vault_memory.vault import kinds
from vault_memory.vault.markdown import as_text


def mirror(workspace: Workspace, text: str, replaces: str, domain: str, viewer: Viewer) -> None:
    """`replaces` is any part of an earlier entry. With no `text`, that entry is removed."""
    old = _entry_holding(workspace.index, as_text(mask_secrets(replaces)), domain, viewer) if replaces else None
    if text.strip():
        remember(workspace, [Thought(as_text(text), domain=domain, replaces=old, kind=kinds.BUILT_IN)], viewer)
    elif old:
        archive(workspace, [old], viewer)


@healing
def _entry_holding(index: Index, part: str, domain: str, viewer: Viewer) -> str | None:
    """The id of the latest such entry."""
    index.refresh()
    with index.read() as sql:
        entries = [row for row in lookup.notes_of_kind(sql, kinds.BUILT_IN) if row.domain == domain and not row.status]
        matching = [row for row in entries if changing.may_change(viewer, row) and part in lookup.text_of(sql, row.row)]
    return max(matching, key=lambda row: row.at).id if matching else None
