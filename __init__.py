"""Makes a clone of this repository a Hermes plugin. The MemoryProvider is in hermes_plugin/."""

from typing import Any


def register(context: Any) -> None:
    from .hermes_plugin import load_engine, register

    load_engine()
    register(context)
