"""Long-term memory kept as Markdown notes. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vault_memory.agent.tools import AgentTools
    from vault_memory.errors import InputError, ModelError, NotFoundError, VaultMemoryError
    from vault_memory.memory import Memory
    from vault_memory.models.llm import Endpoint
    from vault_memory.results import Hit, Note
    from vault_memory.session import Session
    from vault_memory.vault.conversation import Message
    from vault_memory.place import Place

__version__ = "0.1.0"
__all__ = [
    "AgentTools", "Endpoint", "Hit", "InputError", "Memory", "Message", "ModelError", "Note", "NotFoundError",
    "Place", "Session", "VaultMemoryError",
]  # fmt: skip

# Loaded on first use: Hermes imports this package before it has installed our dependencies.
_HOMES = {
    "AgentTools": "agent.tools", "Endpoint": "models.llm", "Hit": "results", "Memory": "memory",
    "Message": "vault.conversation", "Note": "results", "Place": "vault.place", "Session": "session",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'errors')}"), name)
