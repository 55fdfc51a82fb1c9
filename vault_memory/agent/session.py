"""One conversation's use of a vault: what it is shown, what it adds and what it may see."""

import json
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from vault_memory import limits
from vault_memory.agent.tools import Tools
from vault_memory.engine import Engine
from vault_memory.errors import VaultMemoryError
from vault_memory.jobs.handoff import take_handoff, write_handoff
from vault_memory.jobs.mirror import mirror
from vault_memory.place import Place
from vault_memory.recall import overview
from vault_memory.recall.context import build_context, item_key
from vault_memory.recall.items import Item
from vault_memory.recall.scope import Viewer, viewer_at
from vault_memory.recall.search import request_for
from vault_memory.sidecar import healing
from vault_memory.text import times
from vault_memory.text.words import rough_stems, shortened
from vault_memory.vault import links
from vault_memory.vault.capture import block_of, note_id
from vault_memory.vault.conversation import Message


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
        think_soon: Callable[[], None],
    ) -> None:
        self._engine, self._id, self._place, self._parent = engine, conversation_id, place, parent
        self._can_write, self._think_soon = can_write, think_soon
        self._note = note_id(conversation_id, place)
        self._shown: set[str] = set()
        self._in_system_block: set[str] = set()
        self._asked: Message | None = None
        self._recorded_early: dict[str, str] = {}
        self._handoff_due = bool(place.project)
        if place.user:
            with suppress(VaultMemoryError):
                engine.state.set_marks("identity", {place.user: shortened(name, 60) or place.user})

    @property
    def _viewer(self) -> Viewer:
        return viewer_at(self._place, self._engine.settings.owners)

    @property
    def _writes(self) -> bool:
        return self._can_write and not self._engine.settings.read_only

    @property
    def _captures(self) -> bool:
        return self._writes and self._engine.settings.capture

    @cached_property
    @healing
    def _system_block(self) -> str:
        self._engine.index.catch_up(time.monotonic() + 3)
        text, keys = overview.system_block(self._engine, self._viewer, times.now(), self._writes)
        self._in_system_block = set(keys)
        return text

    def system_block(self) -> str:
        """The same bytes until `compressed`, so that the model's prompt cache holds."""
        return self._system_block

    @healing
    def context(self, message: str, seconds: float = 4.0) -> str:
        """Recall for this message, without what the conversation holds already. Past `seconds`, by keywords alone."""
        engine, now = self._engine, times.now()
        self._asked = Message("user", message, at=now, id=secrets.token_hex(6))
        held_since = float(engine.state.mark("compressed", self._note) or 0)

        def held(item: Item) -> bool:
            said, key = item.source or item, item_key(item.id, item.passage.text)
            own = said.note.id == self._note and said.passage.at > held_since
            return own or key in self._shown or key in self._in_system_block

        others_wrote = engine.recorder.latest not in ("", self._note)
        request = request_for(now, {}, viewer=self._viewer, unasked=True, seconds=seconds, await_appended=others_wrote)
        half = limits.QUERY_CHARS // 2
        context = build_context(
            engine, message if len(message) <= 2 * half else message[:half] + message[-half:], request, held
        )
        self._shown.update(context.keys)
        if self._handoff_due and self._can_write and engine.settings.handoffs:
            self._handoff_due = False
            context.lines += filter(None, [take_handoff(engine, self._note, self._viewer)])
        return context.text

    def record(self, messages: Sequence[Message]) -> None:
        """Appends one turn, durably, unless this session or the vault's settings forbid it."""
        if self._asked and any(said.text == self._asked.text for said in messages):
            self._asked = None
        if self._captures:
            self._append(
                [
                    replace(said, id=self._recorded_early.pop(said.text, said.id)) if said.role == "user" else said
                    for said in messages
                ]
            )
            with suppress(VaultMemoryError):  # the turn is kept; only the count for think is lost
                self._engine.state.count("turns", add=1)

    def call_tool(self, name: str, arguments: object) -> str:
        """A JSON object, which has the key `error` if nothing was done."""
        try:
            result = healing(Tools(self._engine, self._viewer, self._can_write, self._cite).call)(name, arguments)
        except VaultMemoryError as error:
            result = {"error": str(error)}
        return json.dumps(result, ensure_ascii=False)

    @healing
    def mirror(self, text: str, replaces: str = "", domain: str = "memory") -> None:
        """Copies an entry of the host's own memory. `replaces` is part of an older entry; no `text` removes that."""
        if self._writes:
            mirror(self._engine, text, replaces, domain, self._viewer)

    @healing
    def hand_off(self) -> None:
        """Notes where the project's work stands. Calling it again changes nothing."""
        if self._captures and self._place.project and self._engine.settings.handoffs:
            write_handoff(self._engine, self._note, self._viewer)

    def compressed(self) -> None:
        """The model no longer holds the conversation so far, so all of it may be recalled again."""
        self._shown.clear()
        self.__dict__.pop("_system_block", None)
        self._engine.state.set_marks("compressed", {self._note: str(time.time())})
        if self._engine.llm and self._writes:
            self._think_soon()

    def _append(self, messages: Sequence[Message]) -> None:
        self._engine.index.touch(self._engine.recorder.record(self._id, messages, self._place, self._parent))

    def _cite(self, text: str) -> str:
        """The turn is not over, so its message is recorded now. Correcting the note then corrects that message too."""
        asked, stems = self._asked, rough_stems(text[:2000])
        if not (
            asked and asked.id and self._captures and 3 * len(stems & rough_stems(asked.text[:5000])) >= len(stems) > 0
        ):
            return ""
        self._append([asked])
        self._recorded_early[asked.text] = asked.id
        return links.wikilink(links.stem(self._engine.recorder.latest_path), block_of(asked.id))
