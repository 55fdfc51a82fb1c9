"""Think: topic notes for the vault's themes and, with an LLM, insights."""

from vault_memory.changes.plan import Plan
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import ModelError
from vault_memory.index.sync import Progress
from vault_memory.jobs import reports
from vault_memory.jobs.derived import mark_stale
from vault_memory.jobs.link import link
from vault_memory.jobs.think.insights import plan_insights
from vault_memory.jobs.think.topics import plan_topics
from vault_memory.results import Report


def think(engine: Engine, dry_run: bool, progress: Progress | None = None) -> Report:
    run, plan = Run(engine, "think", dry_run, engine.settings.max_changes), Plan(engine)
    with engine.exclusive():
        if link(engine, progress):
            plan_topics(plan)
        else:
            run.report.notices.append("topics were left as they are, because some notes have no vectors yet")
        mark_stale(plan)
        if engine.llm and not dry_run:
            try:
                plan_insights(plan, engine.llm)
            except ModelError as error:
                run.report.failures.append(f"no insights: {error}")
        run.apply(plan.changes)
        reports.finish(run)
    return run.report
