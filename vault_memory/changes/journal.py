"""The record of runs, and undoing one."""

import re
import time
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from vault_memory.changes.run import current, write_edit
from vault_memory.engine import Engine
from vault_memory.errors import ConflictError, NotFoundError
from vault_memory.results import Changed, Report
from vault_memory.sidecar import rows, value
from vault_memory.text.times import DAY, from_epoch
from vault_memory.vault import ledger

KEPT_DAYS = 90
# These only add memories. Undoing one takes its number, so that a bare `undo` never deletes what was just learnt.
_ONLY_BY_NUMBER = "('remember', 'extract', 'handoff', 'import')"


@dataclass(frozen=True)
class PastRun:
    run: int
    job: str
    at: datetime
    files: int
    undone: bool


@dataclass(frozen=True)
class _Step:
    change: int
    key: str
    path: str
    new_path: str
    before: bytes | None
    after: bytes | None


def past_runs(engine: Engine, limit: int) -> list[PastRun]:
    files = "(SELECT count(DISTINCT path) FROM steps WHERE run = runs.id AND path != '')"
    with engine.state.database.connection() as sql:
        found = rows(sql, f"SELECT id, job, at, {files}, undone FROM runs ORDER BY id DESC LIMIT ?", limit)
    return [PastRun(run, job, from_epoch(at), count, bool(undone)) for run, job, at, count, undone in found]


def undo(engine: Engine, run: int | None, dry_run: bool) -> Report:
    with engine.exclusive(wait=5):
        with engine.state.database.connection() as sql:
            if run is None:
                run = value(sql, f"SELECT max(id) FROM runs WHERE NOT undone AND job NOT IN {_ONLY_BY_NUMBER}")
            elif not rows(sql, "SELECT 1 FROM runs WHERE id = ? AND NOT undone", run):
                raise NotFoundError(f"there is no run {run} to undo; `vault-memory runs` lists them")
            found = rows(
                sql, "SELECT change, key, path, new_path, before, after FROM steps WHERE run = ? ORDER BY id DESC", run
            )
        report = Report("undo", dry_run, run)
        planned: dict[str, bytes | None] = {}
        for _, steps in groupby((_Step(*row) for row in found), key=lambda step: step.change):
            _undo_change(engine, list(steps), planned, report)
        if run and not dry_run:
            with engine.state.database.write() as sql:
                sql.execute("UPDATE runs SET undone = 1 WHERE id = ?", (run,))
            engine.state.set_marks("cursor", {"sleep": ""})  # so that questions taken back with it are asked again
            engine.index.refresh()
        return report


def _undo_change(engine: Engine, steps: list[_Step], planned: dict[str, bytes | None], report: Report) -> None:
    restored, spared = [], len(report.skipped)
    for step in (step for step in steps if step.path):
        try:
            restored += _undo_step(engine, step, planned, report.dry_run)
        except ConflictError:
            report.skipped.append(f"{step.new_path} has been edited since, so it was left as it is")
    if restored and len(report.skipped) > spared:
        report.notices.append(f"if {restored[0]} is still not recalled, run `vault-memory restore` on it")
    if restored:
        report.changes.append(
            Changed(
                "remove" if all(step.before is None for step in steps) else "restore",
                f"undoes part of run {report.run}",
                restored,
            )
        )
    if not report.dry_run:
        engine.index.touch(path for step in steps for path in (step.path, step.new_path))
        if steps[0].key:
            engine.state.set_marks("undone", {steps[0].key: "yes"})
        if not steps[0].path and len(report.skipped) == spared:
            with engine.writing():
                ledger.remove(engine.vault, (steps[0].after or b"").decode().split())


def _undo_step(engine: Engine, step: _Step, planned: dict[str, bytes | None], dry_run: bool) -> list[str]:
    def content(path: str) -> bytes | None:
        return planned[path] if path in planned else current(engine.vault, path)

    # A crash may have come before the write, or between a write and its move.
    moved = step.new_path != step.path and content(step.new_path) is not None and content(step.path) is None
    where = step.new_path if moved else step.path
    if not moved and content(where) == step.before:
        return []
    if content(where) != step.after:
        raise ConflictError(where)
    if dry_run:
        planned.update({where: None, step.path: step.before})
    else:
        with engine.writing():
            write_edit(engine.vault, where, step.after, step.before, step.path)
    return [step.path]


def prune(engine: Engine) -> None:
    with engine.state.database.write() as sql:
        old = time.time() - KEPT_DAYS * DAY
        sql.execute("DELETE FROM steps WHERE run IN (SELECT id FROM runs WHERE at < ?)", (old,))
        sql.execute("DELETE FROM runs WHERE at < ?", (old,))


def purge(engine: Engine, pattern: re.Pattern[str], paths: set[str]) -> None:
    """Drops the changes that touched these paths or hold this text. The rest of their runs can still be undone."""
    with engine.state.database.write() as sql:
        doomed = {
            (run, change)
            for run, change, path, new_path, *texts in sql.execute(
                "SELECT run, change, path, new_path, before, after FROM steps"
            )
            if {path, new_path} & paths
            or pattern.search(f"{path} {new_path} " + b" ".join(filter(None, texts)).decode(errors="replace"))
        }
        sql.executemany("DELETE FROM steps WHERE run = ? AND change = ?", doomed)
        sql.execute("DELETE FROM runs WHERE id NOT IN (SELECT run FROM steps)")
