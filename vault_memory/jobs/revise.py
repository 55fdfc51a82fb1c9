"""Changing, archiving and restoring a note or message that someone names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vault_memory import limits
from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import ConflictError, InputError
from vault_memory.index import lookup
from vault_memory.jobs.remember import (
    Thought,
    changeable,
    checked_text,
    checked_type,
    remember,
    require_may_write,
)
from vault_memory.recall.filters import checked_tags
from vault_memory.recall.reading import Reader, Target, read, version_of
from vault_memory.recall.scope import Viewer
from vault_memory.results import Note, Report
from vault_memory.text import times
from vault_memory.text.sentences import sentences
from vault_memory.text.words import rough_stems
from vault_memory.vault import conversation, frontmatter, links, note
from vault_memory.vault.frontmatter import Value

_ECHO_CHARS = 400


@dataclass(frozen=True)
class Revision:
    text: str | None = None
    old_text: str | None = None
    append: str | None = None
    tags: Sequence[str] | None = None
    type: str | None = None
    pinned: bool | None = None
    version: str | None = None


def update(engine: Engine, reference: str, revision: Revision, viewer: Viewer) -> Note:
    if revision == Revision(version=revision.version):
        raise InputError("nothing to change: give text, append, tags, type or pinned")
    run, plan = Run(engine, "update"), Plan(engine)
    with engine.current() as view:
        reader = Reader(view, viewer, times.now())
        target = changeable(reader, viewer, reference)
        sources = _sources(reader, target, viewer) if revision.text is not None else []
    if target.message:  # what was said stays as it was said; the correction is a note that supersedes it
        text = _new_text(target.message.text, revision) or target.message.text
        tags = [*(revision.tags or ()), *(["pinned"] if revision.pinned else [])]
        return remember(engine, [Thought(text, type=revision.type or "fact", tags=tags, replaces=reference)], viewer)[0]
    if target.note.status in ("merged", "superseded"):
        raise InputError(f"{reference} is {target.note.status}, so it is not recalled; read it to find the note in use")
    if target.note.is_conversation and (revision.text, revision.append, revision.type) != (None, None, None):
        raise InputError("a conversation's text cannot be replaced; give the id of one message in it")
    edit = _revised(plan, target.note.path, revision)
    if target.note.private and not plan.document(edit.path).flag("private"):  # it was an inline tag
        edit = replace(edit, after=plan.update(edit.path, plan.extend(edit.path, "tags", ["private"])).after)
    if not target.note.shared:
        require_may_write(viewer, edit.path, edit.after or "")
    plan.add("update", "asked to change it", [edit, *(_mark(plan, source, True) for source in sources)])
    for change in plan.changes:
        run.apply_one(change)
    return read(engine, target.note.path, viewer, times.now())


def _revised(plan: Plan, path: str, revision: Revision) -> Edit:
    written, document = plan.text(path) or "", plan.document(path)
    if revision.version is not None and revision.version != version_of(written):
        raise ConflictError(f"{path} has changed since it was read; read it again")
    if revision.text is not None and revision.old_text is None and revision.version is None and not document.generated:
        raise ConflictError(
            f"{path} was written or edited by hand. Give old_text to change one part, use append, "
            "or read it and pass its version to replace it all"
        )
    values: dict[str, Value] = {}
    if revision.tags is not None:
        # Dropping `private` would widen who sees it, so that is left to a person's editor.
        values["tags"] = [
            *dict.fromkeys([*checked_tags("tags", revision.tags), *note.under_tag(document.tags, "private")])
        ]
    if revision.type is not None:
        values["type"] = checked_type(revision.type)
    if revision.pinned is not None:
        values["pinned"] = revision.pinned
        if not revision.pinned and "pinned" in document.values.get("tags", ()) and revision.tags is None:
            values["tags"] = [tag for tag in document.values["tags"] if tag != "pinned"]
    if document.generated and revision.text is not None:
        values |= {"created": times.now().isoformat(), "quote": None}
    start = frontmatter.read(written).body_start or int(written.startswith("\ufeff"))
    if revision.old_text is not None and revision.append is None:  # a splice, so that no other byte changes
        newline = "\r\n" if "\r\n" in written else "\n"
        body = _replaced(written[start:], revision, newline)
        text = frontmatter.edit(written[:start] + body, values, path)
        return plan.write(path, note.sealed(text, path) if document.generated else text)
    return plan.update(path, values, _new_text(document.body, revision))


def _new_text(text: str, revision: Revision) -> str | None:
    if revision.old_text is not None:
        text = _replaced(text, revision, "\n")
    elif revision.text is not None:
        text = checked_text(revision.text)
    elif revision.append is None:
        return None
    return text if revision.append is None else f"{text}\n\n{checked_text(revision.append, 'append')}"


def _replaced(text: str, revision: Revision, newline: str) -> str:
    if revision.text is None or not revision.old_text:
        raise InputError("old_text must not be empty, and needs text to replace it with")
    old = revision.old_text.replace("\r\n", "\n").replace("\n", newline)
    if text.count(old) != 1:
        raise InputError(f"old_text must occur exactly once, but occurs {text.count(old)} times; read the note again")
    return text.replace(
        old, checked_text(revision.text).replace("\n", newline) if revision.text.strip() else revision.text
    )


def _sources(reader: Reader, target: Target, viewer: Viewer) -> list[Target]:
    """The messages that say little besides what this note says, with their echoes: they share its fate."""
    if target.message or target.note.is_conversation:
        return []
    sql, found = reader.view.sql, []
    for link in lookup.links_from(sql, [target.note.row]):
        if link.kind == "source" and link.passage and reader.sees(link.target):
            source = Target(
                lookup.notes(sql, [link.target])[link.target], lookup.passages(sql, [link.passage])[link.passage]
            )
            assert source.message
            others = [
                other
                for other in lookup.links_to(sql, [link.target])
                if other.passage == link.passage and other.note != link.note
            ]
            if (
                len(sentences(source.message.text)) <= 2
                and not others
                and viewer.may_change(source.note, source.message.user)
            ):
                found += [source, *echo_of(reader, source)]
    return found


def echo_of(reader: Reader, said: Target, longest: int = _ECHO_CHARS) -> list[Target]:
    """The assistant's reply to a message, if it repeats it."""
    assert said.message
    passages = reader.view.catalog.passages
    following = passages["next"][passages.positions([said.message.row])[0]]
    replies = lookup.passages(reader.view.sql, [passages["id"][following]] if following >= 0 else []).values()
    stems = rough_stems(said.message.text)
    return [
        Target(said.note, reply)
        for reply in replies
        if reply.role == "assistant" != said.message.role
        and len(reply.text) <= longest
        and stems & rough_stems(reply.text)
    ]


