"""Writing new thoughts."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from vault_memory import limits
from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import InputError
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.recall.filters import checked_tags
from vault_memory.recall.reading import Reader, Target
from vault_memory.recall.scope import Viewer
from vault_memory.results import Note
from vault_memory.text import times
from vault_memory.text.digest import digest
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import storable
from vault_memory.vault import links, names, note
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import verbatim

_RESERVED_TYPES = (note.CONVERSATION, "message")


@dataclass(frozen=True)
class Thought:
    text: str
    title: str | None = None
    type: str = "fact"
    tags: Sequence[str] = ()
    at: datetime | None = None
    domain: str | None = None
    expires: datetime | None = None
    replaces: str | None = None
    attachment: str | None = None
    origin: str = "remember"
    source: str = ""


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


def require_may_write(viewer: Viewer, path: str, text: str) -> None:
    """Sharing puts a note before every group, which is the owner's decision. An inline tag counts too."""
    if not viewer.owner and note.parse(path, text).flag("shared"):
        raise InputError("only the vault's owner can tag a note shared; leave that tag out")


def remember(
    engine: Engine, thoughts: Sequence[Thought], viewer: Viewer, cite: Callable[[str], str] | None = None
) -> list[Note]:
    """All are checked before any is written. `cite` gives the link to a text's source, and may write that source."""
    limits.within(limits.BATCH_NOTES, len(thoughts), "notes in one call")
    run = Run(engine, "replace" if any(thought.replaces for thought in thoughts) else "remember")
    engine.index.refresh()
    replaced = {}
    if references := [thought.replaces for thought in thoughts if thought.replaces is not None]:
        with engine.index.view() as view:
            replaced = {
                reference: changeable(Reader(view, viewer, times.now()), viewer, reference) for reference in references
            }
    with engine.writing():  # held while names are chosen, so that two processes cannot choose the same
        plan, paths = _plan_all(engine, thoughts, viewer, replaced)
        if cite and plan.changes:
            cited = [replace(thought, source=cite(thought.text)) for thought in thoughts]
            plan, paths = _plan_all(engine, cited, viewer, replaced)
        for change in plan.changes:
            run.apply_one(change)
    engine.index.refresh()
    return [written_note(plan, path) for path in paths]


def _plan_all(
    engine: Engine, thoughts: Sequence[Thought], viewer: Viewer, replaced: dict[str, Target]
) -> tuple[Plan, list[str]]:
    plan = Plan(engine)
    return plan, [_plan(plan, thought, viewer, replaced.get(thought.replaces or "")) for thought in thoughts]


def written_note(plan: Plan, path: str) -> Note:
    saved = plan.document(path)
    return Note(saved.get("id"), path, saved.body, saved.title, saved.type, saved.tags, saved.created or times.now())


def changeable(reader: Reader, viewer: Viewer, reference: str) -> Target:
    target = reader.find(reference)
    if not viewer.may_change(target.note, target.message.user if target.message else None):
        raise InputError(f"{reference} belongs to someone else, so it cannot be changed from this chat")
    return target


def _plan(plan: Plan, thought: Thought, viewer: Viewer, replaced: Target | None) -> str:
    text, title = checked_text(thought.text), checked_label(thought.title, "title")
    tags = checked_tags("tags", thought.tags)
    for name, moment in (("at", thought.at), ("expires", thought.expires)):
        if not isinstance(moment, datetime | None):
            raise InputError(f"{name} must be a datetime, not {moment!r}")
    if not (title or thought.at or thought.expires or thought.attachment or replaced) and (
        twin := _said_today(plan.engine, text, tags, thought.type, viewer)
    ):
        return twin.path
    if replaced and replaced.note.is_conversation and not replaced.message:
        raise InputError("a whole conversation cannot be replaced; give the id of one message in it")
    if replaced and replaced.note.private:
        tags = [*dict.fromkeys([*tags, "private"])]
    values: dict[str, Value] = {
        "type": checked_type(thought.type),
        "title": title,
        "domain": checked_label(thought.domain, "domain"),
        "created": times.zoned(thought.at).isoformat(timespec="seconds"),
        "expires": times.stamp(thought.expires),
        "tags": tags,
        "pinned": bool(replaced and replaced.note.pinned),
        "source": thought.source,
        **viewer.place.frontmatter(),
        "origin": thought.origin,
    }
    title, edits = title or names.title_of(text), []
    if thought.attachment is not None:
        shared = {key: values[key] for key in ("created", *viewer.place.frontmatter())}
        own: dict[str, Value] = {
            "type": "attachment",
            "tags": note.parse("", note.compose({"tags": tags}, text)).tags,
            "origin": "attachment",
        }
        body = verbatim(checked_text(thought.attachment, "attachment"))
        edits.append(plan.create("attachments", f"{names.file_stem(title, 55)} (attachment)", own | shared, body))
        values["attachment"] = links.wikilink(links.stem(edits[0].path))
    if replaced:
        values["supersedes"] = [plan.link_to(replaced.note.path, replaced.message.block if replaced.message else "")]
    edits.append(created := plan.create("thoughts", title, values, text))
    require_may_write(viewer, created.path, created.after or "")
    if replaced and not replaced.message:
        edits += retire_superseded(plan, replaced.note.path)
    plan.add("create", "asked to remember it", edits)
    return created.path


def retire_superseded(plan: Plan, path: str) -> list[Edit]:
    """Comes after the new note, whose `supersedes` is what counts. A person's own note is not touched at all."""
    return [plan.archive(path, {"status": "superseded"})] if plan.document(path).generated else []


def _said_today(engine: Engine, text: str, tags: list[str], kind: str, viewer: Viewer) -> NoteRow | None:
    """A retry writes nothing. Said again on a later day, it is news that it still holds, and sleep merges the two."""
    with engine.index.database.connection() as sql:
        for twin in lookup.notes_saying(sql, digest(text, length=20)):
            same = twin.place == viewer.place and set(tags) == set(twin.tags) and twin.type == kind
            in_use = not twin.status and not twin.expires and twin.generated
            if same and in_use and twin.at > time.time() - times.DAY and lookup.text_of(sql, twin.row) == text:
                return twin
    return None


def is_tidied(row: NoteRow) -> bool:
    """Whether a job may merge or retire this note: the agent or extraction wrote it, and nobody has edited it."""
    return (
        bool(row.generated) and row.origin in ("remember", "extract", "builtin") and not row.status and not row.pinned
    )
