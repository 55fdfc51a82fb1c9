"""A vault's index in a running process: kept current, and read through consistent views."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vault_memory import priority
from vault_memory.errors import ModelError, VaultMemoryError
from vault_memory.index import embedding, fulltext, lookup, schema, store
from vault_memory.index.catalog import Catalog
from vault_memory.index.sync import Progress, Syncer, SyncResult
from vault_memory.models.embedder import Models
from vault_memory.settings import Settings
from vault_memory.sidecar import Database, Sql
from vault_memory.state import State
from vault_memory.vault.folder import Vault

if TYPE_CHECKING:
    from vault_memory.index.watch import Watcher

# Up to here a sweep is over before the query's vector is, and unlike an event it is never late.
_ALWAYS_SWEEP_FILES = 200
_SWEEP_SECONDS = 120.0


@dataclass(frozen=True)
class View:
    sql: Sql
    catalog: Catalog


class Index:
    def __init__(
        self,
        vault: Vault,
        state: State,
        settings: Callable[[], Settings],
        models: Callable[[], Models],
        name: str = "index.db",
    ) -> None:
        self._vault, self._state, self._settings, self._models = vault, state, settings, models
        self.database = Database(vault.sidecar / name, schema.prepare)
        self.syncer = Syncer(vault, self.database, state)
        self.on_change: Callable[[], None] | None = None
        self._catalog, self._viewing = Catalog(), threading.RLock()
        self._watcher: Watcher | None = None
        self._touched: set[str] = set()
        self._swept_at = 0.0
        self._swept_ignoring: tuple[str, ...] = ()
        self._refreshes, self._can_watch, self._has_been_current = 0, True, False
        self._embedding, self._starting = threading.Lock(), threading.Lock()
        self._filler: threading.Thread | None = None
        self._wanted_until = 0.0

    @property
    def uses_vectors(self) -> bool:
        return self._models().enabled and not schema.vector_trouble()

    @property
    def speakers(self) -> set[str]:
        """As of the last view."""
        return self._catalog.speakers

    @contextmanager
    def view(self) -> Iterator[View]:
        with self._viewing, self.database.read() as sql:
            known = schema.meta(sql)
            if self._catalog.is_outdated(known):
                self._catalog = Catalog()
            self._catalog.update(sql, known)
            yield View(sql, self._catalog)

    def touch(self, paths: Iterable[str]) -> None:
        """We wrote these files ourselves, so the next refresh need not wait to hear of them."""
        self._touched.update(paths)
        if self.on_change:
            self.on_change()

    def indexed_ids(self) -> dict[str, str]:
        with suppress(VaultMemoryError), self.database.connection() as sql:
            return lookup.ids_by_path(sql)
        return {}

    def refresh(self, sweep: bool = False, progress: Progress | None = None) -> SyncResult:
        """Folds changed files into everything but the vectors."""
        with self.syncer.lock:
            self._refreshes += 1
            ignore, large = self._settings().ignore, self.syncer.file_count > _ALWAYS_SWEEP_FILES
            self._keep_watching(self.on_change is not None or (large and self._refreshes > 2))
            heard = self._watcher.take() if self._watcher else None
            touched = {self._touched.pop() for _ in range(len(self._touched))}
            began = time.monotonic()
            overdue = began - self._swept_at > _SWEEP_SECONDS and not self.on_change  # a worker does its own sweeps
            due = not self._swept_at or overdue or ignore != self._swept_ignoring
            paths = None if sweep or due or not large or heard is None else heard | touched
            swept_at, self._swept_at = self._swept_at, 0.0  # after a failure, only a sweep knows what was missed
            result = self.syncer.sync(self._vault.ignore_rule(ignore), paths, progress)
            self._swept_at, self._swept_ignoring = began if paths is None else swept_at, ignore
            self._has_been_current = True
            return result

    def catch_up(self, due: float) -> None:
        """Before a query: folds in changes, but does not wait past `due` for another thread that is doing so."""
        lock = self.syncer.lock
        if not lock.acquire(blocking=False):
            if self._has_been_current and self.syncer.is_busy:
                return
            with priority.waiting():
                if not lock.acquire(timeout=max(due - time.monotonic(), 0)):
                    return
        try:
            self.refresh()
        finally:
            lock.release()

    def load_model(self, wait: float) -> None:
        if self.uses_vectors:
            self._models().start_query("Hello.")(wait)

    def await_vectors(self, due: float, appended_too: bool = True) -> None:
        """Starts on any missing vectors and waits until `due`. A backlog that outlasts one wait gets no second.

        Without `appended_too`, the latest turns of a conversation are not worth waiting for.
        """
        if not self.uses_vectors:
            return
        with self._starting:
            if not appended_too and not self.syncer.has_new_notes:
                due = 0
            if not (self._filler and self._filler.is_alive()):
                with self.database.connection() as sql:
                    if not embedding.is_behind(sql, self._models().name):
                        self.syncer.has_new_notes = False
                        return
                self._wanted_until = 0
                self._filler = threading.Thread(target=self._fill, name="vault-memory-vectors", daemon=True)
                self._filler.start()
            filler, self._wanted_until = self._filler, self._wanted_until or due
        if (patience := min(due, self._wanted_until) - time.monotonic()) > 0:
            with priority.waiting():
                filler.join(patience)

    def sync(self, progress: Progress | None = None, sweep: bool = True) -> SyncResult:
        result = self.refresh(sweep, progress)
        self.drop_unused_texts()
        if self.uses_vectors:
            with suppress(ModelError):  # keywords still work, and status says why vectors do not
                self._embed(result, lambda: True, progress)
        return result

    def drop_unused_texts(self) -> None:
        with self.syncer.lock, self.database.write() as sql:
            store.drop_unused_texts(sql)

    def rebuild(self, progress: Progress | None = None) -> SyncResult:
        """Syncs an empty index beside the live one, then copies it in, which other processes survive."""
        fresh = Index(self._vault, self._state, self._settings, self._models, "rebuild.db")
        self.remove_rebuild_files()
        try:
            result = fresh.sync(progress)
            with self.syncer.lock, fresh.database.connection() as source, self.database.connection() as live:
                with live.backup("main", source, "main") as copying:
                    copying.step()
                live.wal_checkpoint()
        finally:
            fresh.close()
            self.remove_rebuild_files()
        self.sync()
        return result

    def scrub(self) -> None:
        """Afterwards, no text that has left the vault is anywhere in the index's files."""
        self.refresh(sweep=True)
        self.drop_unused_texts()
        with self.syncer.lock:
            with self.database.write() as sql:
                fulltext.purge(sql)
            self.database.scrub()
        self.remove_rebuild_files()

    def remove_rebuild_files(self) -> None:
        for file in self._vault.sidecar.glob("rebuild.db*"):
            file.unlink(missing_ok=True)

    def close(self) -> None:
        self.syncer.stopping = True
        with self.syncer.lock:
            self._keep_watching(False)
        if self._filler:
            self._filler.join(10)
        self.database.close()

    def _fill(self) -> None:
        try:
            self._embed(SyncResult(), lambda: time.monotonic() < self._wanted_until, None)
            self._state.report("vectors", "")
        except ModelError:
            pass  # Models has reported it
        except Exception as error:  # noqa: BLE001 - a worker loop
            self._state.report("vectors", f"{type(error).__name__}: {error}")

    def _embed(self, result: SyncResult, urgent: Callable[[], bool], progress: Progress | None) -> None:
        with self.database.connection() as sql:
            total = embedding.backlog(sql, self._models().name) if progress else 0
        while not self.syncer.stopping:
            priority.give_way()
            with self._embedding:
                count = embedding.embed_some(self.database, self._models(), urgent())
            if not count:
                return
            result.embedded += count
            if progress:
                progress("Embedding", min(result.embedded, total), total)

    def _keep_watching(self, wanted: bool) -> None:
        if self._watcher and not (wanted and self._watcher.is_listening()):
            self._watcher.stop()
            self._watcher = None
        if wanted and not self._watcher and self._can_watch and not self.syncer.stopping and self._vault.is_present():
            from vault_memory.index.watch import Watcher

            try:
                self._watcher = Watcher(self._vault.root, lambda: self.touch(()))
            except OSError:
                self._can_watch = False  # out of watches: every refresh sweeps instead
