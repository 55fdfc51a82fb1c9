"""One conversation's use of a vault: what it is shown, what it adds and what it may see."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from vault_memory.agent.keeping import Keeping
from vault_memory.agent.tools import Tools
from vault_memory.core import limits
from vault_memory.core.concurrency import Thread, result_within
from vault_memory.core.errors import VaultMemoryError
from vault_memory.core.monitoring import monitored
from vault_memory.core.place import Place
from vault_memory.core.settings import Settings
from vault_memory.edits.remember import mirror
from vault_memory.index import lookup
from vault_memory.jobs.extract.waiting import note_lull
from vault_memory.jobs.pages.handoff import Offer, Turn, handoff_to_offer, thread_of, write_handoff
from vault_memory.policy import people
from vault_memory.policy.people import Viewer
from vault_memory.recall import questions, reading
from vault_memory.recall.context import Held, Recall
from vault_memory.recall.fitted import chance_of
from vault_memory.recall.items import Item
from vault_memory.recall.known import LINE_CHARS, Known
from vault_memory.recall.lines import Line, block_of, item_key
from vault_memory.recall.orders import Orders, WishesGiven
from vault_memory.recall.request import request_for
from vault_memory.recall.system_block import system_block
from vault_memory.runtime.engine import Engine
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.activity import ToolCall, activity_line
from vault_memory.text.digest import digest
from vault_memory.text.words import estimated_tokens, shortened
from vault_memory.vault import intake
from vault_memory.vault.capture import note_id
from vault_memory.vault.conversation import Message

_SYSTEM_BLOCK_SECONDS = 3
_CATCH_UP_SECONDS = 1
_BEARS_ON_IT = 0.05  # the chance that it is the item needed. Recall gives others too, as there is room


@dataclass
class SessionMemory:
    """What a session has shown, as plain data. Items are known by their keys."""

    system_block: str = ""
    in_system_block: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)
    subject: str = ""  # the latest message that could be understood alone
    is_subject_private: bool = False
    has_begun: bool = False
    held_since: float = 0  # of its own conversation, the model holds only what is later
    owes_handoff: bool = False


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
        self._keeping = Keeping(engine, conversation_id, place, parent, can_write, (place.group and name) or None)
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
    def begin(self, holds_history: bool = True) -> None:
        """For when a host starts or takes up this conversation. Writes the handoff that one before it never got.

        Without `holds_history`, the model may lack what was said in it so far, so that may be recalled.
        """
        if not holds_history:
            self._memory.held_since = time.time()
        unfinished = self._engine.state.unfinished.get(self._thread) if self._thread else ""
        if unfinished and unfinished != self._note:
            self._write_handoff(unfinished)

    @monitored("system_block")
    @healing
    def system_block(self) -> str:
        """The text for the system prompt. It stays the same until `compressed`, so that the prompt cache holds."""
        engine, memory = self._engine, self._memory
        if not memory.system_block:
            engine.index.catch_up(time.monotonic() + _SYSTEM_BLOCK_SECONDS)
            with engine.index.view() as view:
                known = Known(view, self._viewer, times.now())
                memory.system_block, memory.in_system_block = self._block(known, engine.settings)
                given = self._orders(known).all_given()
            given.save(engine.state.wishes, self._note)
        return memory.system_block

    @monitored("recall")
    def context(self, message: str, seconds: float = 4.0, *, give_up_after: float | None = None) -> str:
        """Recall for this message, without what the conversation holds already, and a notice if it is not saved.

        Past `seconds` it goes by keywords alone. Past `give_up_after` it raises BusyError, and nothing counts as shown.
        """
        now, memory, state = times.now(), self._memory, self._engine.state
        notice = self._keeping.begin_turn(message, now)
        half = limits.QUERY_CHARS // 2
        asked = message if len(message) <= 2 * half else message[:half] + message[-half:]

        @healing
        def find() -> tuple[list[Line], Offer | None, WishesGiven | None]:
            handoff, (wishes, given) = self._handoff(asked), self._new_wishes(now)
            spent = sum(estimated_tokens(line.text) + 1 for line in (*wishes, *([handoff.line] if handoff else [])))
            recalled = self._recalled(asked, now, seconds, spent, {line.key for line in wishes})
            return [*wishes, *recalled], handoff, given

        lines, handoff, given = find() if give_up_after is None else result_within(give_up_after, Thread.RECALL, find)
        if given:
            given.save(state.wishes, self._note)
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

    @monitored("capture")
    def record(self, messages: Sequence[Message], tool_calls: Iterable[ToolCall] = ()) -> None:
        """Appends one turn, durably, unless the speaker, this session or the vault's settings forbid it.

        With the setting `capture_tools`, a line on the `tool_calls`, each a name and arguments, goes before the reply.
        """
        messages = intake.checked(list(messages))
        if self._engine.settings.capture_tools and (line := activity_line(tool_calls)):
            at = next((at for at, said in enumerate(messages) if said.role == "assistant"), len(messages))
            reply_id = messages[at].id if at < len(messages) else None
            messages.insert(at, Message("assistant", line, id=reply_id and digest("tools", reply_id)))
        self._keeping.record(messages)
        self._note_progress()

    @monitored("capture")
    def record_question(self) -> None:
        """Appends the message last given to `context`, for a turn that may get no reply. `record` adds no copy."""
        self._parts.if_open()
        if self._keeping.turn:
            self._keeping.record_question()
            self._note_progress()

    @monitored("tool")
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
            kept = self._keeping.masked(text) if self._keeping.may_mirror(text) else ""
            mirror(self._engine.workspace, kept, replaces, domain, self._viewer)

    @healing
    def hand_off(self) -> None:
        """Notes where the project's work, or a gateway's chat, stands. Calling it again changes nothing."""
        if self._engine.llm and self._keeping.writes:
            note_lull(self._engine.state)
            self._wake_worker(False)
        self._write_handoff(self._note)
        self._memory.owes_handoff = False

    def compressed(self) -> None:
        """The model no longer holds the conversation so far, so all of it may be recalled again."""
        self._memory.shown.clear()
        self._memory.system_block = ""
        self._engine.state.compressed.update({self._note: str(time.time())})
        if self._engine.llm and self._keeping.writes:
            note_lull(self._engine.state)
            self._engine.state.to_review.update({self._note: "yes"})
            self._wake_worker(True)

    @property
    def _thread(self) -> str:
        """Empty if it is to have no handoff."""
        return thread_of(self._place) if self._engine.settings.handoffs else ""

    def _write_handoff(self, conversation: str) -> None:
        if self._keeping.captures and self._thread:
            write_handoff(self._engine.workspace, conversation, self._viewer)
            if self._engine.state.unfinished.get(self._thread) == conversation:
                self._engine.state.unfinished.update({self._thread: ""})

    def _note_progress(self) -> None:
        """A host may be killed, or drop a session without ending it. The next one then writes its handoff."""
        self._memory.has_begun = True
        if not self._memory.owes_handoff and self._keeping.captures and self._thread:
            with suppress(VaultMemoryError):  # the turn is kept all the same
                self._engine.state.unfinished.update({self._thread: self._note})
                self._memory.owes_handoff = True

    def _block(self, known: Known, settings: Settings) -> tuple[str, set[str]]:
        return system_block(known, settings, self._engine.state.core.all(), self._keeping.writes)

    def _withheld(self, texts: list[str]) -> set[str]:
        """Those that this agent is not to be given unless they bear on a message."""
        return set()

    def _orders(self, known: Known) -> Orders:
        return Orders(known, self._engine.vault, self._place.project)

    def _new_wishes(self, now: datetime) -> tuple[list[Line], WishesGiven | None]:
        """Those that are newer than the system block, and what to store once they have reached the agent."""
        engine, settings = self._engine, self._engine.settings
        if not (settings.auto_recall and (given := WishesGiven.load(engine.state.wishes, self._note))):
            return [], None
        engine.index.catch_up(time.monotonic() + _CATCH_UP_SECONDS)
        with engine.index.view() as view:
            if lookup.notes_version(view.sql) == given.notes_version:
                return [], None
            orders = self._orders(Known(view, self._viewer, now))
            new, given = orders.new_since(given, self._note, settings.context_tokens // 3)
        withheld = self._withheld([wish.text for wish in new])
        return [wish.line() for wish in new if wish.text not in withheld and wish.key not in self._memory.shown], given

    def _recalled(self, message: str, now: datetime, seconds: float, spent: int, coming: set[str]) -> list[Line]:
        engine, memory = self._engine, self._memory
        held_since = max(float(engine.state.compressed.get(self._note) or 0), memory.held_since)

        def held(item: Item) -> Held:
            said, key = item.source or item, item_key(item.id, item.passage.text)
            own = said.note.id == self._note and said.passage.at > held_since
            if own or key in memory.shown or key in coming:
                return Held.IN_CONVERSATION
            if chance_of(item.score) < _BEARS_ON_IT and self._withheld([shortened(item.passage.text, LINE_CHARS)]):
                return Held.AS_PERSONAL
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
        if not (self._thread and self._can_write and settings.auto_recall):
            return None
        engine.index.catch_up(time.monotonic() + _CATCH_UP_SECONDS)
        turn = Turn(self._note, message, is_first=not self._memory.has_begun, tokens=settings.context_tokens // 2)
        offer = handoff_to_offer(engine.index, engine.state.offered, turn, self._viewer, self._withheld)
        return offer if offer and offer.line.key not in self._memory.shown else None
