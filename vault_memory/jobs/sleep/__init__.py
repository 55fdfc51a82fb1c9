"""Sleep: small phases that tidy the notes which changed since the last one."""

import time

from vault_memory.changes import journal
from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.index import lookup
from vault_memory.index.sync import Progress
from vault_memory.jobs import reports
from vault_memory.jobs.derived import mark_stale
from vault_memory.jobs.extract import extract
from vault_memory.jobs.link import link
from vault_memory.jobs.sleep import decay, dream, merge, promote, review, supersede
from vault_memory.jobs.sleep.night import Night
from vault_memory.results import Report

_PHASES = (review.apply_answers, merge.merge, supersede.supersede, decay.decay, review.ask)
_ROUNDS = 5  # a merge can bring two more notes together; a second sleep should find nothing left


def interval_hours(engine: Engine) -> int:
    return 0 if engine.settings.read_only else engine.settings.sleep_every_hours


def is_due(engine: Engine) -> bool:
    last = engine.state.time_of("sleep") or engine.state.time_of("began")
    return 0 < interval_hours(engine) * 3600 <= time.time() - last


def sleep(engine: Engine, dry_run: bool, progress: Progress | None = None) -> Report:
    run = Run(engine, "sleep", dry_run, engine.settings.max_changes)
    with engine.exclusive():
        if engine.settings.extract:
            extract(run)
        epoch, _, row = engine.state.mark("cursor", "sleep").partition(" ")
        for number in range(_ROUNDS):
            linked = link(engine, progress, sweep=number == 0)
            with engine.index.database.read() as sql:
                position = lookup.position(sql)
                night = Night(run, lookup.notes_after(sql, int(row) if epoch == position[0] else 0))
            mark_stale(night.plan)
            for phase in (*_PHASES, *((promote.promote, dream.dream) if number == 0 else ())):
                phase(night)
            run.apply(night.plan.changes)
            if dry_run or run.held_back or run.report.skipped or run.report.failures or not linked:
                break
            epoch, row = position[0], str(position[1])
            engine.state.set_marks("cursor", {"sleep": f"{epoch} {row}"})
            if not night.plan.changes:
                break
        reports.finish(run)
        if not dry_run:
            journal.prune(engine)
            engine.remove_temporary_files()
    return run.report
