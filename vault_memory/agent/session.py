"""One conversation's use of a vault: what it is shown, what it adds and what it may see."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from vault_memory.agent.keeping import Keeping
from vault_memory.agent.tools import Tools
from vault_memory.core import limits
from vault_memory.core.concurrency import Thread, result_within
from vault_memory.core.errors import VaultMemoryError
from vault_memory.core.place import Place
from vault_memory.edits.mirror import mirror
from vault_memory.jobs.extract import pace
from vault_memory.jobs.pages.handoff import Offer, Turn, handoff_to_offer, write_handoff
from vault_memory.policy import people
from vault_memory.policy.people import Viewer
from vault_memory.recall import questions, reading
from vault_memory.recall.context import Held, Recall
from vault_memory.recall.items import Item
from vault_memory.recall.lines import Line, block_of, item_key
from vault_memory.recall.request import request_for
from vault_memory.recall.system_block import system_block
from vault_memory.runtime.engine import Engine
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.words import estimated_tokens, shortened
from vault_memory.vault.capture import note_id
from vault_memory.vault.conversation import Message

_SYSTEM_BLOCK_SECONDS = 3
_CATCH_UP_SECONDS = 1


@dataclass
class SessionMemory:
    """What a session has shown, as plain data. Items are known by their keys."""

    system_block: str = ""
    in_system_block: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)
    subject: str = ""  # the latest message that could be understood alone
    is_subject_private: bool = False
    has_begun: bool = False


class Session:
    """Made by `Memory.session`. It is light, and needs no closing."""

    def __init__(
        self,
        engine: Engine,
        conversation_id: str,
        place: Place,
        can_write: bool,
        parent: str,
        name: str,
        wake_worker: Callable[[bool], None],
    ) -> None:
        self._parts, self._place = engine, place
        self._can_write, self._wake_worker = can_write, wake_worker
        self._note = note_id(conversation_id, place)
        self._memory = SessionMemory()
        self._keeping = Keeping(engine, conversation_id, place, parent, can_write)
        if place.user:
            with suppress(VaultMemoryError):
                engine.state.identities.update({place.user: shortened(name, 60) or place.user})

    @property
    def _engine(self) -> Engine:
        return self._parts.if_open()

    @property
    def _viewer(self) -> Viewer:
        return people.viewer_at(self._place, self._engine.settings.owners)

    @healing
    def system_block(self) -> str:
        """The text for the system prompt. It stays the same until `compressed`, so that the prompt cache holds."""
        engine, memory = self._engine, self._memory
        if not memory.system_block:
            engine.index.catch_up(time.monotonic() + _SYSTEM_BLOCK_SECONDS)
            with engine.index.view() as view:
                memory.system_block, memory.in_system_block = system_block(
                    view, engine.settings, engine.state.core.all(), self._viewer, times.now(), self._keeping.writes
                )
        return memory.system_block

    def context(self, message: str, seconds: float = 4.0, *, give_up_after: float | None = None) -> str:
        """Recall for this message, without what the conversation holds already, and a notice if it is not saved.

        Past `seconds` it goes by keywords alone. Past `give_up_after` it raises BusyError, and nothing counts as shown.
        """
        now, memory, state = times.now(), self._memory, self._engine.state
        notice = self._keeping.begin_turn(message, now)
        half = limits.QUERY_CHARS // 2
        asked = message if len(message) <= 2 * half else message[:half] + message[-half:]

        @healing
        def find() -> tuple[list[Line], Offer | None]:
            handoff = self._handoff(asked)
            spent = estimated_tokens(handoff.line.text) + 1 if handoff else 0
            return self._recalled(asked, now, seconds, spent), handoff

        lines, handoff = find() if give_up_after is None else result_within(give_up_after, Thread.RECALL, find)
        memory.shown.update(line.key for line in lines)
        memory.has_begun = True
        if not questions.is_follow_up(asked):
            memory.subject, memory.is_subject_private = asked, self._keeping.is_private
        state.record_use((note for line in lines for note in line.notes), now.timestamp())
        if handoff:
            state.offered.update(handoff.mark)
            memory.shown.add(handoff.line.key)
            lines.insert(0, handoff.line)
        state.record_given(time.time(), self._note, [(line.id, line.line_in_file) for line in lines])
        return "\n\n".join(filter(None, [block_of(lines), notice]))

    def record(self, messages: Sequence[Message]) -> None:
        """Appends one turn, durably, unless the speaker, this session or the vault's settings forbid it."""
        self._parts.if_open()
        self._keeping.record(messages)
        self._memory.has_begun = True

    def call_tool(self, name: str, arguments: object) -> str:
        """A JSON object, which has the key `error` if nothing was done."""
        try:
            result = Tools(self._engine, self._viewer, self._can_write, self._keeping).call(name, arguments)
        except VaultMemoryError as error:
            result = {"error": str(error)}
        return json.dumps(result, ensure_ascii=False)

    def mirror(self, text: str, replaces: str = "", domain: str = "memory") -> None:
        """Copies an entry of the host's own memory. `replaces` is part of an older entry; no `text` removes that."""
        if self._keeping.writes:
            kept = "" if self._keeping.is_off_the_record else self._keeping.masked(text)
            mirror(self._engine.workspace, kept, replaces, domain, self._viewer)

    @healing
    def hand_off(self) -> None:
        """Notes where the project's work stands. Calling it again changes nothing."""
        if self._engine.llm and self._keeping.writes:
            pace.note_lull(self._engine.state)
            self._wake_worker(False)
        if self._keeping.captures and self._place.project and self._engine.settings.handoffs:
            write_handoff(self._engine.workspace, self._note, self._viewer)

    def compressed(self) -> None:
        """The model no longer holds the conversation so far, so all of it may be recalled again."""
        self._memory.shown.clear()
        self._memory.system_block = ""
        self._engine.state.compressed.update({self._note: str(time.time())})
        if self._engine.llm and self._keeping.writes:
            pace.note_lull(self._engine.state)
            self._engine.state.to_review.update({self._note: "yes"})
            self._wake_worker(True)

    def _recalled(self, message: str, now: datetime, seconds: float, spent: int) -> list[Line]:
        engine, memory = self._engine, self._memory
        held_since = float(engine.state.compressed.get(self._note) or 0)

        def held(item: Item) -> Held:
            said, key = item.source or item, item_key(item.id, item.passage.text)
            own = said.note.id == self._note and said.passage.at > held_since
            if own or key in memory.shown:
                return Held.IN_CONVERSATION
            return Held.IN_SYSTEM_BLOCK if key in memory.in_system_block and not item.said_in else Held.NOWHERE

        others_wrote = engine.recorder.latest not in ("", self._note)
        request = request_for(now, {}, viewer=self._viewer, unasked=True, seconds=seconds, await_appended=others_wrote)
        earlier = self._subject() if questions.is_follow_up(message) else ""
        if earlier and not (message := questions.with_earlier(message, earlier)):
            return []
        request = replace(request, conversation=self._note, opens_conversation=not (memory.has_begun or earlier))
        request = replace(request, is_private=self._keeping.is_private or bool(earlier and memory.is_subject_private))
        return Recall(engine.sources, request, held, spent).lines(message)

    def _subject(self) -> str:
        """A host may make a new session for each turn, so the conversation's note is read if need be."""
        if self._memory.subject:
            return self._memory.subject
        self._engine.index.catch_up(time.monotonic() + _CATCH_UP_SECONDS)
        asked = reading.last_asked(self._engine.index, self._note, self._viewer)
        return next((text for text in asked if not questions.is_follow_up(text)), "")

    def _handoff(self, message: str) -> Offer | None:
        engine, settings = self._engine, self._engine.settings
        if not (self._place.project and self._can_write and settings.handoffs and settings.auto_recall):
            return None
        engine.index.catch_up(time.monotonic() + _CATCH_UP_SECONDS)
        turn = Turn(self._note, message, is_first=not self._memory.has_begun, tokens=settings.context_tokens // 2)
        offer = handoff_to_offer(engine.index, engine.state.offered, turn, self._viewer)
        return offer if offer and offer.line.key not in self._memory.shown else None
