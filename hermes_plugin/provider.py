"""Hermes' hooks, each handed to a Session. None of them raises."""

import functools
import json
import logging
import os
import sqlite3
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent import memory_provider
from agent.memory_provider import MemoryProvider
from hermes_constants import get_hermes_home

import vault_memory
from vault_memory import hermes_vault, place_in_hermes, without_recall

from . import dashboard, libraries, schedule, setup, vaults

if TYPE_CHECKING:
    from vault_memory import Memory, Place, Session

_RECALL_SECONDS = 4.0  # then by keywords alone
_GIVE_UP_SECONDS = 6.0  # Hermes drops recall at 8
_UNAVAILABLE = (
    "Long-term memory could not be searched for this message ({}). Do not take that to mean it holds nothing."
)
_log = logging.getLogger(__name__)


def _hook(fallback: Callable[[str], Any] = lambda trouble: None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """What a hook would raise goes to the log and to `status`, and Hermes gets the fallback."""

    def guard(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def guarded(self: "VaultMemoryProvider", *arguments: Any, **named: Any) -> Any:
            trouble = ""
            try:
                return method(self, *arguments, **named)
            except Exception as error:  # noqa: BLE001 - no hook may raise
                trouble = f"{type(error).__name__}: {error}"
                where = "".join(traceback.format_tb(error.__traceback__))  # not its message, which may quote a note
                _log.error("vault-memory: %s failed with %s\n%s", method.__name__, type(error).__name__, where)
                return fallback(trouble)
            finally:
                if self._memory:
                    self._memory.report_trouble(f"Hermes' {method.__name__}", trouble)

        return guarded

    return guard


def _was_never_compressed(home: Path, session_id: str) -> bool:
    """False too if Hermes' database does not tell, as a repeat costs less than a gap."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{(home / 'state.db').as_uri()}?mode=ro", uri=True)) as sql:
        (compressed,) = sql.execute("SELECT max(compacted) FROM messages WHERE session_id = ?", [session_id]).fetchone()
        return bool(compressed == 0)
    return False


def _tool_calls(messages: list[dict[str, Any]]) -> Iterator[tuple[str, object]]:
    """Of the last turn."""
    began = max((at for at, message in enumerate(messages) if message.get("role") == "user"), default=0)
    for message in messages[began:]:
        for function in (call.get("function") or {} for call in message.get("tool_calls") or ()):
            yield str(function.get("name")), function.get("arguments")


class VaultMemoryProvider(MemoryProvider):  # type: ignore[misc]
    name = "vault-memory"

    def __init__(self) -> None:
        self._memory: Memory | None = None
        self._sessions: dict[tuple[str, Place], Session] = {}
        self._author: dict[str, Any] = {}  # of this turn, where Hermes says
        self._recalled = 0
        self._id, self._parent = "", ""
        self._given: dict[str, Any] = {}
        self._lock = threading.RLock()

    def is_available(self) -> bool:
        return not libraries.missing()

    def unavailable_reason(self) -> str:
        return libraries.advice(missing) if (missing := libraries.missing()) else ""

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return vault_memory.tool_schemas()

    @property
    def _home(self) -> Path:
        return Path(self._given.get("hermes_home") or get_hermes_home())

    @property
    def _is_primary(self) -> bool:
        return self._given.get("agent_context", "primary") == "primary" and self._given.get("platform") not in (
            "cron",
            "subagent",
        )

    @property
    def _chat(self) -> str:
        return str(self._given.get("gateway_session_key") or self._id)

    def _as_seen_by(self, author: dict[str, Any]) -> dict[str, Any]:
        """What Hermes said of the session, with this turn's author for its user: one may serve several people."""
        if author.get("id") and str(author["id"]) != str(self._given.get("user_id")):
            return self._given | {"user_id": author["id"], "user_name": author.get("name")}
        return self._given

    def _session(self, session_id: str = "", author: dict[str, Any] | None = None) -> "Session":
        """Opens the vault if an earlier try failed, so that a drive which comes back is used."""
        with self._lock:
            given = self._as_seen_by(author or self._author)
            session_id, place = key = session_id or self._id, place_in_hermes(given)
            self._memory = self._memory or vaults.acquire(self._home, self)
            if key not in self._sessions:
                self._sessions[key] = self._memory.session(
                    session_id,
                    place,
                    can_write=self._is_primary,
                    parent=self._parent if session_id == self._id else "",
                    user_name=str(given.get("user_name") or ""),
                )
            return self._sessions[key]

    def _hand_off(self) -> None:
        session = self._session()
        if self._memory:
            vaults.end_turn(self._memory, self._chat)
        session.hand_off()

    @_hook()
    def initialize(self, session_id: str, **given: Any) -> None:
        self._id, self._given, self._sessions = str(session_id or "unnamed"), given, {}
        if not given.get("cwd") and not place_in_hermes(given).user:  # a gateway's own folder is nobody's project
            given["cwd"] = os.environ.get("TERMINAL_CWD") or os.getcwd()
        session = self._session()
        if self._memory and self._is_primary:
            self._memory.start()
            schedule.keep_in_step(self._home, self._memory.sleep_every_hours)
        # A gateway compresses a conversation without telling us, and then starts a new provider for it.
        session.begin(holds_history=not place_in_hermes(given).user or _was_never_compressed(self._home, self._id))

    @_hook()
    def on_turn_start(self, turn_number: int, message: str, **given: Any) -> None:
        self._author = {key: given[f"author_{key}"] for key in ("id", "name", "is_bot") if given.get(f"author_{key}")}

    @_hook(lambda trouble: "")
    def system_prompt_block(self) -> str:
        return self._session().system_block()

    @_hook(lambda trouble: _UNAVAILABLE.format(trouble.partition(":")[0]))
    def prefetch(self, query: str, **ignored: Any) -> str:
        self._recalled = 0
        if not query or not query.strip():
            return ""
        session = self._session()
        if self._memory and not self._author.get("is_bot"):
            self._keep_interrupted(self._memory, session)
        block = session.context(without_recall(query), _RECALL_SECONDS, give_up_after=_GIVE_UP_SECONDS)
        self._recalled = block.count("\n- [")
        return block

    @_hook()
    def _keep_interrupted(self, memory: "Memory", session: "Session") -> None:
        vaults.begin_turn(memory, self._chat, session)

    @_hook()
    def recall_status(self) -> Any:
        """A newer Hermes tells the user how much the last message recalled. Only it has the class."""
        status = getattr(memory_provider, "RecallStatus", None)
        return status(provider_label=self.name, count=self._recalled) if status and self._recalled else None

    @_hook()
    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **given: Any) -> None:
        author = given.get("turn_author") or self._author
        seen = self._as_seen_by(author)
        name = str(author.get("name") or seen.get("user_name") or "")
        asker = "bot" if author.get("is_bot") else "user"  # a bot's words are nobody's facts or rules
        speaker = name if place_in_hermes(seen).group or asker == "bot" else ""
        said = ((asker, user_content, speaker), ("assistant", assistant_content, ""))
        messages = [
            vault_memory.Message(role, text, who or None)
            for role, content, who in said
            if (text := without_recall(content or "")).strip()
        ]
        self._session(session_id, author).record(messages, _tool_calls(given.get("messages") or []))

    @_hook(lambda trouble: json.dumps({"error": trouble}))
    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **ignored: Any) -> str:
        return self._session().call_tool(tool_name, args)

    @_hook()
    def on_memory_write(
        self, action: str, target: str, content: str, metadata: dict[str, Any] | None = None, **ignored: Any
    ) -> None:
        old = "" if action == "add" else (metadata or {}).get("old_text") or (content if action == "remove" else "")
        self._session().mirror("" if action == "remove" else content, old, target)

    @_hook()
    def on_delegation(self, task: str, result: str, **ignored: Any) -> None:
        self._session().record([vault_memory.Message("subagent", without_recall(f"Task: {task}\n\nResult: {result}"))])

    @_hook(lambda trouble: "")
    def on_pre_compress(self, messages: list[dict[str, Any]], **ignored: Any) -> str:
        self._session().compressed()
        self._session().hand_off()
        return ""

    @_hook()
    def on_session_end(self, messages: list[dict[str, Any]], **ignored: Any) -> None:
        self._hand_off()

    @_hook()
    def on_session_switch(
        self, new_session_id: str, *, parent_session_id: str = "", reset: bool = False, **given: Any
    ) -> None:
        if new_session_id and new_session_id != self._id:
            if self._memory:
                vaults.end_turn(self._memory, self._chat)
            previous, resumed = self._id, given.get("reason") == "resume"
            self._id, self._parent = new_session_id, "" if reset or resumed else parent_session_id
            self._sessions = {key: session for key, session in self._sessions.items() if key[0] == previous}
        if given.get("rewound"):  # the turns that were taken back held some of what was recalled
            self._session().compressed()

    @_hook()
    def shutdown(self) -> None:
        """At exit, `on_session_end` can come before the last turn is recorded."""
        try:
            if self._memory:
                self._hand_off()
        finally:
            with self._lock:
                self._memory, self._sessions = None, {}
            vaults.release(self)

    @_hook(lambda trouble: print(f"\n  vault-memory is not ready: {trouble}\n  To try again: {libraries.FINISH}\n"))
    def post_setup(self, hermes_home: str, config: dict[str, Any]) -> None:
        setup.activate(Path(hermes_home), config)

    @_hook(lambda trouble: {"state": "failed", "reason": trouble})
    def get_status_config(self, config: Any) -> dict[str, str]:
        return setup.summary(self._home)

    @_hook(lambda trouble: [])
    def get_config_schema(self) -> list[dict[str, Any]]:
        return dashboard.fields(self._home)

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        """No hook: the dashboard shows what this raises."""
        dashboard.save(Path(hermes_home), values)

    @_hook(lambda trouble: [])
    def backup_paths(self) -> list[str]:
        """Hermes archives its own home anyway, and the index can be rebuilt."""
        vault = hermes_vault(self._home)
        return [] if vault.is_relative_to(self._home) else [str(vault)]

    def scheduled_sleep(self) -> None:
        schedule.run(self._home)
