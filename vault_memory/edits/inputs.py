"""Checking what a caller gives us to write. Each function returns it as it is to be stored, with secrets masked."""

import re
from datetime import datetime

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.text import times
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import storable
from vault_memory.vault import note

_RESERVED_TYPES = (note.CONVERSATION, "message")


def checked_text(text: object, what: str = "text") -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{what} must be a non-empty string")
    limits.within(
        limits.NOTE_BYTES - limits.FRONTMATTER_CHARS, len(text.encode("utf-8", "replace")), f"bytes in {what}"
    )
    if storable(text) != text:
        raise InputError(f"{what} holds a NUL or a lone surrogate, which a UTF-8 note cannot")
    return mask_secrets(text).replace("\r\n", "\n").replace("\r", "\n")


def checked_label(label: object, what: str) -> str:
    if label is None:
        return ""
    limits.within(limits.LABEL_CHARS, len(str(label)), f"characters in {what}")
    return " ".join(checked_text(label, what).split())


def checked_time(written: str | None, what: str) -> datetime | None:
    try:
        moment = None if written is None else times.parse_time(written)
    except ValueError as error:
        raise InputError(f"{what}: {error}") from None
    return moment.replace(tzinfo=None) if moment and ":" not in str(written) else moment  # a date stays a date


def checked_type(kind: object) -> str:
    if not isinstance(kind, str) or not re.fullmatch(r"[\w-][\w -]{0,39}", kind) or kind.lower() in _RESERVED_TYPES:
        raise InputError(f"type must be a word such as fact, preference or decision, not {kind!r}")
    return kind.lower()
