"""Archiving a note or message, and bringing it back."""

from collections.abc import Sequence

from vault_memory.changes.plan import Edit, Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core import limits
from vault_memory.core.results import Report
from vault_memory.edits.targets import changeable, short_echo_of, sources_of
from vault_memory.index import lookup
from vault_memory.index.lookup import NoteRow
from vault_memory.policy import changing
from vault_memory.policy.people import Viewer
from vault_memory.recall.reading import MessageTarget, NoteTarget, Reader, Target
from vault_memory.storage.database import Sql, healing
from vault_memory.text import times
from vault_memory.vault import conversation, links, note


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
    if document.get("status").lower() in note.RETIRED:
        cleared.append("status")
    if "merged_into" in document.values:
        cleared.append("merged_into")
    if row.expires and row.expires <= times.now().timestamp():
        cleared.append("expires")
    return [*edits, plan.unarchive(row.path, dict.fromkeys(cleared))]
