"""Finding the engine when Hermes has cloned the repository rather than installed the package."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def load_engine() -> None:
    """By location: putting the clone on sys.path would shadow Hermes' own `cli` and `tools`."""
    if "vault_memory" not in sys.modules:
        spec = spec_from_file_location("vault_memory", Path(__file__).resolve().parents[1] / "vault_memory/__init__.py")
        assert spec and spec.loader
        sys.modules["vault_memory"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["vault_memory"])
