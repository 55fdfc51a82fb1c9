"""Bringing in other programs' memories, and writing ours out.

A reader in `READERS` turns a source into records, only reads it, and knows no vault. `writing.py` writes the records.
"""

from pathlib import Path

from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import InputError
from vault_memory.core.results import Imported
from vault_memory.importers import cashew, hermes, jsonl, markdown_vaults
from vault_memory.importers.records import ImportedConversation, ImportedNote, Skipped
from vault_memory.importers.writing import Writing
from vault_memory.index.sync import Progress
from vault_memory.vault.capture import Recorder

READERS = {
    "hermes": hermes.read,
    "cashew": cashew.read,
    "birkin": markdown_vaults.read_birkin,
    "harnmem": markdown_vaults.read_harnmem,
    "jsonl": jsonl.read,
}


def import_from(
    workspace: Workspace, recorder: Recorder, kind: str, path: Path, dry_run: bool, progress: Progress | None
) -> Imported:
    if kind not in READERS:
        raise InputError(f"cannot import {kind!r}; the kinds are {', '.join(READERS)}")
    records = list(READERS[kind](path.expanduser()))  # all of it first, so a source that is unreadable writes nothing
    result = Imported(
        kind, dry_run, skipped=[f"{record.what}: {record.why}" for record in records if isinstance(record, Skipped)]
    )
    with workspace.exclusive(wait=30):
        workspace.index.refresh(sweep=True, progress=progress)
        writing = Writing(workspace, recorder, result, progress)
        writing.write_notes([record for record in records if isinstance(record, ImportedNote)])
        conversations = [record for record in records if isinstance(record, ImportedConversation)]
        for done, conversation in enumerate(conversations, 1):
            writing.write_conversation(conversation)
            if progress:
                progress("Writing conversations", done, len(conversations))
    if not dry_run:
        workspace.index.sync(progress)
    return result
