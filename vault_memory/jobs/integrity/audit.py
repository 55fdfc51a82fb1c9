"""The audit. It writes nothing, migrates nothing and loads no model."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import FileError
from vault_memory.index import checks
from vault_memory.jobs.integrity import LISTED_PER_CODE, Audit, Inspection, OverBudgetError
from vault_memory.jobs.integrity.notes import NoteChecks
from vault_memory.models.embedder import Models
from vault_memory.storage.database import DAMAGE, Sql, opened_read_only, value
from vault_memory.storage.state import check_version
from vault_memory.vault import scan, writes
from vault_memory.vault.folder import Vault

SECONDS = 120.0
ROWS = 20_000_000


def audit(
    workspace: Workspace, models: Models, seconds: float = SECONDS, rows: int = ROWS, listed: int = LISTED_PER_CODE
) -> Audit:
    vault, inspection = workspace.vault, Inspection(seconds, rows, listed)
    vault.require_present()
    with writes.naming(vault.root):
        sweep = scan.sweep(vault.root, workspace.settings_file.ignore)
    try:
        _check_state(workspace.state.database.path, inspection)
        NoteChecks(vault, inspection).run(sweep)
        _check_index(workspace, models.name if models.enabled else "", sweep, inspection)
    except (OverBudgetError, apsw.InterruptError, apsw.BusyError):
        inspection.audit.complete = False
    return inspection.audit


@contextmanager
def _checked(path: Path, inspection: Inspection) -> Iterator[Sql]:
    with opened_read_only(path) as sql:
        sql.set_progress_handler(lambda: time.monotonic() > inspection.due, 10_000)
        if (verdict := value(sql, "PRAGMA quick_check(1)")) != "ok":
            raise apsw.CorruptError(verdict)
        yield sql


def _check_state(path: Path, inspection: Inspection) -> None:
    try:
        if path.exists():
            with _checked(path, inspection) as sql:
                check_version(sql, path)
    except (*DAMAGE, apsw.SQLError) as error:
        inspection.found("state-corrupt", path.name, str(error))


def _check_index(workspace: Workspace, model: str, sweep: scan.Sweep, inspection: Inspection) -> None:
    path = workspace.index.database.path
    if not path.exists():
        if sweep.files:
            inspection.found("index-missing", path.name, "this vault has not been indexed on this machine")
        return
    try:
        with _checked(path, inspection) as sql:
            for code, message in checks.faults(sql, model, inspection.spend):
                inspection.found(code, path.name, message)
            if "index-schema" not in inspection.audit.counts:
                _compare(workspace.vault, sweep, checks.indexed_files(sql), inspection)
    except (*DAMAGE, apsw.SQLError) as error:
        inspection.found("index-corrupt", path.name, str(error))


def _compare(
    vault: Vault, sweep: scan.Sweep, indexed: dict[str, tuple[tuple[int, ...], bytes]], inspection: Inspection
) -> None:
    for path in sorted(sweep.files.keys() | indexed.keys()):
        inspection.spend()
        if path not in indexed:
            inspection.found("file-not-indexed", path, "it is not in the index")
        elif path not in sweep.files and not sweep.could_not_see(path):
            inspection.found("file-gone", path, "it is in the index, but not in the vault")
        elif indexed[path][1] and indexed[path][0] != sweep.files.get(path):
            with suppress(FileError):  # the checks on notes have named it
                if hashlib.sha256(vault.read_bytes(path)[0]).digest() != indexed[path][1]:
                    inspection.found("file-stale", path, "it has changed since it was indexed")
