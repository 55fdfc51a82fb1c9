"""Repair: what an audit finds and can be put right without guessing what a person meant."""

import posixpath
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from vault_memory.changes.plan import Edit, Plan, Version
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.results import Changed, Report
from vault_memory.index.sync import Progress
from vault_memory.jobs.integrity import Audit, Finding
from vault_memory.jobs.integrity.audit import audit
from vault_memory.models.embedder import Models
from vault_memory.text.digest import digest
from vault_memory.vault import conversation, kinds, note

ACTIONS = {
    "reset-state": ("state-corrupt",),
    "remove-temporary": ("temporary-file",),
    "remove-copy": ("conflict-copy",),
    "settle-merge": ("merge-conflict", "conflict-markers"),
    "mend-tear": ("torn-write",),
    "new-id": ("duplicate-id",),
    "mark-stale": ("stale-insight",),
    "rebuild": (
        "index-corrupt",
        "index-schema",
        "invalid-vector",
        "fulltext-parity",
        "vector-parity",
        "orphan-row",
        "dangling-edge",
    ),
    "sync": ("index-missing", "index-model", "file-not-indexed", "file-stale", "file-gone"),
}
_SIDECAR_ACTIONS = ("reset-state", "rebuild", "sync")
_NOTE_ACTIONS = ("settle-merge", "mend-tear", "new-id", "mark-stale")
_IN_ANOTHER_ENCODING = re.compile("[\udc80-\udcff][ -~]")  # a tear ends its line
_COPY_MARK = re.compile(
    r"(?:\.sync-conflict-[\w-]+| ?\([^()]*conflict[^()]*\)|_conflict-[\d-]+)(?=\.md$)", re.IGNORECASE
)


def repair(
    workspace: Workspace,
    models: Models,
    confirm: bool,
    actions: Sequence[str],
    limit: int | None,
    progress: Progress | None,
) -> Report:
    if unknown := set(actions) - ACTIONS.keys():
        raise InputError(f"unknown action {unknown.pop()!r}; the actions are {', '.join(ACTIONS)}")
    if limit is not None and limit < 1:
        raise InputError(f"limit must be a whole number from 1, not {limit!r}")
    run = Run(workspace, "repair", dry_run=not confirm)
    with workspace.exclusive(wait=5):
        found, attempted = _full_audit(workspace, models), []
        for action, findings in _work(found, actions):
            if (limit is None or len(run.report.changes) < limit) and _carry_out(run, action, findings, progress):
                attempted += findings
        if confirm and attempted:
            edited_notes = any(change.action in _NOTE_ACTIONS for change in run.report.changes)
            if edited_notes and workspace.index.database.path.exists():
                workspace.index.refresh()
            remaining = {(finding.code, finding.path) for finding in _full_audit(workspace, models).findings}
            run.report.failures += [f"{f.path}: {f.code} remains" for f in attempted if (f.code, f.path) in remaining]
    if left := len(found.findings) - len(attempted):
        run.report.notices.append(f"findings left as they are: {left}; `vault-memory audit` lists them")
    return run.report


def _full_audit(workspace: Workspace, models: Models) -> Audit:
    return audit(workspace, models, seconds=3600, listed=sys.maxsize)


def _work(found: Audit, actions: Sequence[str]) -> list[tuple[str, list[Finding]]]:
    work = []
    for action, codes in ACTIONS.items():
        findings = [finding for finding in found.findings if finding.code in codes]
        if findings and (action in actions or not actions):
            work += (
                [(action, findings)] if action in _SIDECAR_ACTIONS else [(action, [finding]) for finding in findings]
            )
    return work


def _carry_out(run: Run, action: str, findings: list[Finding], progress: Progress | None) -> bool:
    workspace, reason = run.workspace, findings[0].message
    if action not in _SIDECAR_ACTIONS:
        plan = Plan(workspace)
        with suppress(FileError):  # one that cannot be read cannot be backed up, so it stays
            _plan(plan, action, reason, findings[0].path)
        if action == "settle-merge" and plan.changes and _holds_two_texts(plan.changes[0].edits[0]):
            run.report.notices.append(f"{findings[0].path} holds all that either side wrote; check that it agrees")
        run.apply(plan.changes)  # the journal holds each file, and is read back before the file goes
        return bool(plan.changes)
    run.report.changes.append(Changed(action, reason, sorted({finding.path for finding in findings})[:10]))
    if run.report.dry_run:
        return True
    if action == "reset-state":
        workspace.state.database.start_afresh()
    elif action == "sync":
        workspace.index.sync(progress)
    else:
        if any(finding.code == "index-corrupt" for finding in findings):
            workspace.index.database.start_afresh()
        workspace.rebuild_index(progress)
    return True


def _holds_two_texts(edit: Edit) -> bool:
    settled = note.parse(edit.path, edit.after or "")
    return settled.is_thought and "\n" in settled.body.strip()


def _plan(plan: Plan, action: str, reason: str, path: str) -> None:
    data = plan.vault.read_bytes(path)[0]
    edit, rests_on = Edit(path, data.decode("utf-8", "surrogateescape"), None, path), []
    if action == "mark-stale":
        if not plan.document(path).generated:  # it has been edited since the audit
            return
        edit = plan.update(path, {"status": "stale"})
    elif action == "settle-merge":
        edit = plan.write(path, note.settled(path, plan.text(path) or ""))
    elif action == "mend-tear":
        if _IN_ANOTHER_ENCODING.search(text := plan.text(path) or ""):
            return
        edit = plan.write(path, conversation.without_tears(text))
    elif action == "new-id":  # two machines named it, each after its own text
        if plan.document(path).kind is kinds.HAND:
            return
        edit = plan.update(path, {"id": digest("copy", path)})
    elif action == "remove-copy":
        original = posixpath.join(posixpath.dirname(path), _COPY_MARK.sub("", posixpath.basename(path)))
        kept = plan.vault.read_bytes(original)[0]
        if original == path or not kept.startswith(data):
            return
        rests_on = [Version.of(original, kept)]
    plan.add(action, reason, [edit], rests_on=rests_on)
