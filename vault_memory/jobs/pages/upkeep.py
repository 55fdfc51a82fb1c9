"""Bringing the pages, and the links to them, up to date with the thoughts."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.concurrency import Guards
from vault_memory.core.errors import BusyError, FileError
from vault_memory.index import lookup
from vault_memory.jobs.pages import confirming, front, lines
from vault_memory.jobs.pages.entities import Entities
from vault_memory.policy.people import OWNER
from vault_memory.recall.known import Known
from vault_memory.storage.database import healing
from vault_memory.text import times
from vault_memory.text.mentions import Mention

PAGES = "pages"  # what `status` calls their trouble
_WAIT_SECONDS, _BRIEF_WAIT_SECONDS = 10, 2


def update_pages(run: Run, hints: Mapping[str, list[Mention]] | None = None) -> None:
    """`hints` say, by a thought's id, whom an LLM found it to be about."""
    workspace = run.workspace
    if run.report.dry_run:
        return

    def pages(plan: Plan, known: Known) -> None:
        if known.thoughts or known.items_in_notes or front.exist(known.view.sql) or lookup.has_messages(known.view.sql):
            entities = Entities(plan, known, hints or {})
            entities.plan_all()
            front.FrontPages(plan, known).plan_all(entities.paths)

    with suppress(BusyError), workspace.taking_over(Guards.PAGES, _WAIT_SECONDS):  # its holder is doing the same
        try:
            _follow_edits(run)
            _step(run, pages)
        except FileError as error:
            run.report.notices.append(f"the pages are not up to date: {error}")
            workspace.state.report(PAGES, str(error))
        else:
            workspace.state.report(PAGES, "")
        workspace.index.refresh()


@healing
def follow_change(workspace: Workspace) -> None:
    """After a request that changed notes. It makes no pages where no job has."""
    with workspace.index.read() as sql:
        is_wanted = front.exist(sql) and not workspace.settings.read_only
    if is_wanted:
        update_pages(Run(workspace, PAGES))


def accept_corrections(workspace: Workspace) -> None:
    """The first steps of `update_pages`, for when no worker is there to see a line reworded or a rule ticked."""
    with suppress(BusyError, FileError), workspace.exclusive(Guards.PAGES, _BRIEF_WAIT_SECONDS):
        _follow_edits(Run(workspace, PAGES))


def _follow_edits(run: Run) -> None:
    _step(run, lambda plan, known: lines.plan_corrections(plan, known.view.sql))
    _step(run, confirming.plan_questions)


def _step(run: Run, planner: Callable[[Plan, Known], None]) -> None:
    plan = Plan(run.workspace)
    with run.workspace.index.current() as view:
        planner(plan, Known(view, OWNER, times.now()))
    run.follow_up(plan.changes)
