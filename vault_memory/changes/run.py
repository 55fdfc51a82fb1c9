"""Applying changes: each checked against the files, journalled, then written, under the vault's lock."""

import os
import time
from collections.abc import Iterable

from vault_memory import priority
from vault_memory.changes.plan import Change, Edit
from vault_memory.engine import Engine
from vault_memory.errors import ConflictError, FileError
from vault_memory.results import Changed, Report
from vault_memory.sidecar import rows, value
from vault_memory.vault import ledger, writes
from vault_memory.vault.folder import Vault


class Run:
    """One run of a job, which may apply several plans and is undone as a whole."""

    def __init__(
        self, engine: Engine, job: str, dry_run: bool = False, cap: int | None = None, journal: bool = True
    ) -> None:
        if not dry_run:
            engine.require_writable()
        self.engine, self.report = engine, Report(job, dry_run)
        self.room = cap
        self.held_back = 0
        self._journal, self._changes = journal, 0

    def apply(self, changes: Iterable[Change], capped: bool = True) -> None:
        """A change whose files were edited since it was planned is skipped, and named in the report."""
        for change in changes:
            if capped and self.room is not None and (self.held_back or len(change.edits) > self.room):
                self.held_back += 1
                continue
            try:
                self.apply_one(change)
            except ConflictError as error:
                self.report.skipped.append(str(error))

    def apply_one(self, change: Change) -> None:
        priority.give_way()
        if not self.report.dry_run:
            with self.engine.writing():
                self._write(change)
        if self.room is not None:
            self.room = max(self.room - len(change.edits), 0)
        if change.edits:
            self.report.changes.append(Changed(change.action, change.reason, [edit.new_path for edit in change.edits]))

    def _write(self, change: Change) -> None:
        vault, expected = self.engine.vault, {}
        for edit in change.edits:
            if edit.path not in expected and current(vault, edit.path) != encoded(edit.before):
                raise ConflictError(f"{edit.path} was edited meanwhile, so it was left alone; read it again")
            expected[edit.path] = expected[edit.new_path] = True
        if self._journal:
            self._record(change)
        try:
            for edit in change.edits:
                write_edit(vault, edit.path, encoded(edit.before), encoded(edit.after), edit.new_path)
            if change.ledger:
                ledger.add(vault, change.ledger)
        finally:
            self.engine.index.touch(expected)

    def _record(self, change: Change) -> None:
        """Before the write, so that whatever a crash leaves half done can still be undone."""
        self._changes += 1
        steps = [*change.edits, *([Edit("", None, " ".join(change.ledger), "")] if change.ledger else [])]
        overwrites = any(edit.before is not None for edit in change.edits)
        with self.engine.state.database.connection() as sql:
            sql.pragma("synchronous", "full" if overwrites else "normal")
            with sql:
                start = "INSERT INTO runs (job, at) VALUES (?, ?) RETURNING id"
                run = self.report.run or value(sql, start, self.report.job, time.time())
                sql.executemany(
                    "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                    [
                        (run, self._changes, change.key, e.path, e.new_path, encoded(e.before), encoded(e.after))
                        for e in steps
                    ],
                )
            sql.pragma("synchronous", "normal")
            saved = rows(sql, "SELECT before FROM steps WHERE run = ? AND change = ? ORDER BY id", run, self._changes)
            if saved != [(encoded(edit.before),) for edit in steps]:
                raise FileError(self.engine.state.database.path, "the backup did not read back, so nothing was changed")
        self.report.run = run


def encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode("utf-8", "surrogateescape")


def current(vault: Vault, path: str) -> bytes | None:
    return vault.read_bytes(path)[0] if os.path.lexists(vault.file(path)) else None


def write_edit(vault: Vault, path: str, before: bytes | None, after: bytes | None, new_path: str) -> None:
    file = vault.file(path)
    if before is None and after is not None:
        writes.create(file, after)
    elif before is not None and after is None:
        writes.delete(file, before)
        _remove_empty_folders(vault, path)
    elif before is not None and after is not None:
        if before != after:
            writes.replace(file, before, after)
        if new_path != path:
            writes.move(file, vault.file(new_path))
            _remove_empty_folders(vault, path)


def _remove_empty_folders(vault: Vault, path: str) -> None:
    """Only in the archive: every other folder may be the user's."""
    while vault.is_archived(path) and not any((folder := vault.root / os.path.dirname(path)).iterdir()):
        folder.rmdir()
        path = os.path.dirname(path)
