"""Taking a run back, from the journal."""

from vault_memory.changes.plan import current
from vault_memory.changes.run import write_edit
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import ConflictError, NotFoundError
from vault_memory.core.results import Changed, Report
from vault_memory.storage.journal import Step
from vault_memory.vault import about, ledger, note

_WAIT_SECONDS = 5


def undo(workspace: Workspace, run: int | None, dry_run: bool) -> Report:
    journal = workspace.state.journal
    with workspace.exclusive(wait=_WAIT_SECONDS):
        if run is not None and not journal.can_undo(run):
            raise NotFoundError(f"there is no run {run} to undo; `vault-memory runs` lists them")
        report = Report("undo", dry_run, run or journal.last_undoable())
        if report.run is None:
            return report
        previewed: dict[str, bytes | None] = {}
        for steps in journal.changes_of(report.run):
            _undo_change(workspace, steps, previewed, report)
        if not dry_run:
            journal.mark_undone(report.run)
            workspace.state.cursors.update({"sleep": ""})  # so that questions taken back with it are asked again
            workspace.index.refresh()
        return report


def _undo_change(workspace: Workspace, steps: list[Step], previewed: dict[str, bytes | None], report: Report) -> None:
    restored, spared = [], []
    for step in (step for step in steps if step.path):
        try:
            restored += _undo_step(workspace, step, previewed, report.dry_run)
        except ConflictError:
            spared.append(step.new_path)
    report.skipped += [f"{path} has been edited since, so it was left as it is" for path in spared]
    if restored:
        action = "remove" if all(step.before is None for step in steps) else "restore"
        report.changes.append(Changed(action, f"undoes part of run {report.run}", restored))
        if spared:
            report.notices.append(f"if {restored[0]} is still not recalled, run `vault-memory restore` on it")
    if report.dry_run:
        return
    workspace.index.touch(path for step in steps for path in (step.path, step.new_path))
    last = steps[0]
    if last.key:
        workspace.state.undone.update({last.key: "yes"})
    if not last.path and not spared:
        with workspace.writing():
            ledger.remove(workspace.vault, (last.after or b"").decode().split())


def _undo_step(workspace: Workspace, step: Step, previewed: dict[str, bytes | None], dry_run: bool) -> list[str]:
    """Returns the path, if it had to be restored. `previewed` holds the files as a dry run would have left them."""

    def content(path: str) -> bytes | None:
        return previewed[path] if path in previewed else current(workspace.vault, path)

    # A crash may have come before the write, or between a write and its move.
    moved = content(step.new_path) is not None and content(step.path) is None
    where = step.new_path if moved else step.path
    if not moved and content(where) == step.before:
        return []
    present = content(where)
    if present != step.after and not _differs_only_in_links(where, present, step.after):
        if any(text and _is_page(where, text) for text in (step.before, step.after)):
            return []  # its upkeep goes by the thoughts as they now are
        raise ConflictError(where)
    if dry_run:
        previewed.update({where: None, step.path: step.before})
    else:
        with workspace.writing():
            write_edit(workspace.vault, where, present, step.before, step.path)
    return [step.path]


def _differs_only_in_links(path: str, *versions: bytes | None) -> bool:
    """Thoughts are linked to their subjects after the run that wrote them."""
    return len({data and about.unlinked(path, data.decode(errors="replace")) for data in versions}) == 1


def _is_page(path: str, data: bytes) -> bool:
    return note.parse(path, data.decode(errors="replace")).kind.is_shared_page
