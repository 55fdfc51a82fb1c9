"""Running the steps after a turn or an edit: in a thread of a long-running process, or once, after a hook."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from vault_memory.core.concurrency import Guards, Thread, start_thread
from vault_memory.core.errors import BusyError, log_failure
from vault_memory.core.monitoring import monitored
from vault_memory.jobs.think import THINKING
from vault_memory.runtime.engine import Engine
from vault_memory.runtime.turn import SLEEPING, SWEEP_SECONDS, AfterTurn
from vault_memory.storage.database import healing

_SETTLE_SECONDS = 0.2  # an editor's save is several events
_STOP_SECONDS = 3
_LONG_STEPS = (THINKING, SLEEPING)
_TRIES, _RETRY_SECONDS = 40, 0.5
_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._wake, self._stop = Event(), Event()
        self._after_turn = AfterTurn(engine, self._stop)
        engine.index.listen(self._wake.set)
        self._thread = start_thread(Thread.WORKER, self._loop)

    def wake(self, to_think: bool) -> None:
        self._after_turn.think_wanted |= to_think
        self._wake.set()

    def stop(self) -> None:
        """Whatever is left is on disk, and is caught up at the next start."""
        self._stop.set()
        self._wake.set()
        self._thread.join(_STOP_SECONDS)

    def _loop(self) -> None:
        _attempt(self._engine, "loading the model", self._load_model)
        if not self._engine.llm:
            self._engine.state.report("llm", "")  # one that failed may have been turned off since
        while True:
            self._wake.clear()
            last_round = self._stop.is_set()  # so that the final turn is indexed, and extracted if that is free
            for name, step in self._after_turn.steps.items():
                _attempt(self._engine, name, step)
            if last_round:
                return
            if not self._stop.is_set():
                self._wake.wait(SWEEP_SECONDS)
            self._stop.wait(_SETTLE_SECONDS)

    def _load_model(self) -> bool:
        self._engine.index.load_model(wait=0)
        return True


def tend_once(engine: Engine) -> None:
    """Several may run at once. Each sees to the newest turn, and one of them to what may take long."""
    after_turn = AfterTurn(engine, Event())
    for name, step in after_turn.steps.items():
        if name not in _LONG_STEPS:
            _attempt(engine, name, step, _TRIES)
    with suppress(BusyError), engine.workspace.exclusive(Guards.TENDING):
        _attempt(engine, "indexing", lambda: bool(engine.index.sync(sweep=False)))
        for name in _LONG_STEPS:
            _attempt(engine, name, after_turn.steps[name])


def _attempt(engine: Engine, name: str, step: Callable[[], bool], tries: int = 1) -> None:
    for tries_left in reversed(range(tries)):
        if engine.closed.is_set():
            return
        try:
            if monitored(name)(healing(step))():
                engine.state.report(name, "")
        except BusyError:
            _log.debug("%s is left to another process", name)
            time.sleep(_RETRY_SECONDS if tries_left else 0)
            continue
        except Exception as error:  # noqa: BLE001 - the worker loop; status shows it
            log_failure(_log, name, error)
            engine.state.report(name, f"{type(error).__name__}: {error}")
        return
