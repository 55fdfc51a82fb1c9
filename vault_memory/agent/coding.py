"""Claude Code and Codex. Each of their hooks is a process of its own, so a session is saved between events."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from vault_memory.agent.keeping import Turn
from vault_memory.agent.session import Session
from vault_memory.core.concurrency import Thread, result_within
from vault_memory.core.errors import BusyError, InputError, NotFoundError, VaultMemoryError
from vault_memory.core.hermes import project_of
from vault_memory.core.monitoring import monitored
from vault_memory.core.place import CODING_AGENTS, Place
from vault_memory.core.settings import Settings
from vault_memory.edits.archive import archive
from vault_memory.edits.erase import erase
from vault_memory.importers import claude_code, codex
from vault_memory.importers.records import id_in_turn
from vault_memory.index import lookup
from vault_memory.index.lookup import PassageRow
from vault_memory.index.refresher import one_look
from vault_memory.recall.discretion import Discretion
from vault_memory.recall.items import message_ref
from vault_memory.recall.known import Known
from vault_memory.recall.system_block import work_block
from vault_memory.runtime.engine import Engine
from vault_memory.runtime.turn import catch_up_briefly, follow_profile, has_work_left
from vault_memory.text import times
from vault_memory.text.secrets import fingerprint, recognised
from vault_memory.text.withholding import Wish, is_request_for
from vault_memory.text.wrappers import typed_in_coding_agent
from vault_memory.vault.capture import block_of
from vault_memory.vault.conversation import Message
from vault_memory.vault.intake import checked_conversation_id

_TOOL_CALLS = {"claude-code": claude_code.last_tool_calls, "codex": codex.last_tool_calls}
_BRIEF_SECONDS, _CATCH_UP_SECONDS, _RECALL_SECONDS, _GIVE_UP_SECONDS = 2.0, 4.0, 4.0, 6.0
_MOST_START_TOKENS = 2000  # both hosts cut what is over 10,000 characters
_SESSIONS_KEPT = 200
_LONGEST_TURN_SECONDS = 1800
_WHICH_TO_PAUSE = (
    "nothing was changed, as several conversations are under way in this project and this call does not say which is "
    "meant. Try again when the others have finished, or have the user run `vault-memory pause` with one of: {}"
)
_SEARCHED_CHARS = 50_000  # for a secret that was said earlier


@dataclass
class _Saved:
    """No words of the conversation, so that nothing which is forgotten lives on here."""

    at: float  # of its last prompt. It is first, so that sessions sort by their JSON
    project: str
    in_system_block: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    has_begun: bool = False
    is_subject_private: bool = False
    turn: str = ""  # the host's id for it
    awaits_reply: bool = False
    asked: str = ""  # the id of the message that began this turn
    withholding: str = ""  # the name of a Wish, if this turn is not to be saved
    secrets: list[str] = field(default_factory=list)  # as fingerprints
    plain_secrets: list[str] = field(default_factory=list)

    @property
    def is_busy(self) -> bool:
        return self.awaits_reply and self.at > time.time() - _LONGEST_TURN_SECONDS  # an interrupted turn never ends


class CodingAgent:
    """Made by `Memory.coding_agent`. `on_tools` tells the agent how to reach memory if it has no MCP server."""

    def __init__(self, engine: Engine, name: str, on_tools: str) -> None:
        if name not in CODING_AGENTS:
            raise InputError(f"unknown assistant {name!r}; the assistants are {', '.join(CODING_AGENTS)}")
        self._engine, self._name, self._on_tools = engine, name, on_tools

    @monitored("hook")
    @one_look()
    def handle(self, event: Mapping[str, Any]) -> str:
        """Acts on one event of the host's. Returns what its model is to be told, which may be nothing."""
        if event.get("agent_id"):  # a subagent's, whose "user" is the parent agent
            return ""
        session = self._session(checked_conversation_id(event.get("session_id")), _text(event, "cwd"))
        turn = _text(event, "prompt_id") or _text(event, "turn_id")
        match event.get("hook_event_name"):
            case "SessionStart":
                return session.start(_text(event, "source"))
            case "UserPromptSubmit":
                return session.prompt(typed_in_coding_agent(_text(event, "prompt")), turn)
            case "Stop":
                session.reply(_text(event, "last_assistant_message"), turn, _text(event, "transcript_path"))
            case "PreCompact":
                session.hand_off()
            case "SessionEnd":
                session.end()
        return ""

    @property
    def has_work_left(self) -> bool:
        """Whether `Memory.tend` would have anything to do."""
        return has_work_left(self._engine)

    def call_tool(self, folder: str, name: str, arguments: object) -> str:
        """As `Session.call_tool`. MCP names no conversation, so it is the one in that project that awaits a reply."""
        project, stored = project_of(folder), self._engine.state.hooked.all()
        own = {
            key.partition(" ")[2]: _Saved(**json.loads(stored[key]))
            for key in stored
            if key.startswith(f"{self._name} ")
        }
        here = sorted(
            (one for one in own if own[one].project == project), key=lambda one: (own[one].is_busy, own[one].at)
        )
        busy = [one for one in here if own[one].is_busy]
        if len(busy) > 1 and isinstance(arguments, dict) and arguments.get("pause_capture") is not None:
            return json.dumps({"error": _WHICH_TO_PAUSE.format(", ".join(busy))})
        return self._session(here[-1] if here else "mcp", folder).call_in_turn(name, arguments, len(busy) == 1)

    def _session(self, conversation_id: str, folder: str) -> "_CodingSession":
        """It stays in the project in which it began, wherever the agent's shell has gone since."""
        saved = _Saved(time.time(), project_of(folder))
        with suppress(VaultMemoryError, ValueError, TypeError):  # there is none yet, or it cannot be read
            saved = _Saved(**json.loads(self._engine.state.hooked.get(f"{self._name} {conversation_id}")))
        return _CodingSession(self._engine, self._name, conversation_id, saved, self._on_tools)


