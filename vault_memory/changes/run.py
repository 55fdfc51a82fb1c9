"""Applying changes: each checked against the files, journalled, then written, under the vault's lock."""

import logging
import os
import time
from collections.abc import Iterable
from contextlib import suppress

from vault_memory.changes.plan import Change, Preconditions, Version, current
from vault_memory.changes.workspace import Workspace
from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import ConflictError, InputError
from vault_memory.core.results import Changed, Report
from vault_memory.index import lookup
from vault_memory.storage.journal import Step
from vault_memory.text.times import DAY
from vault_memory.vault import ledger, writes
from vault_memory.vault.folder import Vault, size_limit

_log = logging.getLogger(__name__)


class _TooLargeError(InputError):
    """Written, the note could no longer be read."""


class Run:
    """One run of a job, which may apply several plans and is undone as a whole."""

    def __init__(
        self, workspace: Workspace, job: str, dry_run: bool = False, cap: int | None = None, journal: bool = True
    ) -> None:
        """`cap` is the most files that it may touch. Changes past that are counted in `held_back`."""
        if not dry_run:
            workspace.require_writable()
        self.workspace, self.report = workspace, Report(job, dry_run)
        self._room = cap
        self.held_back, self.ledger_keys = 0, ledger.Keys(workspace.vault)
        self._preconditions = Preconditions(workspace.vault)
        self._journal, self._changes = journal, 0

    def apply(self, changes: Iterable[Change], capped: bool = True) -> None:
        """For a job: a change whose files or sources have changed since it was planned is skipped and reported."""
        for change in changes:
            if capped and self._room is not None and (self.held_back or len(change.edits) > self._room):
                self.held_back += 1
                continue
            try:
                self._apply_one(change)
            except (ConflictError, _TooLargeError) as error:
                _log.info("%s skipped a change (%s): %s", self.report.job, change.action, type(error).__name__)
                self.report.skipped.append(str(error))

    def insist(self, changes: Iterable[Change]) -> None:
        """For a caller's request: such a change raises ConflictError."""
        for change in changes:
            self._apply_one(change)

    def follow_up(self, changes: Iterable[Change]) -> None:
        """For upkeep that only mirrors other notes. It is not reported, and is no run to undo by itself."""
        for change in changes:
            give_way()
            with suppress(ConflictError, _TooLargeError), self.workspace.writing():  # that edit starts the upkeep again
                self._write(change, self._journal and self.report.run is not None)

    def _apply_one(self, change: Change) -> None:
        give_way()
        if not self.report.dry_run:
            with self.workspace.writing():
                self._write(change, self._journal)
        if self._room is not None:
            self._room = max(self._room - len(change.edits), 0)
        if change.edits:
            self.report.changes.append(Changed(change.action, change.reason, [edit.new_path for edit in change.edits]))

    def _write(self, change: Change, journal: bool) -> None:
        vault, touched = self.workspace.vault, set[str]()
        for edit in change.edits:
            if edit.path not in touched and current(vault, edit.path) != encoded(edit.before):
                raise ConflictError(f"{edit.path} was edited meanwhile, so it was left alone; read it again")
            if edit.new_path not in {edit.path, *touched} and current(vault, edit.new_path) is not None:
                raise ConflictError(f"{edit.new_path} was made meanwhile, so {edit.path} was left alone")
            if len(data := encoded(edit.after) or b"") > (limit := size_limit(data)):
                raise _TooLargeError(f"{edit.path} would be over the limit of {limit:,} bytes, so it was left alone")
            touched |= {edit.path, edit.new_path}
        for version in change.requires:
            self._preconditions.check(version)
        self._keep_dates(change)
        if journal:
            self._record(change)
        try:
            for edit in change.edits:
                before, after = encoded(edit.before), encoded(edit.after)
                write_edit(vault, edit.path, before, after, edit.new_path)
                if before is not None and after is not None:
                    self._preconditions.wrote(Version.of(edit.path, before), Version.of(edit.new_path, after))
            if change.ledger:
                ledger.add(vault, change.ledger)
        finally:
            self.workspace.index.touch(touched)

    def _keep_dates(self, change: Change) -> None:
        """An undated note must grow no younger by an edit of ours. Undoing that edit does not take this back."""
        edited = {
            edit.path: edit.new_path for edit in change.edits if edit.before is not None and edit.after is not None
        }
        if edited:
            with self.workspace.index.read() as sql:
                guessed = lookup.guessed_dates(sql, edited)
            old = {path: at for path, at in guessed.items() if at < time.time() - DAY}
            keys = {ledger.dated_key(where, at) for path, at in old.items() for where in (path, edited[path])}
            if keys and (keys := keys - self.ledger_keys.now()):
                ledger.add(self.workspace.vault, sorted(keys))

    def _record(self, change: Change) -> None:
        """Journals it before the write, so that whatever a crash leaves half done can still be undone."""
        self._changes += 1
        steps = [Step(change.key, e.path, e.new_path, encoded(e.before), encoded(e.after)) for e in change.edits]
        if change.ledger:
            steps.append(Step(change.key, "", "", None, " ".join(change.ledger).encode()))
        self.report.run = self.workspace.state.journal.record(self.report.job, self.report.run, self._changes, steps)


def encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode("utf-8", "surrogateescape")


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
    """Removes them only in the archive: every other folder may be the user's."""
    while vault.is_archived(path) and not any((folder := vault.root / os.path.dirname(path)).iterdir()):
        folder.rmdir()
        path = os.path.dirname(path)
