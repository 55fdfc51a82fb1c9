"""Changing a note, or correcting a message."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from vault_memory.changes import renaming
from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import ConflictError, InputError
from vault_memory.core.results import Note
from vault_memory.edits import properties
from vault_memory.edits.archive import mark_message
from vault_memory.edits.inputs import changeable, checked_text, checked_type, private_tag, sources_of
from vault_memory.edits.remember import Thought, remember
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer, is_guest
from vault_memory.recall.filters import checked_tags
from vault_memory.recall.reading import MessageTarget, Reader, Target, read, version_of
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.corrections import only_respells
from vault_memory.vault import about, frontmatter, kinds, note
from vault_memory.vault.document import Document
from vault_memory.vault.frontmatter import Value

_ROWS = tuple(map(re.compile, (r" *\|", r"\s*[-*+] ", r"\s*\d+[.)] ")))


@dataclass(frozen=True)
class Revision:
    text: str | None = None
    old_text: str | None = None
    append: str | None = None
    tags: Sequence[str] | None = None
    type: str | None = None
    pinned: bool | None = None
    version: str | None = None
    confidence: float | None = None
    properties: Mapping[str, Any] | None = None
    add_tags: Sequence[str] | None = None
    remove_tags: Sequence[str] | None = None


def update(workspace: Workspace, reference: str, revision: Revision, viewer: Viewer, by_agent: bool = False) -> Note:
    if revision == Revision(version=revision.version):
        raise InputError("nothing to change: give text, append, a property, tags, type or pinned")
    if revision.tags is not None and (revision.add_tags or revision.remove_tags):
        raise InputError("either replace all the tags, or add and remove some")
    run, plan = Run(workspace, "update"), Plan(workspace)
    target, sources = _find(workspace, reference, viewer)
    if not changing.may_edit(target.note, by_agent):
        raise InputError(f"{target.note.path} is the user's to edit; update or remember a thought, and it will follow")
    if isinstance(target, MessageTarget):  # what was said stays; the correction is a note that supersedes it
        if revision.properties or revision.remove_tags:
            raise InputError("a message has no properties or tags of its own; give the id of a note")
        text = _new_text(target.message.text, revision) or target.message.text
        tags = [*(revision.tags or revision.add_tags or ()), *(["pinned"] if revision.pinned else [])]
        kind = revision.type or ("quotation" if target.message.others else "fact")
        said_at = replace(target.note.place, user=target.message.user)  # a guest's words stay theirs
        place = said_at if is_guest(said_at.user, workspace.settings.owners) else None
        correction = Thought(
            text, type=kind, tags=tags, replaces=reference, place=place, confidence=revision.confidence
        )
        return remember(workspace, [correction], viewer)[0]
    if target.note.status in ("merged", "superseded"):
        raise InputError(f"{reference} is {target.note.status}, so it is not recalled; read it to find the note in use")
    if target.note.is_conversation and (revision.text, revision.append, revision.type) != (None, None, None):
        raise InputError("a conversation's text cannot be replaced; give the id of one message in it")
    edits = [plan.kept_private(_revised(plan, target.note.path, revision, viewer), target.note)]
    if not target.note.shared:
        changing.require_may_share(viewer, plan.document(target.note.path))
    if left := set(checked_tags("tags", revision.remove_tags)) & set(plan.document(target.note.path).tags):
        raise InputError(f"#{left.pop()} is part of other markup in {target.note.path}; take it out in your editor")
    if revision.text is not None:
        if renamed := renaming.after_its_text(plan, target.note):
            edits = [replace(renamed[0], before=edits[0].before), *renamed[1:]]
        edits += [mark_message(plan, source, archived=True) for source in sources]
    plan.add("update", "asked to change it", edits, rests_on=[target.note, *(source.note for source in sources)])
    run.insist(plan.changes)
    return read(workspace.index, workspace.vault, edits[0].new_path, viewer, times.now())


@healing
def _find(workspace: Workspace, reference: str, viewer: Viewer) -> tuple[Target, list[MessageTarget]]:
    with workspace.index.current() as view:
        reader = Reader(view, viewer, times.now())
        target = changeable(reader, reference)
        return target, sources_of(reader, target)


def _revised(plan: Plan, path: str, revision: Revision, viewer: Viewer) -> Edit:
    written, document = plan.text(path) or "", plan.document(path)
    if revision.version is not None and revision.version != version_of(written):
        raise ConflictError(f"{path} has changed since it was read; read it again")
    if revision.text is not None and revision.old_text is None and revision.version is None and not document.generated:
        raise ConflictError(
            f"{path} was written or edited by hand. Give old_text to change one part, use append, "
            "or read it and pass its version to replace it all"
        )
    values = properties.setting(document, written, revision.properties or {}, viewer)
    if values and not document.origin and not document.is_conversation:
        written, values = properties.set_in_place(written, values)
        document = note.parse(path, written)
    values = _new_values(document, revision) | values
    if revision.add_tags or revision.remove_tags:
        values |= properties.retagging(document, written, revision.add_tags or (), revision.remove_tags or ())
        if not document.is_conversation:
            untagged = properties.without_inline_tags(written, revision.remove_tags or ())
            written = note.resealed(path, written, untagged)
            document = note.parse(path, written)
    if revision.text is not None and document.about:  # it was read without those links
        values, written = values | {"about": None}, about.unlinked(path, written)
    if revision.old_text is not None and revision.append is None:  # a splice, so that no other byte changes
        head = note.head_of(written)
        text = frontmatter.edit(
            head + _replaced(written[len(head) :], revision, note.newline_of(written)), values, path
        )
        return plan.write(path, note.resealed(path, written, text))
    body = _new_text(document.plain_body if "about" in values else document.body, revision)
    return plan.write(path, note.revised(path, written, values, body))


def _new_values(document: Document, revision: Revision) -> dict[str, Value]:
    values: dict[str, Value] = {}
    if revision.tags is not None:
        values["tags"] = [*dict.fromkeys([*checked_tags("tags", revision.tags), *changing.tags_that_stay(document)])]
    if revision.type is not None:
        values["type"] = checked_type(revision.type)
    if (document.kind in kinds.THOUGHTS and revision.confidence) or (revision.text and document.generated):
        values["confidence"] = revision.confidence
    if revision.pinned is not None:
        values["pinned"] = revision.pinned
        if not revision.pinned and "pinned" in document.values.get("tags", ()) and revision.tags is None:
            values["tags"] = [tag for tag in document.values["tags"] if tag != "pinned"]
    if private_tag(revision.text or ""):
        values["private"] = True
    is_rewritten = document.generated and revision.text is not None
    # A typo that is put right makes a fact no newer.
    if is_rewritten and not only_respells(document.plain_body, _new_text(document.plain_body, revision) or ""):
        values |= {"created": times.now().isoformat(), "quote": None}
    return values


def _new_text(text: str, revision: Revision) -> str | None:
    if revision.old_text is not None:
        text = _replaced(text, revision, "\n")
    elif revision.text is not None:
        text = checked_text(revision.text)
    elif revision.append is None:
        return None
    return text if revision.append is None else _appended(text, checked_text(revision.append, "append"))


def _appended(text: str, addition: str) -> str:
    """As a new paragraph, unless it is one more row of the table or item of the list that the text ends in."""
    last, first = text.rstrip("\n").rpartition("\n")[2], addition.lstrip("\n")
    is_a_new_table = "|" in last and re.match(r".*\n *\|? *:?-{3}", first)
    goes_on = not is_a_new_table and any(form.match(last) and form.match(first) for form in _ROWS)
    return text.rstrip("\n") + "\n" + first if goes_on else f"{text}\n\n{addition}"


def _replaced(text: str, revision: Revision, newline: str) -> str:
    if revision.text is None or not revision.old_text:
        raise InputError("old_text must not be empty, and needs a text to replace it with: '' deletes it")
    old = revision.old_text.replace("\r\n", "\n").replace("\n", newline)
    if text.count(old) != 1:
        raise InputError(f"old_text must occur exactly once, but occurs {text.count(old)} times; read the note again")
    new = checked_text(revision.text) if revision.text.strip() else re.sub(r"\r\n?", "\n", revision.text)
    return text.replace(old, new.replace("\n", newline))
