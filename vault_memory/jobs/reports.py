"""The short, linked note that a run leaves if it changed something, and the note in which jobs ask."""

import re

from vault_memory.changes.plan import Plan, new_id
from vault_memory.changes.run import Run
from vault_memory.core.errors import FileError
from vault_memory.text import times
from vault_memory.vault import links
from vault_memory.vault.folder import Vault

_LISTED = 50
REVIEW_HEAD = "# Review\n\nTick a box for yes, and the next sleep acts on it. Delete a line for no.\n\n"


def review_path(vault: Vault) -> str:
    return f"{vault.home}reports/Review.md"


def review_trouble(plan: Plan) -> str:
    """Why the questions cannot be read, if so. Jobs then go on without them."""
    try:
        plan.text(review_path(plan.vault))
    except FileError as error:
        return str(error)
    return ""


def open_questions(plan: Plan) -> int:
    text = "" if review_trouble(plan) else plan.text(review_path(plan.vault)) or ""
    return len(re.findall(r"^[ \t]*[-*+] \[ \].*<!-- ", text, re.MULTILINE))


def _linked(paths: list[str]) -> str:
    return ", ".join(links.wikilink(links.stem(path)) for path in paths)


def finish(run: Run) -> None:
    report, workspace = run.report, run.workspace
    if run.held_back:
        report.notices.append(f"{run.held_back} more changes wait for the next run (max_changes)")
    if report.dry_run:
        return
    workspace.state.note_time(report.job)
    try:
        if report.changes:
            _leave_report(run)
    except FileError as error:
        report.failures.append(f"no report was written: {error}")
    workspace.state.report(report.job, "; ".join(report.failures))
    workspace.index.refresh()


def _leave_report(run: Run) -> None:
    report, plan = run.report, Plan(run.workspace)
    lines = [f"- **{one.action}** {_linked(one.paths)}: {one.reason}" for one in report.changes[:_LISTED]]
    if len(report.changes) > _LISTED:
        lines.append(f"- and {len(report.changes) - _LISTED} more")
    title = f"{times.now():%Y-%m-%d %H%M} {report.job}"
    text = f"# {title}\n\n" + "\n".join(lines) + f"\n\nTo take all of this back: `vault-memory undo {report.run}`\n"
    edit = plan.write(plan.free_path("reports", title, new_id()), text)
    plan.add("report", "what this run changed", [edit], rests_on=[])
    run.apply(plan.changes, capped=False)
