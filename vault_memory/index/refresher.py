"""Deciding when to look at which files: all of them, or only those that changed as far as we have heard."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TYPE_CHECKING

from vault_memory.core.concurrency import Guards, Lock, awaiting_background
from vault_memory.index.sync import Progress, Syncer, SyncResult
from vault_memory.storage.settings_file import SettingsFile
from vault_memory.vault.folder import Vault
from vault_memory.vault.ignore import Ignore

if TYPE_CHECKING:
    from vault_memory.index.watch import Watcher

# Up to here a sweep is over before the query's vector is, and unlike an event it is never late.
_ALWAYS_SWEEP_FILES = 200
_SWEEP_SECONDS = 120.0
_REFRESHES_BEFORE_WATCHING = 2  # a one-shot command is over by then, and need not pay for a watcher
_having_looked = ContextVar[set["Refresher"] | None]("having looked", default=None)
_log = logging.getLogger(__name__)


@contextmanager
def one_look() -> Iterator[None]:
    """For a short task that has no watcher and refreshes often. After the first time, only our own writes count."""
    before = _having_looked.set(set())
    try:
        yield
    finally:
        _having_looked.reset(before)


class Refresher:
    def __init__(self, vault: Vault, settings: SettingsFile, syncer: Syncer, closed: Event) -> None:
        self._vault, self._settings, self._syncer, self._closed = vault, settings, syncer, closed
        self.lock = Lock(Guards.REFRESH)
        self.on_change: Callable[[], None] | None = None  # set by a worker, which then does the periodic sweeps
        self._watcher: Watcher | None = None
        self._can_watch = True
        self._touched: set[str] = set()
        self._refreshes = 0
        self._has_been_current = self._is_paused = False
        self._last_sweep: tuple[float, Ignore] | None = None  # when, and what it left out

    def touch(self, paths: Iterable[str]) -> None:
        """Says that we wrote these files, so that the next refresh need not wait to hear of them."""
        self._touched.update(paths)
        if self.on_change:
            self.on_change()

    def refresh(self, sweep: bool = False, progress: Progress | None = None) -> SyncResult:
        with self.lock:
            ignore, began = self._settings.ignore, time.monotonic()
            looked = _having_looked.get()
            paths = self._take_touched() if looked and self in looked else self._changed_paths()
            if sweep or self._sweep_is_due(ignore):
                paths = None
            last_sweep, self._last_sweep = self._last_sweep, None  # after a failure, only a sweep knows what was missed
            result = self._syncer.sync(ignore, paths, progress)
            self._last_sweep = (began, ignore) if paths is None else last_sweep
            self._has_been_current = True
            if looked is not None:
                looked.add(self)
            return result

    def catch_up(self, due: float) -> bool:
        """Refreshes before a query, or says no. It waits until `due` for another's short refresh, not for long work."""
        if not self.lock.acquire(0):
            if self._is_paused or (self._has_been_current and self._syncer.is_busy):
                return False
            with awaiting_background():
                if not self.lock.acquire(max(due - time.monotonic(), 0)):
                    return False
        try:
            self.refresh()
        finally:
            self.lock.release()
        return True

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For long work on the whole database. Meanwhile queries read the index as it is."""
        with self.lock:
            self._is_paused = True
            try:
                yield
            finally:
                self._is_paused = False

    def close(self) -> None:
        with self.lock:
            self._keep_watching(False)

    def _changed_paths(self) -> set[str] | None:
        """Those written or heard of since the last refresh, or None if only a sweep can tell."""
        self._refreshes += 1
        large = self._syncer.size > _ALWAYS_SWEEP_FILES
        self._keep_watching(self.on_change is not None or (large and self._refreshes > _REFRESHES_BEFORE_WATCHING))
        heard = self._watcher.take() if self._watcher else None
        touched = self._take_touched()
        return heard | touched if large and heard is not None else None

    def _take_touched(self) -> set[str]:
        return {self._touched.pop() for _ in range(len(self._touched))}  # other threads may be adding to it

    def _sweep_is_due(self, ignore: Ignore) -> bool:
        if not self._last_sweep:
            return True
        at, ignored = self._last_sweep
        return ignored != ignore or (not self.on_change and time.monotonic() - at > _SWEEP_SECONDS)

    def _keep_watching(self, wanted: bool) -> None:
        if self._watcher and not (wanted and self._watcher.is_listening()):
            self._watcher.stop()
            self._watcher = None
        if wanted and not self._watcher and self._can_watch and not self._closed.is_set() and self._vault.is_present():
            from vault_memory.index.watch import Watcher

            try:
                self._watcher = Watcher(self._vault.root, lambda: self.touch(()))
            except OSError:
                _log.warning("the system allows no more file watches, so every refresh sweeps the vault")
                self._can_watch = False
