"""Every thread that vault-memory starts, every lock that it takes, and who goes first. No other file makes either.

A thread takes locks in the order of `Guards`, top to bottom, so two threads can never wait for each other.
"""

import contextvars
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from enum import Enum, IntEnum, auto
from pathlib import Path
from typing import TypeVar

from vault_memory.core.errors import BusyError, FileError

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class Thread(Enum):
    """Besides these, watchdog runs the threads that hear file events, and the model process has its own."""

    WORKER = auto()  # one for a started Memory: what follows a turn (runtime/turn.py)
    RECALL = auto()  # one for each recall that a host will wait only so long for
    VECTORS = auto()  # while texts lack vectors: embeds them
    MODEL_WRITER = auto()  # one for a model process: sends it requests
    MODEL_READER = auto()  # one for a model process: hands out its replies


class Guards(IntEnum):
    """What each lock guards. Those marked (file) hold across processes. Recall takes none above REFRESH."""

    TENDING = auto()  # (file) the long work that a hook leaves to a process in the background
    JOB = auto()  # (file) one sleep, think, undo, erase, import, repair or rebuild at a time
    EXTRACTION = auto()  # (file) the extraction cursors
    PAGES = auto()  # (file) bringing the pages up to date
    VAULT = auto()  # (file) our writes to the vault
    EMBEDDING = auto()  # the batch being embedded, so that two threads do not embed the same texts
    REFRESH = auto()  # what is known of the files. A query does not queue for it behind long work
    VIEW = auto()  # bringing the catalog up to date, but not reading it
    FILLER = auto()  # starting the VECTORS thread
    SETTINGS = auto()  # reloading the settings, and choosing the models by them
    MODEL_PROCESS = auto()  # starting and stopping the model process
    MODEL_REQUESTS = auto()  # the requests that it has not answered yet
    FILE_EVENTS = auto()  # the paths heard of since the last refresh
    DATABASE = auto()  # (file) opening or replacing a SQLite file


def start_thread(kind: Thread, work: Callable[[], None]) -> threading.Thread:
    """It runs in the caller's context, where a host that serves several profiles keeps the current one."""
    name = f"vault-memory-{kind.name.lower()}"
    thread = threading.Thread(target=contextvars.copy_context().run, args=[work], name=name, daemon=True)
    thread.start()
    return thread


def result_within(seconds: float, kind: Thread, work: Callable[[], _T]) -> _T:
    """Raises BusyError once the time is up. The work then runs on, and its result is dropped."""
    result = Future[_T]()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            result.set_exception(error)

    start_thread(kind, run).join(seconds)
    if not result.done():
        raise BusyError(f"{kind.name.lower()} took over {seconds:g} s")
    return result.result()


class _Held(threading.local):
    def __init__(self) -> None:
        self.locks: list[Guards] = []

    def add(self, guards: Guards) -> None:
        if self.locks and guards not in self.locks and guards < max(self.locks):
            _log.error("locks out of order: %s was taken while holding %s", guards.name, max(self.locks).name)
        self.locks.append(guards)


_held = _Held()


class Lock:
    """A lock between threads. The thread that holds it may take it again."""

    def __init__(self, guards: Guards) -> None:
        self._guards, self._lock = guards, threading.RLock()

    def acquire(self, seconds: float = -1) -> bool:
        """Returns whether it was free within `seconds`. By default it waits for as long as that takes."""
        taken = self._lock.acquire(timeout=seconds)
        if taken:
            _held.add(self._guards)
        return taken

    def release(self) -> None:
        _held.locks.remove(self._guards)
        self._lock.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()


class FileLock:
    """A lock between processes as well. The thread that holds it may take it again."""

    def __init__(self, guards: Guards, file: Path) -> None:
        import filelock  # here, so that --help does not load it

        self.file, self._guards, self._lock = file, guards, filelock.FileLock(file, mode=0o600)

    @contextmanager
    def held(self, seconds: float, if_busy: str) -> Iterator[None]:
        """Raises BusyError, with that message, if it is not free within `seconds`."""
        try:
            self._lock.acquire(seconds, poll_interval=0.005)
        except TimeoutError:
            raise BusyError(if_busy) from None
        except OSError as error:
            raise FileError(self.file, error.strerror or str(error)) from error
        _held.add(self._guards)
        try:
            yield
        finally:
            _held.locks.remove(self._guards)
            self._lock.release()


# Python runs one thread at a time and recall gives up its turn at every SQLite and numpy call, so a busy job in the
# same process would make it tens of times slower. Jobs therefore pause, between small steps, while a query runs.
_LONGEST_PAUSE = 0.1  # a query may itself be waiting for the job's thread
_urgent: set[int] = set()  # the threads that are answering a query
_changed = threading.Condition()  # nothing else is taken while it is held


@contextmanager
def urgent() -> Iterator[None]:
    """Marks this thread as answering a query."""
    _urgent.add(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _urgent.discard(threading.get_ident())
            _changed.notify_all()


@contextmanager
def awaiting_background() -> Iterator[None]:
    """For a query that depends on background work, which must then not pause for it."""
    was_urgent = threading.get_ident() in _urgent
    with _changed:
        _urgent.discard(threading.get_ident())
        _changed.notify_all()
    try:
        yield
    finally:
        if was_urgent:
            _urgent.add(threading.get_ident())


def give_way() -> None:
    """Pauses while another thread is answering a query."""
    if _urgent and threading.get_ident() not in _urgent:
        with _changed:
            _changed.wait_for(lambda: not _urgent, _LONGEST_PAUSE)
