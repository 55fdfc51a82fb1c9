"""Hermes' hooks, each handed to a Session. None of them raises."""

import functools
import json
import logging
import os
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.memory_provider import MemoryProvider
from hermes_constants import get_hermes_home

import vault_memory
from vault_memory import hermes_vault, place_in_hermes, without_recall

from . import schedule, setup, vaults

if TYPE_CHECKING:
    from vault_memory import Memory, Session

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


class VaultMemoryProvider(MemoryProvider):  # type: ignore[misc]
    name = "vault-memory"

    def __init__(self) -> None:
        self._memory: Memory | None = None
        self._sessions: dict[str, Session] = {}
        self._id, self._parent = "", ""
        self._given: dict[str, Any] = {}
        self._lock = threading.RLock()

    def is_available(self) -> bool:
        return not setup.missing_packages()

    def unavailable_reason(self) -> str:
        missing = setup.missing_packages()
        return f"not installed: {', '.join(missing)}. Run `hermes memory setup vault-memory`" if missing else ""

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

    def _session(self, session_id: str = "") -> "Session":
        """Opens the vault if an earlier try failed, so that a drive which comes back is used."""
        with self._lock:
            session_id = session_id or self._id
            self._memory = self._memory or vaults.acquire(self._home, self)
            if session_id not in self._sessions:
                self._sessions[session_id] = self._memory.session(
                    session_id,
                    place_in_hermes(self._given),
                    can_write=self._is_primary,
                    parent=self._parent if session_id == self._id else "",
                    user_name=str(self._given.get("user_name") or ""),
                )
            return self._sessions[session_id]

    @_hook()
    def initialize(self, session_id: str, **given: Any) -> None:
        self._id, self._given, self._sessions = str(session_id or "unnamed"), given, {}
        if not given.get("cwd") and not place_in_hermes(given).user:  # a gateway's own folder is nobody's project
            given["cwd"] = os.environ.get("TERMINAL_CWD") or os.getcwd()
        self._session()
        if self._memory and self._is_primary:
            self._memory.start()
            schedule.keep_in_step(self._home, self._memory.sleep_every_hours)

    @_hook(lambda trouble: "")
    def system_prompt_block(self) -> str:
        return self._session().system_block()

    @_hook(lambda trouble: _UNAVAILABLE.format(trouble.partition(":")[0]))
    def prefetch(self, query: str, **ignored: Any) -> str:
        if not query or not query.strip():
            return ""
        return self._session().context(without_recall(query), _RECALL_SECONDS, give_up_after=_GIVE_UP_SECONDS)

    @_hook()
    def sync_turn(self, user_content: str, assistant_content: str, *, session_id: str = "", **ignored: Any) -> None:
        said = (("user", user_content), ("assistant", assistant_content))
        speaker = str(self._given.get("user_name") or "") if place_in_hermes(self._given).group else ""
        messages = [
            vault_memory.Message(role, text, (speaker or None) if role == "user" else None)
            for role, content in said
            if (text := without_recall(content or "")).strip()
        ]
        self._session(session_id).record(messages)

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
        self._session().hand_off()

    @_hook()
    def on_session_switch(
        self, new_session_id: str, *, parent_session_id: str = "", reset: bool = False, **given: Any
    ) -> None:
        if new_session_id and new_session_id != self._id:
            previous, resumed = self._id, given.get("reason") == "resume"
            self._id, self._parent = new_session_id, "" if reset or resumed else parent_session_id
            self._sessions = {name: session for name, session in self._sessions.items() if name == previous}
        if given.get("rewound"):  # the turns that were taken back held some of what was recalled
            self._session().compressed()

    @_hook()
    def shutdown(self) -> None:
        """At exit, `on_session_end` can come before the last turn is recorded."""
        try:
            if self._memory:
                self._session().hand_off()
        finally:
            with self._lock:
                self._memory, self._sessions = None, {}
            vaults.release(self)

    @_hook(lambda trouble: print(f"\n  vault-memory is not ready: {trouble}\n"))
    def post_setup(self, hermes_home: str, config: dict[str, Any]) -> None:
        setup.activate(Path(hermes_home), config)

    @_hook(lambda trouble: {"state": "failed", "reason": trouble})
    def get_status_config(self, config: Any) -> dict[str, str]:
        return setup.summary(self._home)

    @_hook(lambda trouble: [])
    def backup_paths(self) -> list[str]:
        """Hermes archives its own home anyway, and the index can be rebuilt."""
        vault = hermes_vault(self._home)
        return [] if vault.is_relative_to(self._home) else [str(vault)]

    def scheduled_sleep(self) -> None:
        schedule.run(self._home)
