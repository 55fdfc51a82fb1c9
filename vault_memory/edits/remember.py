"""Writing new thoughts: those asked for, and copies of what the host agent writes to its own built-in memory."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from vault_memory.changes.plan import Edit, Plan, new_id
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core import limits
from vault_memory.core.errors import InputError
from vault_memory.core.place import Place
from vault_memory.core.results import Note
from vault_memory.edits.archive import archive
from vault_memory.edits.inputs import changeable, checked_label, checked_text, checked_type, split_given
from vault_memory.index import lookup
from vault_memory.index.live import Index
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import changing, combining
from vault_memory.policy.people import Viewer
from vault_memory.recall.filters import checked_tags
from vault_memory.recall.reading import NoteTarget, Reader, Target
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.languages import language_of
from vault_memory.text.secrets import mask_secrets
from vault_memory.vault import kinds, links, names, note
from vault_memory.vault.citations import citation_keys
from vault_memory.vault.document import Document
from vault_memory.vault.frontmatter import Value
from vault_memory.vault.markdown import as_text, split_comments, verbatim


class Source(NamedTuple):
    """The message that a thought was taken from."""

    link: str
    conversation: str  # its note's id
    block: str
    text: str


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
    kind: kinds.NoteKind = kinds.REMEMBERED
    sources: Sequence[Source] = ()
    place: Place | None = None  # where and by whom it was said, if not by whoever asks
    attached_from: str = ""  # the path of the note that the attachment is a copy of
    confidence: float | None = None


def remember(
    workspace: Workspace,
    thoughts: Sequence[Thought],
    viewer: Viewer,
    cite: Callable[[str, bool], list[Source]] | None = None,
) -> list[Note]:
    """All are checked before any is written. `cite` finds the sources of a text, private or not, and may write them."""
    limits.within(limits.BATCH_NOTES, len(thoughts), "notes in one call")
    run = Run(workspace, "replace" if any(thought.replaces for thought in thoughts) else "remember")
    replaced = _replaced_by(workspace, thoughts, viewer)
    with workspace.writing():  # held while names are chosen, so that two processes cannot choose the same
        plan, paths = _plan_all(workspace, thoughts, viewer, replaced)
        if cite and plan.changes:
            cited = [
                replace(thought, sources=cite(thought.text, plan.document(path).flag("private")))
                for thought, path in zip(thoughts, paths, strict=True)
            ]
            plan, paths = _plan_all(workspace, cited, viewer, replaced)
        run.insist(plan.changes)
    workspace.index.refresh()
    return [_as_note(plan.document(path)) for path in paths]


@healing
def _replaced_by(workspace: Workspace, thoughts: Sequence[Thought], viewer: Viewer) -> dict[str, Target]:
    workspace.index.refresh()
    references = [thought.replaces for thought in thoughts if thought.replaces is not None]
    if not references:
        return {}
    with workspace.index.view() as view:
        reader = Reader(view, viewer, times.now())
        return {reference: changeable(reader, reference) for reference in references}


@healing
def _plan_all(
    workspace: Workspace, thoughts: Sequence[Thought], viewer: Viewer, replaced: dict[str, Target]
) -> tuple[Plan, list[str]]:
    plan = Plan(workspace)
    return plan, [_plan(plan, thought, viewer, replaced.get(thought.replaces or "")) for thought in thoughts]


def _plan(plan: Plan, thought: Thought, viewer: Viewer, replaced: Target | None) -> str:
    """Returns the note's path."""
    given = split_given(checked_text(thought.text), viewer)
    tags = [*dict.fromkeys([*checked_tags("tags", thought.tags), *given.tags])]
    values = _values(thought, given.values, thought.place or viewer.place)
    is_plain = not (values["title"] or thought.at or thought.expires or thought.attachment or replaced or given.head)
    if is_plain and (twin := _said_within_a_day(plan, given.body, tags, thought.type, viewer.place)):
        return twin.path
    if isinstance(replaced, NoteTarget) and replaced.note.is_conversation:
        raise InputError("a whole conversation cannot be replaced; give the id of one message in it")
    if replaced:
        tags = [*dict.fromkeys([*tags, *combining.inherited_tags([replaced.note])])]
        values |= {
            "pinned": bool(replaced.note.pinned),
            "supersedes": [plan.link_to(replaced.note.path, replaced.block)],
        }
    title, edits = str(values["title"] or names.title_of(given.body, language_of(given.body))), list[Edit]()
    if thought.attachment is not None:
        all_tags = note.parse("", note.compose({"tags": tags}, given.body)).tags  # those inside the text too
        own: dict[str, Value] = {"tags": all_tags, "created": values["created"], **viewer.place.frontmatter()}
        edits.append(_attachment(plan, thought, title, own))
        values["attachment"] = links.wikilink(links.stem(edits[0].path))
    values["tags"] = tags
    written = {key: item for key, item in values.items() if item or key in given.values}
    edits.append(created := plan.create(thought.kind, title, written, given.body, given.head))
    document = plan.document(created.path)
    changing.require_may_share(viewer, document)
    if isinstance(replaced, NoteTarget):
        edits += plan.retire_superseded(replaced.note.path)
    keys = [key for source in thought.sources for key in citation_keys(*source[1:], document.get("id"), document.text)]
    plan.add("create", "asked to remember it", edits, rests_on=[replaced.note] if replaced else [], ledger=keys)
    return created.path


