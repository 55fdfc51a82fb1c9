"""Turning messages into thoughts, once each.

A cursor in state.db says where to go on from. The vault's ledger says which messages gave a thought or went to the
LLM, so losing the sidecar neither repeats a call nor brings back a thought that was deleted.
"""

from collections.abc import Iterator
from functools import cached_property

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core import priority
from vault_memory.core.concurrency import Guards
from vault_memory.core.errors import ModelError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract.by_llm import ByLlm
from vault_memory.jobs.extract.cues import ByCues
from vault_memory.jobs.extract.older_thoughts import cite_older_thoughts
from vault_memory.jobs.extract.retractions import retire_retracted
from vault_memory.jobs.extract.thoughts import Batch, Extractor, plan_thought
from vault_memory.models.llm import Llm
from vault_memory.recall.request import Sources
from vault_memory.vault import kinds, ledger


def waiting_conversations(workspace: Workspace) -> dict[int, tuple[str, str]]:
    """By row, the id and version of each conversation that has changed since its cursor was set."""
    cursors = workspace.state.extracted.all()
    with workspace.index.read() as sql:
        versions = lookup.conversation_versions(sql)
    return {
        row: (name, version)
        for row, (name, version) in versions.items()
        if not cursors.get(name, "").startswith(version)
    }


def extract(run: Run, sources: Sources, llm: Llm | None, wait: float = 30) -> None:
    workspace = run.workspace
    extractor = ByLlm(llm, sources, workspace.state, run.report.dry_run) if llm else ByCues()
    with workspace.exclusive(Guards.EXTRACTION, wait):
        workspace.index.refresh()
        if not run.report.dry_run:
            cite_older_thoughts(workspace)
        try:
            _Extraction(run, extractor).catch_up()
        except ModelError as error:
            run.report.failures.append(f"extraction will be tried again: {error}")
        if run.report.changes:
            workspace.index.refresh()


class _Extraction:
    def __init__(self, run: Run, extractor: Extractor) -> None:
        self._run, self._extractor, self._workspace = run, extractor, run.workspace
        self._plan = Plan(run.workspace)
        self._made: dict[tuple[str, str], str] = {}

    def catch_up(self) -> None:
        size = self._extractor.batch_size
        for conversation, version, messages in self._pending():
            for start in range(0, len(messages), size):
                batch, skipped = messages[start : start + size], len(self._run.report.skipped)
                self._extract_from(conversation, batch)
                if self._run.held_back or len(self._run.report.skipped) > skipped or self._workspace.closed.is_set():
                    return
                self._advance(conversation, "", batch[-1].block)
            self._advance(conversation, version, self._last_block(conversation.id))

    def _pending(self) -> Iterator[tuple[NoteRow, str, list[PassageRow]]]:
        """Each waiting conversation, oldest first, with its version and the messages past its cursor."""
        index, versions = self._workspace.index, waiting_conversations(self._workspace)
        with index.read() as sql:
            conversations = sorted(lookup.notes(sql, versions).values(), key=lambda note: (note.at, note.path))
        for row in (conversation.row for conversation in conversations):
            name, version = versions[row]
            with index.read() as sql:
                if not (conversation := lookup.notes(sql, [row]).get(row)):
                    continue  # it was edited just now, and is met again under its new row
                passages = lookup.passages_after(sql, conversation.row, self._last_block(name))
            yield conversation._replace(id=name), version, [said for said in passages if said.is_message]

    def _last_block(self, conversation_id: str) -> str:
        return self._workspace.state.extracted.get(conversation_id).partition(" ")[2]

    def _advance(self, conversation: NoteRow, version: str, block: str) -> None:
        if not self._run.report.dry_run:
            self._workspace.state.extracted.update({conversation.id: f"{version} {block}"})

    def _extract_from(self, conversation: NoteRow, messages: list[PassageRow]) -> None:
        priority.give_way()
        in_use = [said for said in messages if not said.archived]
        found = self._extractor.extract(Batch(conversation, in_use, lambda some: self._unread(conversation, some)))
        first = len(self._plan.changes)
        for said, thoughts in found.items():
            planned = [plan_thought(self._plan, conversation, one, self._made) for one in thoughts]
            edits = [edit for one in planned for edit in one.edits]
            keys = [_key(conversation, said), *(key for one in planned for key in one.ledger)]
            sources = [conversation, *(note for one in thoughts for note in one.drawn_on)]
            self._plan.add("create", "a lasting statement", edits, rests_on=sources, ledger=keys)
        self._run.apply(self._plan.changes[first:])
        if retire_retracted(self._run, conversation, in_use):
            self._plan = Plan(self._workspace)  # the old one still holds the files that were moved

    def _unread(self, conversation: NoteRow, messages: list[PassageRow]) -> list[PassageRow]:
        """Those that are not in the ledger, and that the agent's own `remember` has not kept already."""
        if not messages:
            return []
        with self._workspace.index.read() as sql:
            citing = lookup.citing(sql, [conversation.row])
        kept = {link.block for link, thought in citing if thought.kind is not kinds.EXTRACTED}
        return [said for said in messages if said.block not in kept and _key(conversation, said) not in self._ledger]

    @cached_property
    def _ledger(self) -> set[str]:
        return ledger.read(self._workspace.vault)


def _key(conversation: NoteRow, said: PassageRow) -> str:
    return ledger.extracted_key(conversation.id, said.block)
