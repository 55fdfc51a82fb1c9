"""Taking things out of use and back: archiving and restoring notes, pausing and resuming conversations."""

from collections.abc import Sequence

from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core import limits
from vault_memory.core.errors import InputError, NotFoundError
from vault_memory.core.results import Report
from vault_memory.edits.inputs import changeable, short_echo_of, sources_of
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.recall.reading import MessageTarget, NoteTarget, Reader, Target
from vault_memory.storage.database import Sql, healing
from vault_memory.text import times
from vault_memory.text.words import storable
from vault_memory.vault import conversation, frontmatter, links, pauses
from vault_memory.vault.capture import note_id
from vault_memory.vault.document import RETIRED
from vault_memory.vault.intake import checked_conversation_id


def archive(workspace: Workspace, references: Sequence[str], viewer: Viewer, dry_run: bool = False) -> Report:
    run = Run(workspace, "forget", dry_run)
    plan, _ = _plan(workspace, references, viewer, archived=True)
    run.insist(plan.changes)
    workspace.index.refresh()
    return run.report


def restore(workspace: Workspace, references: Sequence[str], viewer: Viewer) -> Report:
    run = Run(workspace, "restore")
    plan, targets = _plan(workspace, references, viewer, archived=False)
    run.insist(plan.changes)
    workspace.index.refresh()
    # Sleep would otherwise retire them again for the same reason.
    workspace.state.restored.update({target.note.id: "yes" for target in targets if isinstance(target, NoteTarget)})
    return run.report


def mark_message(plan: Plan, target: MessageTarget, archived: bool) -> Edit:
    path = target.note.path
    return plan.write(path, conversation.marked(plan.text(path) or "", {target.block}, archived))


@healing
def _plan(workspace: Workspace, references: Sequence[str], viewer: Viewer, archived: bool) -> tuple[Plan, set[Target]]:
    limits.within(limits.BATCH_NOTES, len(references), "ids in one call")
    action, reason = ("archive", "asked to forget it") if archived else ("restore", "asked to restore it")
    plan, done = Plan(workspace), set[Target]()
    with workspace.index.current() as view:
        reader = Reader(view, viewer, times.now())
        for named in [changeable(reader, reference) for reference in references]:
            edits, targets = [], [named, *_companions(reader, named)]
            for target in targets:
                if target in done or NoteTarget(target.note) in done:
                    continue
                done.add(target)
                if isinstance(target, MessageTarget):
                    edits.append(mark_message(plan, target, archived))
                elif archived:
                    edits.append(plan.archive(target.note.path, {}))
                elif target is named or target.note.status == "archived":
                    edits += restored(plan, view.sql, target.note)
            plan.add(action, reason, edits, rests_on=[target.note for target in targets])
    return plan, done


def _companions(reader: Reader, target: Target) -> list[Target]:
    """What goes to the archive, and comes back, with a target."""
    sql, row = reader.view.sql, target.note.row
    made = [link.note for link in lookup.links_to(sql, [row], "source") if target.block in ("", link.block)]
    made += [link.target for link in lookup.links_from(sql, [row], "attachment")]
    notes = [
        NoteTarget(other)
        for other in lookup.notes(sql, made).values()
        if other.generated and changing.may_change(reader.viewer, other)
    ]
    return [
        *notes,
        *(short_echo_of(reader, target) if isinstance(target, MessageTarget) else sources_of(reader, target)),
    ]


def restored(plan: Plan, sql: Sql, row: NoteRow) -> list[Edit]:
    edits = []
    superseding = [link for link in lookup.links_to(sql, [row.row], "supersedes") if not link.block]
    written = {links.name_key(link.written) for link in superseding}
    for newer in lookup.notes(sql, [link.note for link in superseding]).values():
        listed = plan.document(newer.path).values.get("supersedes", [])
        kept = [entry for entry in listed if links.name_key(entry.strip("[]").partition("|")[0]) not in written]
        edits.append(plan.update(newer.path, {"supersedes": kept}))
    document, cleared = plan.document(row.path), []
    if document.get("status").lower() in RETIRED:
        cleared.append("status")
    if "merged_into" in document.values:
        cleared.append("merged_into")
    if row.expires and row.expires <= times.now().timestamp():
        cleared.append("expires")
    return [*edits, plan.unarchive(row.path, dict.fromkeys(cleared))]


def pause(workspace: Workspace, name: str | None) -> str:
    """With no name, the conversation that was last written to. Returns the host's id for it."""
    workspace.require_writable()
    conversation_id = _conversation_id(workspace, name)
    pauses.begin(workspace.vault, conversation_id, by="")
    return conversation_id


def resume(workspace: Workspace, name: str | None) -> str:
    """With no name, the only one that is paused."""
    workspace.require_writable()
    paused = pauses.listed(workspace.vault)
    if name is not None:
        conversation_id = _conversation_id(workspace, name)
        paused = [one for one in paused if conversation_id in one.conversations]
    if not paused:
        raise NotFoundError("no conversation is paused" if name is None else f"{name} is not paused")
    if len(paused) > 1:
        raise InputError(f"several are paused; name one of {', '.join(one.conversations[-1] for one in paused)}")
    pauses.end(workspace.vault, paused[0])
    return paused[0].conversations[-1]


@healing
def _conversation_id(workspace: Workspace, name: str | None) -> str:
    """A name is that of a conversation's note, or the host's id. A typo must not leave the real one being saved."""
    if name is not None and pauses.holding(workspace.vault, checked_conversation_id(name)):
        return name
    with workspace.index.current() as view:
        notes = lookup.all_notes(view.sql, conversations=True)
        if name is not None:
            named = lookup.notes_named(view.sql, storable(name).partition("^")[0])
            notes = [note for note in notes if note in named or note.id == note_id(name, note.place)]
    if not notes:
        raise NotFoundError("no conversation has been saved" + ("" if name is None else f" as {name!r}"))
    latest = max(notes, key=lambda note: note.modified)
    return frontmatter.read(workspace.vault.read(latest.path)).values["conversation"][-1]
