"""Bringing in other programs' memories and other assistants' history, and writing ours out.

A reader turns a source into records, only reads it, and knows no vault. `notes.py` and `conversations.py` write them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.results import Imported
from vault_memory.importers import (
    cashew,
    chatgpt,
    claude,
    claude_code,
    codex,
    hermes,
    jsonl,
    markdown_vaults,
    memory_servers,
)
from vault_memory.importers.conversations import ConversationWriter
from vault_memory.importers.memory_servers import ChooseOwner
from vault_memory.importers.notes import NoteWriter
from vault_memory.importers.records import ImportedConversation, ImportedFile, ImportedNote, Notice, Record, Skipped
from vault_memory.index.sync import Progress
from vault_memory.jobs.extract import Manner, extract
from vault_memory.jobs.pages.upkeep import update_pages
from vault_memory.models.llm import Llm
from vault_memory.policy.people import OWNER
from vault_memory.recall import profile
from vault_memory.recall.known import Known
from vault_memory.recall.request import Sources
from vault_memory.text import times
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import storable
from vault_memory.vault.capture import Recorder

READERS = {
    "hermes": hermes.read,
    "cashew": cashew.read,
    "birkin": markdown_vaults.read_birkin,
    "harnmem": markdown_vaults.read_harnmem,
    "jsonl": jsonl.read,
}
# These may be gigabytes, so they are written as they are read.
HISTORIES = {"chatgpt": chatgpt.read, "claude": claude.read, "claude-code": claude_code.read, "codex": codex.read}
SERVERS = ("mem0", "mnemory")


def records_in(kind: str, path: Path, owner: str | ChooseOwner | None, progress: Progress | None) -> Iterable[Record]:
    """Raises if the source cannot be read at all, so that nothing is written."""
    if isinstance(owner, str) and kind not in SERVERS:
        raise InputError(f"only {' and '.join(SERVERS)} have several people to choose an owner from")
    if kind in READERS:
        return list(READERS[kind](path))
    if kind in HISTORIES:
        return _if_readable(kind, path, HISTORIES[kind](path, progress))
    if kind in SERVERS:
        return list(_if_readable(kind, path, memory_servers.read(kind, path, owner)))
    raise InputError(f"cannot import {kind!r}; the kinds are {', '.join([*HISTORIES, *SERVERS, *READERS])}")


def _if_readable(kind: str, path: Path, records: Iterator[Record]) -> Iterable[Record]:
    opening = []
    for record in records:
        opening.append(record)
        if not isinstance(record, Skipped) or record.is_empty:
            return chain(opening, records)
    if skipped := next((record for record in opening if isinstance(record, Skipped)), None):
        raise FileError(path, f"nothing in it can be read as {kind}. {skipped.what}: {skipped.why}")
    return []


def import_from(
    workspace: Workspace,
    sources: Sources,
    llm: Llm | None,
    recorder: Recorder,
    records: Iterable[Record],
    result: Imported,
    progress: Progress | None,
) -> Imported:
    """Fills in `result`. Each step goes by what is on disk, so a run that was stopped goes on where it was."""
    learns = result.kind not in READERS and not result.dry_run
    with workspace.exclusive(wait=30):
        workspace.index.refresh(sweep=True, progress=progress)
        before = _knowledge(workspace) if learns else None
        _write(Run(workspace, "import", result.dry_run), recorder, records, result, progress)
    if before:
        workspace.index.refresh(sweep=True, progress=progress)
        run = Run(workspace, "extract")
        update_pages(run, extract(run, sources, llm, Manner(progress=progress)) if workspace.settings.extract else {})
        after = _knowledge(workspace)
        result.thoughts, result.to_confirm = len(after.thoughts - before.thoughts), after.to_confirm
        result.learned = [line for line in after.profile if line not in before.profile]
        result.notices += run.report.failures
    if not result.dry_run:
        workspace.index.sync(progress)
    return result


def _write(
    run: Run, recorder: Recorder, records: Iterable[Record], result: Imported, progress: Progress | None
) -> None:
    files = [record for record in records if isinstance(record, ImportedFile)] if isinstance(records, list) else []
    writer = NoteWriter(run, result, progress)
    writer.restore(files)  # first, as it may move our own folders
    conversations, notes = ConversationWriter(run, recorder, result), []
    for done, record in enumerate(records, 1):
        match record:
            case ImportedConversation():
                conversations.write(record)
                if progress and isinstance(records, list):
                    progress("Writing conversations", done, len(records))
            case ImportedNote():
                notes.append(record)
            case Skipped():
                result.skipped.append(f"{mask_secrets(storable(record.what))}: {record.why}")
            case Notice():
                result.notices.append(record.text)
    conversations.finish_batch()
    writer.write(notes)
    result.run = run.report.run


class _Knowledge(NamedTuple):
    thoughts: set[str]
    profile: list[str]
    to_confirm: int


def _knowledge(workspace: Workspace) -> _Knowledge:
    with workspace.index.current() as view:
        known = Known(view, OWNER, times.now())
        lines = [line.text for line in profile.lines(known, None)]
        return _Knowledge({told.note.id for told in known.thoughts}, lines, len(profile.to_be_confirmed(known)))