class _CodingSession(Session):
    def __init__(self, engine: Engine, agent: str, conversation_id: str, saved: _Saved, on_tools: str) -> None:
        place = Place(agent, project=saved.project)
        super().__init__(engine, conversation_id, place, True, "", "", lambda to_think: None)
        self._key, self._saved, self._on_tools = f"{agent} {conversation_id}", saved, on_tools
        memory = self._memory
        memory.in_system_block, memory.shown = set(saved.in_system_block), set(saved.shown)
        memory.has_begun, memory.is_subject_private = saved.has_begun, saved.is_subject_private

    def start(self, source: str) -> str:
        if source in ("compact", "clear"):
            self.compressed()
        if source == "resume" and self._engine.state.wishes.get(self._note):
            return ""  # the host still holds the block, and the next prompt brings what has changed
        with suppress(BusyError):
            result_within(_CATCH_UP_SECONDS, Thread.RECALL, self._catch_up)
        block = result_within(_GIVE_UP_SECONDS, Thread.RECALL, self.system_block)
        self._save()
        return block

    def prompt(self, typed: str, turn: str) -> str:
        if not typed:
            return ""
        try:
            with suppress(BusyError):
                result_within(_BRIEF_SECONDS, Thread.RECALL, partial(follow_profile, self._engine))
            return self.context(typed, _RECALL_SECONDS, give_up_after=_GIVE_UP_SECONDS)
        finally:  # whatever became of recall
            self._keep_prompt(typed, turn)

    def reply(self, text: str, turn: str, transcript: str) -> None:
        calls = []
        if self._engine.settings.capture_tools and transcript:
            calls = _TOOL_CALLS[self._place.platform](Path(transcript))
        self._resume_turn("", text)
        name = id_in_turn(turn, "assistant", text) if turn else None
        self.record([Message("assistant", text, id=name)] if text.strip() else [], calls)
        self._saved.awaits_reply = False
        self._save()

    def end(self) -> None:
        self._saved.secrets, self._saved.plain_secrets, self._saved.awaits_reply = [], [], False
        self._save()
        self._engine.state.hooked.keep_latest(_SESSIONS_KEPT)
        self.hand_off()

    def call_in_turn(self, name: str, arguments: object, is_surely_this_turn: bool) -> str:
        self._engine.index.catch_up(time.monotonic() + _BRIEF_SECONDS)
        asked = next((said for said in self._last_messages() if said.message_id == self._saved.asked), None)
        self._resume_turn(asked.text if asked else "", "\n".join(_texts_in(arguments)))
        result = self.call_tool(name, arguments)
        turn = self._keeping.turn if is_surely_this_turn else None
        if turn and turn.forgotten and is_request_for(turn.forgotten, [turn.asked.text], is_same_turn=True):
            self._saved.withholding = self._saved.withholding or Wish.FORGET.name
            self._save()
            if asked:
                self._forget_request(turn.forgotten.is_erased)
        return result

    def _block(self, known: Known, settings: Settings) -> tuple[str, set[str]]:
        tokens = min(settings.system_tokens, _MOST_START_TOKENS)
        return work_block(known, self._orders(known), self._discretion, tokens, self._keeping.writes, self._on_tools)

    def _withheld(self, texts: list[str]) -> set[str]:
        return self._discretion.personal(texts) if texts else set()

    @cached_property
    def _discretion(self) -> Discretion:
        with self._engine.index.view() as view:
            return Discretion(Known(view, self._viewer, times.now()), self._engine.models)

    def _catch_up(self) -> None:
        self.begin()
        catch_up_briefly(self._engine)

    def _keep_prompt(self, typed: str, turn: str) -> None:
        """At once, as an interrupted turn has no further event."""
        keeping, saved = self._keeping, self._saved
        keeping.begin_turn(typed, times.now(), id_in_turn(turn, "user", typed) if turn else "")
        assert keeping.turn
        last_reply = next((said.text for said in self._last_messages()[-1:] if said.role == "assistant"), "")
        known = self._recognised(typed, saved.secrets)
        keeping.intake.resume(known, [], last_reply)
        saved.at, saved.asked = time.time(), keeping.turn.asked.id or ""
        if turn and turn == saved.turn and saved.awaits_reply and saved.withholding:  # more, while the model works
            keeping.turn.wish = keeping.turn.wish or Wish[saved.withholding]
        saved.turn, saved.awaits_reply = turn, True
        saved.withholding = keeping.turn.wish.name if keeping.turn.wish else ""
        try:
            self.record_question()
        finally:
            lasting, plain = ([fingerprint(one, self._key) for one in some] for some in keeping.intake.secrets)
            saved.secrets, saved.plain_secrets = [*dict.fromkeys([*saved.secrets, *lasting])], plain
            self._save()

    def _resume_turn(self, asked: str, to_mask: str) -> None:
        saved = self._saved
        if saved.asked:
            wish = Wish[saved.withholding] if saved.withholding else None
            self._keeping.turn = Turn(Message("user", asked, id=saved.asked), wish, is_recorded_early=True)
        lasting, plain = (self._recognised(to_mask, marks) for marks in (saved.secrets, saved.plain_secrets))
        self._keeping.intake.resume(lasting, plain, "")

    def _recognised(self, text: str, fingerprints: list[str]) -> list[str]:
        return recognised(text[:_SEARCHED_CHARS], set(fingerprints), self._key)

    def _forget_request(self, is_erased: bool) -> None:
        """It was saved before the agent could show it to be a request to forget."""
        with self._engine.index.read() as sql:
            notes = lookup.notes_with_id(sql, self._note)
        references = [message_ref(note, block_of(self._saved.asked)) for note in notes]
        with suppress(NotFoundError):  # it went with what it named
            if is_erased:
                erase(self._engine.workspace, references, None, self._viewer, dry_run=False, by_agent=True)
            else:
                archive(self._engine.workspace, references, self._viewer)

    def _last_messages(self) -> list[PassageRow]:
        with suppress(VaultMemoryError), self._engine.index.read() as sql:
            notes = lookup.notes_with_id(sql, self._note)
            return [said for note in notes for said in lookup.last_passages(sql, note.row)]
        return []

    def _save(self) -> None:
        memory = self._memory
        saved = replace(
            self._saved,
            in_system_block=sorted(memory.in_system_block),
            shown=sorted(memory.shown),
            has_begun=memory.has_begun,
            is_subject_private=memory.is_subject_private,
        )
        self._engine.state.hooked.update({self._key: json.dumps(asdict(saved))})


def _texts_in(arguments: object) -> list[str]:
    if isinstance(arguments, dict | list):
        parts = arguments.values() if isinstance(arguments, dict) else arguments
        return [text for part in parts for text in _texts_in(part)]
    return [arguments] if isinstance(arguments, str) else []


def _text(event: Mapping[str, Any], key: str) -> str:
    given = event.get(key)
    if not isinstance(given, str | None):
        raise InputError(f"the event's {key} must be a string, not {type(given).__name__}")
    return given or ""
