"""Checking what a caller gives us to write. Each function returns it as it is to be stored, with secrets masked."""

import re
from datetime import datetime
from typing import NamedTuple

from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.text import times
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import storable
from vault_memory.vault import frontmatter, note
from vault_memory.vault.frontmatter import Value

_RESERVED_TYPES = (note.CONVERSATION, "message")
_PRIVATE = re.compile(r"\A[\s\ufeff]*+---(?:(?!\n---).){0,2000}?\bprivate\b", re.DOTALL | re.IGNORECASE)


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


class Given(NamedTuple):
    body: str
    head: str = ""  # the block as it was written
    values: dict[str, Value] = {}  # noqa: RUF012 - never changed
    tags: tuple[str, ...] = ()


def split_given(text: str, viewer: Viewer) -> Given:
    """Frontmatter at the top of a text becomes the note's own, so that `private: true` holds.

    A block that does not parse, or has nothing after it, is text. If it speaks of `private`, the note is.
    """
    front = frontmatter.read(text)
    head, body = text[: front.body_start].lstrip("\ufeff \t\n"), text[front.body_start :].strip("\n")
    if front.error or not front.values or not body.strip():
        return Given(text, tags=private_tag(text))
    document = note.parse("", head)
    if bad := [problem.message for problem in document.problems]:
        raise InputError(f"the text's frontmatter: {bad[0]}")
    values: dict[str, Value] = {}
    for key, strings in front.values.items():
        if not changing.may_set(viewer, key):  # kept, under a name that has no effect
            values |= {key: None, f"original_{key}": ", ".join(strings)}
    if "type" in front.values:
        values["type"] = checked_type(document.type)
    if document.created:
        values["created"] = document.created.isoformat(timespec="seconds")
    flags = [flag for flag in note.FLAGS if document.flag(flag)]
    return Given(body, head, values | {"title": document.get("title")}, tuple(dict.fromkeys([*document.tags, *flags])))


def private_tag(text: str) -> tuple[str, ...]:
    """For a text whose frontmatter stays part of the body."""
    return ("private",) if _PRIVATE.match(text) else ()
