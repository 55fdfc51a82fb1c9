"""Settings: defaults, then vault-memory.toml, then VAULT_MEMORY_<NAME>, then arguments."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from vault_memory.core.errors import InputError

DEFAULT_MODEL, MULTILINGUAL = "all-MiniLM-L6-v2", "multilingual"
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def _ranged(default: int, low: int, high: int) -> int:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """docs/settings.md says what each one does."""

    embedding_model: str = DEFAULT_MODEL
    device: str = ""
    ignore: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    read_only: bool = False
    capture: bool = True
    capture_tools: bool = False
    extract: bool = True
    handoffs: bool = True
    auto_recall: bool = True
    recall_eagerness: str = field(default="normal", metadata={"choices": ("low", "normal", "high")})
    context_tokens: int = _ranged(800, 100, 2400)  # Hermes may cut recall off at 10,000 characters
    system_tokens: int = _ranged(600, 200, 4000)
    llm_daily_calls: int = _ranged(200, 0, 100_000)
    llm_sees_private: bool = False
    embed_sees_private: bool = False
    think_every: int = _ranged(50, 0, 100_000)
    sleep_every_hours: int = _ranged(24, 0, 720)
    max_changes: int = _ranged(500, 1, 1_000_000)


_FIELDS = {setting.name: setting for setting in fields(Settings)}


def data_root() -> Path:
    """Where this machine keeps sidecars and what it knows of models."""
    chosen = os.environ.get("VAULT_MEMORY_DATA_DIR")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("vault-memory", appauthor=False)


def load_settings(toml: str, source: str, overrides: Mapping[str, object]) -> Settings:
    """`toml` is the text of the settings file and `source` its name in errors."""
    try:
        written = tomllib.loads(toml)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}") from None
    values = dict(checked_setting(name, value, source) for name, value in written.items())
    for name in _FIELDS:
        variable = f"VAULT_MEMORY_{name.upper()}"
        if os.environ.get(variable):
            values.update([checked_setting(name, os.environ[variable], variable)])
    values.update(checked_setting(name, value, "Memory()") for name, value in overrides.items())
    return Settings(**values)


def checked_setting(written_name: str, value: object, source: str) -> tuple[str, Any]:
    name = written_name.strip().lower().replace("-", "_")
    if name not in _FIELDS:
        guess = difflib.get_close_matches(name, _FIELDS, 1)
        hint = f"did you mean {guess[0]}?" if guess else f"the settings are {', '.join(_FIELDS)}"
        raise InputError(f"{source}: unknown setting {written_name!r}; {hint}")
    default = _FIELDS[name].default
    word = str(value).strip()
    if isinstance(default, bool):
        if word.lower() in _BOOLEANS:
            return name, _BOOLEANS[word.lower()]
        expected = "true or false"
    elif isinstance(default, int):
        low, high = _FIELDS[name].metadata["range"]
        if word.isdecimal() and len(word) < 10 and low <= int(word) <= high:
            return name, int(word)
        expected = f"a whole number from {low} to {high}"
    elif isinstance(default, tuple):
        items = value.split(",") if isinstance(value, str) else value
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            return name, tuple(item.strip() for item in items if item.strip())
        expected = "a list of strings"
    elif choices := _FIELDS[name].metadata.get("choices"):
        if word.lower() in choices:
            return name, word.lower()
        expected = f"one of {', '.join(choices)}"
    elif isinstance(value, str):
        return name, word
    else:
        expected = "a string"
    raise InputError(f"{source}: {name} must be {expected}, not {value!r}")
