"""The thread that keeps a long-running process's vault indexed, extracted and tidy."""

import contextvars
import threading
import time
from collections.abc import Callable

from vault_memory.changes.run import Run
from vault_memory.engine import Engine
from vault_memory.errors import BusyError
from vault_memory.jobs.extract import extract
from vault_memory.jobs.sleep import is_due, sleep
from vault_memory.jobs.think import think
from vault_memory.sidecar import healing

_SWEEP_SECONDS = 300.0  # file events can be lost
_SETTLE_SECONDS = 0.2  # an editor's save is several events
_RETRY_SECONDS = 3600.0


class Worker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._wake, self._stop = threading.Event(), threading.Event()
        self._think_wanted, self._next_sweep, self._sleep_not_before = False, 0.0, 0.0
        # A host that serves several profiles keeps the current one in a context variable.
        self._thread = threading.Thread(
            target=contextvars.copy_context().run, args=[self._loop], name="vault-memory", daemon=True
        )
        engine.index.on_change = self._wake.set
        self._thread.start()

    def think_soon(self) -> None:
        self._think_wanted = True
        self._wake.set()

    def stop(self) -> None:
        """Whatever is left is on disk, and is caught up at the next start."""
        self._stop.set()
        self._wake.set()
        self._thread.join(3)

    def _loop(self) -> None:
        self._attempt("loading the model", lambda: self._engine.index.load_model(wait=0))
        if not self._engine.llm:
            self._engine.state.report("llm", "")  # one that failed may have been turned off since
        steps = {"indexing": self._index, "extraction": self._extract, "thinking": self._think, "sleeping": self._sleep}
        while True:
            self._wake.clear()
            last_round = self._stop.is_set()  # so that the final turn is indexed, and extracted if that is free
            for name, step in steps.items():
                self._attempt(name, step)
            if last_round:
                return
            if not self._stop.is_set():
                self._wake.wait(_SWEEP_SECONDS)
            self._stop.wait(_SETTLE_SECONDS)

    def _attempt(self, name: str, step: Callable[[], None]) -> None:
        if self._engine.index.syncer.stopping:
            return
        try:
            healing(step)()
            self._engine.state.report(name, "")
        except BusyError:
            pass  # another process is doing it
        except Exception as error:  # noqa: BLE001 - the worker loop; status shows it
            self._engine.state.report(name, f"{type(error).__name__}: {error}")

    def _index(self) -> None:
        sweep = time.monotonic() >= self._next_sweep
        self._engine.index.refresh(sweep)
        if sweep:
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
            self._engine.remove_temporary_files()
        if not self._stop.is_set():
            self._engine.index.await_vectors(due=0)

    def _extract(self) -> None:
        engine = self._engine
        if (
            engine.settings.extract
            and not engine.settings.read_only
            and not (engine.llm and (engine.llm.resting or self._stop.is_set()))
        ):
            extract(Run(engine, "extract"), wait=0)

    def _think(self) -> None:
        state, settings = self._engine.state, self._engine.settings
        turns = state.count("turns")
        due = self._think_wanted or turns - int(state.mark("cursor", "think") or 0) >= settings.think_every
        if due and settings.think_every and not settings.read_only and not self._stop.is_set():
            self._think_wanted = False
            state.set_marks("cursor", {"think": str(turns)})
            think(self._engine, dry_run=False)

    def _sleep(self) -> None:
        if is_due(self._engine) and time.monotonic() > self._sleep_not_before and not self._stop.is_set():
            self._sleep_not_before = time.monotonic() + _RETRY_SECONDS
            sleep(self._engine, dry_run=False)
