"""Think: topic notes for the vault's themes and, with an LLM, insights."""

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import ModelError
from vault_memory.core.results import Report
from vault_memory.index.sync import Progress
from vault_memory.jobs import reports
from vault_memory.jobs.derived import mark_stale
from vault_memory.jobs.pages.topics import plan_topics
from vault_memory.jobs.pages.upkeep import update_pages
from vault_memory.jobs.think.insights import plan_insights
from vault_memory.models.embedder import Models
from vault_memory.models.llm import Llm

THINKING = "thinking"  # what `status` calls a run that crashed in the background


def think(
    workspace: Workspace, models: Models, llm: Llm | None, dry_run: bool, progress: Progress | None = None
) -> Report:
    run, plan = Run(workspace, "think", dry_run, workspace.settings.max_changes), Plan(workspace)
    with workspace.exclusive():
        if workspace.index.link(progress):
            plan_topics(plan, models.profile.linked)
        else:
            run.report.notices.append("topics were left as they are, because some notes have no vectors yet")
        mark_stale(plan)
        if llm and not dry_run:
            try:
                plan_insights(plan, models, llm)
            except ModelError as error:
                run.report.failures.append(f"no insights: {error}")
        run.apply(plan.changes)
        update_pages(run)
        reports.finish(run)
        if not dry_run:
            workspace.state.report(THINKING, "")
    return run.report