def _mark(plan: Plan, target: Target, archived: bool) -> Edit:
    assert target.message
    path = target.note.path
    return plan.write(path, conversation.marked(plan.text(path) or "", {target.message.block}, archived))


def _companions(reader: Reader, target: Target, viewer: Viewer) -> list[Target]:
    """What goes to the archive, and comes back, with a target."""
    sql, block = reader.view.sql, target.message.block if target.message else None
    made = [
        link.note
        for link in lookup.links_to(sql, [target.note.row])
        if link.kind == "source" and block in (None, link.block)
    ]
    made += [link.target for link in lookup.links_from(sql, [target.note.row]) if link.kind == "attachment"]
    notes = [Target(row) for row in lookup.notes(sql, made).values() if row.generated and viewer.may_change(row)]
    return [*notes, *(echo_of(reader, target) if target.message else _sources(reader, target, viewer))]


def set_archived(
    engine: Engine, references: Sequence[str], archived: bool, viewer: Viewer, dry_run: bool = False
) -> Report:
    limits.within(limits.BATCH_NOTES, len(references), "ids in one call")
    action = "archive" if archived else "restore"
    run, plan, done = Run(engine, "forget" if archived else "restore", dry_run), Plan(engine), set()
    with engine.current() as view:
        reader = Reader(view, viewer, times.now())
        for named in [changeable(reader, viewer, reference) for reference in references]:
            edits = []
            for target in (named, *_companions(reader, named, viewer)):
                if target in done or Target(target.note) in done:
                    continue
                done.add(target)
                if target.message:
                    edits.append(_mark(plan, target, archived))
                elif archived:
                    edits.append(plan.archive(target.note.path, {}))
                elif target is named or target.note.status == "archived":
                    edits += _restored(plan, reader, target)
            plan.add(action, f"asked to {run.report.job} it", edits)
    for change in plan.changes:
        run.apply_one(change)
    engine.index.refresh()
    # Sleep would otherwise retire it again for the same reason.
    if not archived and not dry_run:
        engine.state.set_marks("restored", {target.note.id: "yes" for target in done if not target.message})
    return run.report


def _restored(plan: Plan, reader: Reader, target: Target) -> list[Edit]:
    sql, row = reader.view.sql, target.note
    edits = []
    superseding = [link for link in lookup.links_to(sql, [row.row]) if link.kind == "supersedes" and not link.block]
    for newer in lookup.notes(sql, [link.note for link in superseding]).values():
        written = {links.name_key(link.written) for link in superseding}
        listed = plan.document(newer.path).values.get("supersedes", [])
        kept = [entry for entry in listed if links.name_key(entry.strip("[]").partition("|")[0]) not in written]
        edits.append(plan.update(newer.path, {"supersedes": kept}))
    document = plan.document(row.path)
    cleared = ["status"] * (document.get("status").lower() in note.RETIRED) + ["merged_into"] * (
        "merged_into" in document.values
    )
    cleared += ["expires"] * bool(row.expires and row.expires <= times.now().timestamp())
    return [*edits, plan.unarchive(row.path, dict.fromkeys(cleared))]
