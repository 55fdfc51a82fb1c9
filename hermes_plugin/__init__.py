"""vault-memory as a Hermes MemoryProvider. Hermes imports this before it has installed our dependencies."""

from typing import Any


def register(context: Any) -> None:
    from .provider import VaultMemoryProvider

    context.register_memory_provider(VaultMemoryProvider())
