"""Long-term memory kept as Markdown notes. See docs/python.md."""

import logging
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vault_memory.agent.schemas import tool_schemas
    from vault_memory.agent.session import Session
    from vault_memory.cli import run_command
    from vault_memory.core.errors import (
        BusyError,
        ConflictError,
        InputError,
        ModelError,
        NotFoundError,
        VaultMemoryError,
    )
    from vault_memory.core.hermes import hermes_vault, place_in_hermes, without_recall
    from vault_memory.core.place import Place
    from vault_memory.core.results import Hit, Note
    from vault_memory.memory import Memory
    from vault_memory.models.endpoint import Endpoint
    from vault_memory.vault.conversation import Message

# ONNX Runtime starts its telemetry as it is imported, and only this variable stops that. Every process that runs our
# code passes through here first, and its children inherit the variables.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
logging.getLogger(__name__).addHandler(logging.NullHandler())

__version__ = "0.1.0"
__all__ = [
    "BusyError", "ConflictError", "Endpoint", "Hit", "InputError", "Memory", "Message", "ModelError", "NotFoundError",
    "Note", "Place", "Session", "VaultMemoryError", "hermes_vault", "place_in_hermes", "run_command", "tool_schemas",
    "without_recall",
]  # fmt: skip

# Loaded on first use: Hermes imports this package before it has installed our dependencies.
_HOMES = {
    "Endpoint": "models.endpoint", "Hit": "core.results", "Memory": "memory", "Message": "vault.conversation",
    "Note": "core.results", "Place": "core.place", "Session": "agent.session", "hermes_vault": "core.hermes",
    "place_in_hermes": "core.hermes", "run_command": "cli", "tool_schemas": "agent.schemas",
    "without_recall": "core.hermes",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'core.errors')}"), name)
