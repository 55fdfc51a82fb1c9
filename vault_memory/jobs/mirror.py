"""Keeping a copy of what the host agent writes to its own built-in memory."""

from vault_memory.engine import Engine
from vault_memory.index import lookup
from vault_memory.jobs.remember import Thought, remember
from vault_memory.jobs.revise import set_archived
from vault_memory.recall.scope import Viewer
from vault_memory.text.secrets import mask_secrets
from vault_memory.vault.markdown import as_text


def mirror(engine: Engine, text: str, replaces: str, domain: str, viewer: Viewer) -> None:
    """`replaces` is any part of an earlier entry. With no `text`, that entry is removed."""
    old, part = None, as_text(mask_secrets(replaces))
    if part:
        engine.index.refresh()
        with engine.index.database.read() as sql:
            entries = [row for row in lookup.notes_from(sql, "builtin") if row.domain == domain and not row.status]
            matching = [row for row in entries if viewer.may_change(row) and part in lookup.text_of(sql, row.row)]
        old = max(matching, key=lambda row: row.at).id if matching else None
    if text.strip():
        remember(engine, [Thought(as_text(text), domain=domain, replaces=old, origin="builtin")], viewer)
    elif old:
        set_archived(engine, [old], True, viewer)
