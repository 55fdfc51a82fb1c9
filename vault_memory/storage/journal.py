"""The undo journal in state.db: each file before and after each change of each run."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from vault_memory.core.errors import FileError
from vault_memory.storage.database import Database, healing, rows, value
from vault_memory.text.times import DAY, from_epoch

KEPT_DAYS = 90
# These only add memories. Undoing one takes its number, so that a bare `undo` never deletes what was just learnt.
_ONLY_BY_NUMBER = "('remember', 'extract', 'handoff', 'import')"
_STEP = "key, path, new_path, before, after"


@dataclass(frozen=True)
class PastRun:
    run: int
    job: str
    at: datetime
    files: int
    undone: bool


class Step(NamedTuple):
    """One file of a change, with None for no file. A step without a path holds the keys added to the ledger."""

    key: str
    path: str
    new_path: str
    before: bytes | None
    after: bytes | None


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    @healing
    def record(self, job: str, run: int | None, change: int, steps: Sequence[Step]) -> int:
        """Saves a change and reads it back. Returns the run's number, which is new if `run` is None."""
        with self._database.connection() as sql:
            overwrites = any(step.before is not None for step in steps)
            sql.pragma("synchronous", "full" if overwrites else "normal")
            with sql:
                start = "INSERT INTO runs (job, at) VALUES (?, ?) RETURNING id"
                number: int = run or value(sql, start, job, time.time())
                insert = f"INSERT INTO steps (run, change, {_STEP}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                sql.executemany(insert, [(number, change, *step) for step in steps])
            sql.pragma("synchronous", "normal")
            saved = rows(sql, "SELECT before FROM steps WHERE run = ? AND change = ? ORDER BY id", number, change)
        if saved != [(step.before,) for step in steps]:
            raise FileError(self._database.path, "the backup did not read back, so nothing was changed")
        return number

    @healing
    def runs(self, limit: int) -> list[PastRun]:
        files = "(SELECT count(DISTINCT path) FROM steps WHERE run = runs.id AND path != '')"
        with self._database.connection() as sql:
            found = rows(sql, f"SELECT id, job, at, {files}, undone FROM runs ORDER BY id DESC LIMIT ?", limit)
        return [PastRun(run, job, from_epoch(at), count, bool(undone)) for run, job, at, count, undone in found]

    @healing
    def last_undoable(self) -> int | None:
        with self._database.connection() as sql:
            run: int | None = value(sql, f"SELECT max(id) FROM runs WHERE NOT undone AND job NOT IN {_ONLY_BY_NUMBER}")
        return run

    @healing
    def can_undo(self, run: int) -> bool:
        with self._database.connection() as sql:
            return bool(rows(sql, "SELECT 1 FROM runs WHERE id = ? AND NOT undone", run))

    def changes_of(self, run: int) -> list[list[Step]]:
        """The last change first, and within each the last step first."""
        with self._database.connection() as sql:
            found = rows(sql, f"SELECT change, {_STEP} FROM steps WHERE run = ? ORDER BY id DESC", run)
        return [[Step(*row[1:]) for row in steps] for _, steps in groupby(found, key=lambda row: row[0])]

    def mark_undone(self, run: int) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE runs SET undone = 1 WHERE id = ?", (run,))

    def prune(self) -> None:
        old = time.time() - KEPT_DAYS * DAY
        with self._database.write() as sql:
            sql.execute("DELETE FROM steps WHERE run IN (SELECT id FROM runs WHERE at < ?)", (old,))
            sql.execute("DELETE FROM runs WHERE at < ?", (old,))

    def purge_paths(self, is_doomed: Callable[[str], bool]) -> None:
        with self._database.connection() as sql:
            paths = {path for pair in rows(sql, "SELECT path, new_path FROM steps") for path in pair if path}
        self.purge(re.compile("(?!)"), set(filter(is_doomed, paths)))

    def purge(self, erased: re.Pattern[str], paths: set[str]) -> None:
        """Drops the changes that hold this text or touched these paths. The rest of their runs can still be undone."""
        with self._database.write() as sql:
            doomed = set()
            for run, change, _, path, new_path, *files in sql.execute(f"SELECT run, change, {_STEP} FROM steps"):
                text = b" ".join(filter(None, files)).decode(errors="replace")
                if {path, new_path} & paths or erased.search(f"{path} {new_path} {text}"):
                    doomed.add((run, change))
            sql.executemany("DELETE FROM steps WHERE run = ? AND change = ?", doomed)
            sql.execute("DELETE FROM runs WHERE id NOT IN (SELECT run FROM steps)")
