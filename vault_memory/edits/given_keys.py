"""Frontmatter at the top of a text to remember. It becomes the note's own, so that `private: true` holds."""

import re
from typing import NamedTuple

from vault_memory.core.errors import InputError
from vault_memory.edits.inputs import checked_type
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.vault import frontmatter, note
from vault_memory.vault.frontmatter import Value

_PRIVATE = re.compile(r"\A[\s\ufeff]*+---(?:(?!\n---).){0,2000}?\bprivate\b", re.DOTALL | re.IGNORECASE)


class Given(NamedTuple):
    body: str
    head: str = ""  # the block as it was written
    values: dict[str, Value] = {}  # noqa: RUF012 - never changed
    tags: tuple[str, ...] = ()


def split_given(text: str, viewer: Viewer) -> Given:
    """A block that does not parse, or has nothing after it, is text. If it speaks of `private`, the note is."""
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