def _values(thought: Thought, given: dict[str, Value], place: Place) -> dict[str, Value]:
    """An argument wins over the same key in the text's own frontmatter."""
    for name, moment in (("at", thought.at), ("expires", thought.expires)):
        if not isinstance(moment, datetime | None):
            raise InputError(f"{name} must be a datetime, not {moment!r}")
    when, kind = times.zoned(thought.at).isoformat(timespec="seconds"), checked_type(thought.type)
    sources = [source.link for source in thought.sources]
    values: dict[str, Value] = {
        "id": new_id(),
        "type": given.get("type", kind) if kind == Thought.type else kind,
        "title": checked_label(thought.title, "title") or given.get("title"),
        "domain": checked_label(thought.domain, "domain"),
        "created": when if thought.at else given.get("created", when),
        "expires": times.stamp(thought.expires),
        "confidence": thought.confidence,
        "tags": [],
        "pinned": False,
        "source": sources if len(sources) > 1 else "".join(sources),
        **place.frontmatter(),
        "origin": thought.kind.origin,
    }
    return values | {key: item for key, item in given.items() if not values.get(key)}


def _attachment(plan: Plan, thought: Thought, title: str, values: dict[str, Value]) -> Edit:
    text = checked_text(thought.attachment, "attachment")
    if thought.attached_from:
        values |= {"source": plan.link_to(thought.attached_from)}
        if note.parse("", note.compose(values, "")).flag("shared"):  # in a copy they would be plain text
            text = split_comments(text)[0]
    name = f"{names.file_stem(title, 55)} (attachment)"
    return plan.create(kinds.ATTACHMENT, name, {"type": "attachment", **values}, verbatim(text))


def _said_within_a_day(plan: Plan, text: str, tags: list[str], type: str, place: Place) -> NoteRow | None:
    """The same note, so that a retry writes nothing. Said again later, it is news that it still holds."""
    with plan.workspace.index.read() as sql:
        for twin in lookup.notes_saying(sql, text):
            same = twin.place == place and set(tags) == set(twin.tags) and twin.type == type
            in_use = not twin.status and not twin.expires and twin.generated
            is_recent = twin.at > time.time() - times.DAY
            has_speaker = any(passage.speaker for passage in lookup.passages_of(sql, twin.row))  # then "I" is they
            if same and in_use and is_recent and not has_speaker and lookup.text_of(sql, twin.row) == text:
                return twin
    return None


def _as_note(saved: Document) -> Note:
    at = saved.created or times.now()
    return Note(saved.get("id"), saved.path, saved.plain_body, saved.title, saved.type, saved.tags, at)


def mirror(workspace: Workspace, text: str, replaces: str, domain: str, viewer: Viewer) -> None:
    """`replaces` is any part of an earlier entry. With no `text`, that entry is removed."""
    old = _entry_holding(workspace.index, as_text(mask_secrets(replaces)), domain, viewer) if replaces else None
    if text.strip():
        remember(workspace, [Thought(as_text(text), domain=domain, replaces=old, kind=kinds.BUILT_IN)], viewer)
    elif old:
        archive(workspace, [old], viewer)


@healing
def _entry_holding(index: Index, part: str, domain: str, viewer: Viewer) -> str | None:
    """The id of the latest such entry."""
    index.refresh()
    with index.read() as sql:
        entries = [row for row in lookup.notes_of_kind(sql, kinds.BUILT_IN) if row.domain == domain and not row.status]
        matching = [row for row in entries if changing.may_change(viewer, row) and part in lookup.text_of(sql, row.row)]
    return max(matching, key=lambda row: row.at).id if matching else None
