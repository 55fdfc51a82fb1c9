"""Saying whose words something holds, alike wherever it is shown."""

import re

from vault_memory.text.words import shortened

_NAME_CHARS = 40


def said_by(role: str, speaker: str, guest: str) -> str:
    """A guest's id comes first, and their display name keeps no sign with which it could pass for anything else."""
    if not guest:
        return shortened(speaker, _NAME_CHARS) or role
    if role == "assistant":
        return f"assistant to guest {guest}"
    name = shortened(re.sub(r"[\W_]+", " ", speaker), _NAME_CHARS)
    return f"guest {guest} (display name {name})" if name else f"guest {guest}"


def with_label(who: str, others: str) -> str:
    return f"{who}, with {others}" if others else who
