"""Turning messages into thoughts, once each.

A cursor in state.db says where to go on from. The vault's ledger says which messages gave a thought or went to the
LLM, so losing the sidecar neither repeats a call nor brings back a thought that was deleted.
"""

from collections.abc import Iterator
from functools import cached_property

from vault_memory import priority
from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import ModelError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow, PassageRow
from vault_memory.jobs.extract import by_llm
from vault_memory.jobs.extract.cues import lasting_statements
from vault_memory.jobs.extract.thoughts import Extracted, message_key, plan_thought
from vault_memory.models.llm import ReplyError
from vault_memory.text.traits import ONLY_ASKS, traits_of
from vault_memory.text.words import content_words
from vault_memory.vault import ledger
from vault_memory.vault.markdown import as_text

_BAD_REPLIES_BEFORE_CUES = 3  # one message that the LLM cannot handle must not hold up the rest for ever


def waiting_conversations(engine: Engine) -> dict[int, tuple[str, str]]:
    """By row, the id and version of each conversation that has changed since its cursor was set."""
    cursors = engine.state.marks("extracted")
    with engine.index.database.read() as sql:
        versions = lookup.conversation_versions(sql)
    return {
        row: (name, version)
        for row, (name, version) in versions.items()
        if not cursors.get(name, "").startswith(version)
    }


def extract(run: Run, wait: float = 30) -> None:
    with run.engine.exclusive("extraction", wait):
        run.engine.index.refresh()
        try:
            _Extraction(run).catch_up()
        except ModelError as error:
            run.report.failures.append(f"extraction will be tried again: {error}")
        if run.report.changes:
            run.engine.index.refresh()


class _Extraction:
    def __init__(self, run: Run) -> None:
        self._run, self._engine = run, run.engine
        self._plan = Plan(run.engine)
        self._planned: set[tuple[str, str]] = set()

    @cached_property
    def _ledger(self) -> set[str]:
        return ledger.read(self._engine.vault)

    def catch_up(self) -> None:
        for conversation, version, messages in self._pending():
            size = by_llm.MESSAGES_PER_CALL if self._engine.llm else 200
            for start in range(0, len(messages), size):
                batch, skipped = messages[start : start + size], len(self._run.report.skipped)
                self._extract_from(conversation, batch)
                if self._run.held_back or len(self._run.report.skipped) > skipped or self._engine.index.syncer.stopping:
                    return
                self._advance(conversation, "", batch[-1].block)
            self._advance(conversation, version, self._last_block(conversation.id))

    def _pending(self) -> Iterator[tuple[NoteRow, str, list[PassageRow]]]:
        database, versions = self._engine.index.database, waiting_conversations(self._engine)
        with database.read() as sql:
            conversations = sorted(lookup.notes(sql, versions).values(), key=lambda note: (note.at, note.path))
        for conversation in conversations:
            name, version = versions[conversation.row]
            with database.read() as sql:
                if not lookup.notes(sql, [conversation.row]):
                    continue  # it was edited just now, and is met again under its new row
                passages = lookup.passages_after(sql, conversation.row, self._last_block(name))
            yield conversation._replace(id=name), version, [said for said in passages if said.block]

    def _last_block(self, conversation_id: str) -> str:
        return self._engine.state.mark("extracted", conversation_id).partition(" ")[2]

    def _advance(self, conversation: NoteRow, version: str, block: str) -> None:
        if not self._run.report.dry_run:
            self._engine.state.set_marks("extracted", {conversation.id: f"{version} {block}"})

    def _extract_from(self, conversation: NoteRow, batch: list[PassageRow]) -> None:
        priority.give_way()
        batch = [said for said in batch if not said.archived]
        thoughts, done = self._thoughts(conversation, batch)
        first = len(self._plan.changes)
        for said in done:
            own = [thought for thought in thoughts if thought.message is said]
            edits = [edit for thought in own for edit in plan_thought(self._plan, conversation, thought, self._planned)]
            self._plan.add("create", "a lasting statement", edits, ledger=[message_key(conversation.id, said.block)])
        self._run.apply(self._plan.changes[first:])

    def _thoughts(self, conversation: NoteRow, batch: list[PassageRow]) -> tuple[list[Extracted], list[PassageRow]]:
        """Also returns the messages to enter in the ledger."""
        llm, state = self._engine.llm, self._engine.state
        said_by_user = [said for said in batch if said.role == "user"]
        if llm and not conversation.private:
            telling = self._unread(conversation, [said for said in said_by_user if _tells_something(said.text)])
            bad_replies = f"bad replies {conversation.id} {telling[0].block}" if telling else ""
            if not telling or self._run.report.dry_run:
                return [], []
            if state.count(bad_replies) < _BAD_REPLIES_BEFORE_CUES:
                shown = [said for said in batch if said in telling or said.role != "user"]
                try:
                    return by_llm.propose(self._engine, llm, conversation, shown), telling
                except ReplyError:
                    state.count(bad_replies, add=1)
                    raise
        found = [
            Extracted(said, kind, as_text(sentence))
            for said in said_by_user
            for kind, sentence in lasting_statements(said.text)
        ]
        return found, self._unread(conversation, list(dict.fromkeys(thought.message for thought in found)))

    def _unread(self, conversation: NoteRow, messages: list[PassageRow]) -> list[PassageRow]:
        """Not in the ledger, and not already kept by the agent's own `remember`."""
        if not messages:
            return []
        with self._engine.index.database.read() as sql:
            citing = [link for link in lookup.links_to(sql, [conversation.row]) if link.kind == "source"]
            notes = lookup.notes(sql, {link.note for link in citing})
        kept = {link.block for link in citing if notes[link.note].origin != "extract"}
        return [
            m for m in messages if m.block not in kept and message_key(conversation.id, m.block) not in self._ledger
        ]


def _tells_something(text: str) -> bool:
    return len(content_words(text[:500])) > 1 and not traits_of(text) & ONLY_ASKS
