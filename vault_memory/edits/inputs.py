"""Checking what a caller gives us: texts, which come back with secrets masked, and the notes to change."""

import posixpath
import re
from datetime import datetime
from typing import NamedTuple

from vault_memory.changes.workspace import Workspace
from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.index import lookup
from vault_memory.index.lookup import LinkRow
from vault_memory.policy import changing, seeing
from vault_memory.policy.people import Viewer
from vault_memory.recall.reading import MessageTarget, Reader, Target
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.sentences import sentences
from vault_memory.text.words import rough_stems, storable
from vault_memory.vault import frontmatter, note
from vault_memory.vault.document import CONVERSATION, FLAGS
from vault_memory.vault.frontmatter import Value

_RESERVED_TYPES = (CONVERSATION, "message")
_PRIVATE = re.compile(r"\A[\s\ufeff]*+---(?:(?!\n---).){0,2000}?\bprivate\b", re.DOTALL | re.IGNORECASE)
_ECHO_CHARS = 400
_SENTENCES_OF_ONE_THOUGHT = 2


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
    flags = [flag for flag in FLAGS if document.flag(flag)]
    return Given(body, head, values | {"title": document.get("title")}, tuple(dict.fromkeys([*document.tags, *flags])))


def private_tag(text: str) -> tuple[str, ...]:
    """For a text whose frontmatter stays part of the body."""
    return ("private",) if _PRIVATE.match(text) else ()


def changeable(reader: Reader, reference: str) -> Target:
    target = reader.find(reference)
    if not changing.may_change(
        reader.viewer, target.note, target.message if isinstance(target, MessageTarget) else None
    ):
        raise InputError(f"{reference} belongs to someone else, so it cannot be changed from this chat")
    return target


def cited_message(reader: Reader, link: LinkRow) -> MessageTarget:
    sql = reader.view.sql
    return MessageTarget(
        lookup.notes(sql, [link.target])[link.target], lookup.passages(sql, [link.passage])[link.passage]
    )


def sources_of(reader: Reader, target: Target) -> list[MessageTarget]:
    """The messages that say little besides what this note says, with their echoes."""
    if target.note.is_conversation:
        return []
    sql, found = reader.view.sql, []
    for link in lookup.links_from(sql, [target.note.row], "source"):
        if not (link.passage and reader.sees(link.target)):
            continue
        source = cited_message(reader, link)
        citing = {other.note for other in lookup.links_to(sql, [link.target]) if other.passage == link.passage}
        says_little_else = citing == {link.note} and len(sentences(source.message.text)) <= _SENTENCES_OF_ONE_THOUGHT
        if says_little_else and changing.may_change(reader.viewer, source.note, source.message):
            found += [source, *short_echo_of(reader, source)]
    return found


def echo_of(reader: Reader, said: MessageTarget) -> list[MessageTarget]:
    """The assistant's reply to a message, if it repeats any of it."""
    passages = reader.view.catalog.passages
    following = passages["next"][passages.positions([said.message.row])[0]]
    if following < 0 or said.message.role == "assistant":
        return []
    stems = rough_stems(said.message.text)
    return [
        MessageTarget(said.note, reply)
        for reply in lookup.passages(reader.view.sql, [passages["id"][following]]).values()
        if reply.role == "assistant" and stems & rough_stems(reply.text)
    ]


def short_echo_of(reader: Reader, said: MessageTarget) -> list[MessageTarget]:
    """A long reply holds more than an echo."""
    return [reply for reply in echo_of(reader, said) if len(reply.message.text) <= _ECHO_CHARS]


class Attachable(NamedTuple):
    text: str
    note: str  # its path, if it is a note
    is_private: bool


@healing
def attachable(workspace: Workspace, file: str, viewer: Viewer) -> Attachable:
    """A file of the vault that the agent wants to keep with a new note. The copy is as private as the file."""
    vault = workspace.vault
    path = posixpath.normpath(file.replace("\\", "/")).removeprefix(f"{vault.root.as_posix()}/")
    is_out_of_reach = "/." in f"/{path}" or not path.isprintable() or workspace.settings_file.ignore.hides(path)
    if is_out_of_reach or not seeing.may_see_files(viewer) or not vault.file(path).is_file():
        raise InputError(
            "file must be a text file in the vault, in the owner's own chat; pass the text as attachment instead"
        )
    text = vault.read(path).removeprefix("\ufeff")
    with workspace.index.current() as view:
        # Some file systems find a file under another letter case.
        notes = [row for row in lookup.notes_named(view.sql, path) if row.path.lower() == path.lower()]
        is_private = any(seeing.holds_private(view.catalog, row) for row in notes)
    return Attachable(text, notes[0].path if notes else "", is_private)
