"""Keeping the vectors up with the texts, in the caller's thread or in the background."""

import logging
import threading
import time
from collections.abc import Callable

from vault_memory.core.concurrency import Guards, Lock, Thread, awaiting_background, give_way, start_thread
from vault_memory.core.errors import ModelError, log_failure
from vault_memory.index import embedding
from vault_memory.index.sync import Progress, SyncResult
from vault_memory.models.embedder import Models
from vault_memory.storage.database import Database
from vault_memory.storage.state import State

_CLOSE_SECONDS = 10
_log = logging.getLogger(__name__)


class VectorFiller:
    def __init__(
        self,
        database: Database,
        state: State,
        models: Callable[[], Models],
        withheld: embedding.Withheld,
        closed: threading.Event,
    ) -> None:
        self._database, self._state, self._models, self._closed = database, state, models, closed
        self._withheld = withheld
        self._embedding, self._starting = Lock(Guards.EMBEDDING), Lock(Guards.FILLER)
        self._thread: threading.Thread | None = None
        self._wanted_until = 0.0

    def fill(self, result: SyncResult, progress: Progress | None, is_urgent: Callable[[], bool]) -> None:
        """Embeds every text that has no vector, and counts them in `result`."""
        with self._database.connection() as sql:
            total = embedding.backlog(sql, self._models().name) if progress else 0
        while not self._closed.is_set():
            give_way()
            with self._embedding:
                count = embedding.embed_some(self._database, self._models(), is_urgent(), self._withheld)
            if not count:
                return
            result.embedded += count
            if progress:
                progress("Embedding", min(result.embedded, total), total)

    def start(self, due: float) -> bool:
        """Starts filling in the background, and waits until `due`. Returns whether any vector was missing.

        Once one wait has timed out, later calls return at once until the backlog is done.
        """
        with self._starting:
            if not (self._thread and self._thread.is_alive()):
                with self._database.connection() as sql:
                    if not embedding.is_behind(sql, self._models().name):
                        return False
                self._wanted_until = 0
                self._thread = start_thread(Thread.VECTORS, self._fill_in_background)
            thread, self._wanted_until = self._thread, self._wanted_until or due
        if (patience := min(due, self._wanted_until) - time.monotonic()) > 0:
            with awaiting_background():
                thread.join(patience)
        return True

    def close(self) -> None:
        if self._thread:
            self._thread.join(_CLOSE_SECONDS)

    def _fill_in_background(self) -> None:
        try:
            self.fill(SyncResult(), None, is_urgent=lambda: time.monotonic() < self._wanted_until)
            self._state.report("vectors", "")
        except ModelError:
            pass  # Models has reported it
        except Exception as error:  # noqa: BLE001 - a worker loop; status shows it
            log_failure(_log, "embedding", error)
            self._state.report("vectors", f"{type(error).__name__}: {error}")
