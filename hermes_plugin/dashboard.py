"""The settings in Hermes' dashboard. They are read from the vault's settings file, and saved into it."""

from pathlib import Path
from typing import Any

from . import libraries
from .vaults import open_vault

_OFFERED = {
    "owners": "Your own gateway accounts, such as telegram:42, with commas between them. Others are guests",
    "embedding_model": "all-MiniLM-L6-v2 for English, multilingual for any language, or none for keywords only",
    "capture": "Save each turn",
    "capture_tools": "Add a line on what the agent did with its tools",
    "extract": "Turn lasting statements into notes",
    "handoffs": "Keep a note of where each project or chat stood",
    "auto_recall": "Recall for each message, unasked",
    "recall_eagerness": "How readily something is recalled",
    "context_tokens": "The most that is recalled for one message",
    "sleep_every_hours": "Hours between runs of sleep; 0 for never",
}
_CHOICES = {"recall_eagerness": ["low", "normal", "high"]}


def fields(home: Path) -> list[dict[str, Any]]:
    """Hermes shows a field's default unless it has stored a value itself, so each default is the value in force."""
    if libraries.missing():
        return []
    with open_vault(home) as memory:
        current = _as_shown(memory.settings())
    return [
        {"key": name, "description": text, "default": current[name], "choices": _CHOICES.get(name, [])}
        for name, text in _OFFERED.items()
    ]


def save(home: Path, values: dict[str, Any]) -> None:
    """Only what was changed, so that the rest of the file stays as it was written."""
    with open_vault(home) as memory:
        current = _as_shown(memory.settings())
        changed = {name: value for name, value in values.items() if str(value) != str(current.get(name))}
        if str(changed.get("owners")).lower() == "none":  # Hermes takes an emptied field for its default
            changed["owners"] = []
        if changed:
            memory.configure(**changed)


def _as_shown(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {"owners": ", ".join(settings["owners"]) or "none"}
