"""One Memory, and so one model process, for each vault, however many providers a gateway makes."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

import vault_memory
from vault_memory import hermes_vault

from .llm import auxiliary_llm

if TYPE_CHECKING:
    from vault_memory import Memory, Session

# Weak, because a gateway drops providers without shutting them down.
_open: dict[Path, tuple["Memory", WeakSet[object]]] = {}
_lock = threading.Lock()
# By vault and chat, the session whose turn began last. The next turn there may be another provider's.
_answering: dict[tuple[Path, str], "Session"] = {}
_MOST_CHATS = 500


def adopt_time_zone() -> None:
    """Hermes has it in config.yaml or in this variable, and vault-memory reads only the variable."""
    from hermes_time import get_timezone

    if zone := get_timezone():
        os.environ["HERMES_TIMEZONE"] = zone.key


def open_vault(home: Path, progress: Callable[..., None] | None = None) -> "Memory":
    """A vault inside the profile cannot be an unmounted drive, so if it is gone it is made again."""
    adopt_time_zone()
    path = hermes_vault(home)
    create = True if path.is_relative_to(home) and not path.exists() else None
    if not path.is_relative_to(home) and not path.exists() and "VAULT_MEMORY_VAULT" not in os.environ:
        create = False  # a typo in vault-memory.json must not start an empty memory
    return vault_memory.Memory(path, create=create, llm=auxiliary_llm(), progress=progress, keep_going=True)


def acquire(home: Path, user: object) -> "Memory":
    with _lock:
        path = hermes_vault(home).resolve()
        if path not in _open:
            _open[path] = open_vault(home), WeakSet()
        memory, users = _open[path]
        users.add(user)
        return memory


def end_turn(memory: "Memory", chat: str) -> None:
    """Hermes records no turn that was interrupted, so this keeps the message of the chat's last, if need be."""
    if session := _answering.pop((memory.path, chat), None):
        session.record_question()


def begin_turn(memory: "Memory", chat: str, session: "Session") -> None:
    try:
        end_turn(memory, chat)
        for oldest in [name for path, name in list(_answering) if path == memory.path][:-_MOST_CHATS]:
            end_turn(memory, oldest)
    finally:
        _answering[memory.path, chat] = session


def release(user: object) -> None:
    with _lock:
        for path, (memory, users) in list(_open.items()):
            users.discard(user)
            if not users:
                del _open[path]
                with memory:
                    for chat in [name for vault, name in list(_answering) if vault == memory.path]:
                        end_turn(memory, chat)
