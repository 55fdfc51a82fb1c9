"""vault-memory as a Hermes MemoryProvider. Hermes imports this before it has installed our dependencies."""

import sys
import threading
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

_loading = threading.Lock()


def load_engine() -> None:
    """For a clone, by location: putting that on sys.path would shadow Hermes' own `cli` and `tools`."""
    with _loading:
        if "vault_memory" not in sys.modules:
            file = Path(__file__).resolve().parents[1] / "vault_memory/__init__.py"
            spec = spec_from_file_location("vault_memory", file)
            assert spec and spec.loader
            engine = module_from_spec(spec)
            spec.loader.exec_module(engine)  # it imports none of its own modules yet
            sys.modules.setdefault("vault_memory", engine)  # only now, so that no thread finds it half made


def register(context: Any) -> None:
    from .provider import VaultMemoryProvider

    context.register_memory_provider(VaultMemoryProvider())
