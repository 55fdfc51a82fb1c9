"""Sleep: small phases that tidy the notes which changed since the last one."""

import time
from contextlib import suppress

from vault_memory.changes import renaming
from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import FileError
from vault_memory.core.results import Report
from vault_memory.core.settings import Settings
from vault_memory.index import lookup
from vault_memory.index.sync import Progress
from vault_memory.jobs import reports
from vault_memory.jobs.derived import mark_stale
from vault_memory.jobs.extract import extract
from vault_memory.jobs.pages.upkeep import update_pages
from vault_memory.jobs.sleep import dream, merge, review, supersede, use
from vault_memory.jobs.sleep.night import Night
from vault_memory.models.llm import Llm
from vault_memory.recall.request import Sources
from vault_memory.storage.state import State
from vault_memory.text.digest import digest

_EVERY_ROUND = (review.apply_answers, merge.merge, supersede.supersede, use.decay, review.ask)
_FIRST_ROUND = (*_EVERY_ROUND, use.promote, dream.dream)
_ROUNDS = 5  # a merge can bring two more notes together; a second sleep should find nothing left


def interval_hours(settings: Settings) -> int:
    return 0 if settings.read_only else settings.sleep_every_hours


def is_due(settings: Settings, state: State) -> bool:
    last = state.time_of("sleep") or state.time_of("began")
    return 0 < interval_hours(settings) * 3600 <= abs(time.time() - last)  # it may be from a clock that was fast


def sleep(
    workspace: Workspace, sources: Sources, llm: Llm | None, dry_run: bool, progress: Progress | None = None
) -> Report:
    run, cursors = Run(workspace, "sleep", dry_run, workspace.settings.max_changes), workspace.state.cursors
    with workspace.exclusive():
        hints = extract(run, sources, llm) if workspace.settings.extract else {}
        update_pages(run, hints)  # first, since a note that gains a link counts as changed
        paged = len(run.report.changes)
        _rename_edited(run)
        for number in range(_ROUNDS):
            linked = workspace.index.link(progress, sweep=number == 0)
            slept_epoch, _, slept_row = cursors.get("sleep").partition(" ")
            with workspace.index.read() as sql:
                epoch, row = lookup.position(sql)
                changed = lookup.notes_after(sql, int(slept_row) if slept_epoch == epoch else 0)
            night = Night(run, sources.models, None if dry_run else llm, changed)
            mark_stale(night.plan)
            for phase in _FIRST_ROUND if number == 0 else _EVERY_ROUND:
                try:
                    phase(night)
                except FileError as error:  # the other phases do not need that file
                    run.report.failures += {str(error)} - {*run.report.failures}
            run.apply(night.plan.changes)
            if dry_run or run.held_back or run.report.skipped or run.report.failures or not linked:
                break  # the cursor stays, so the next sleep looks at these notes again
            cursors.update({"sleep": f"{epoch} {row}"})
            if not night.plan.changes:
                break
        if len(run.report.changes) > paged:
            update_pages(run)
        reports.finish(run)
        if not dry_run:
            workspace.state.journal.prune()
            workspace.remove_temporary_files()
    return run.report


def _rename_edited(run: Run) -> None:
    """Not done as the edit is seen, when the file would move away under a person who is still typing."""
    plan, undone = Plan(run.workspace), run.workspace.state.undone.all()
    with run.workspace.index.current() as view:
        edited = lookup.edited_under_our_name(view.sql)
    for thought in edited:
        if (key := digest("rename", thought.id, thought.path)) not in undone:
            with suppress(FileError):  # audit names a file that cannot be read
                plan.add("rename", "its text was edited", renaming.after_its_text(plan, thought), rests_on=[], key=key)
    run.apply(plan.changes)
