"""Recall before background work.

Python runs one thread at a time and recall gives up its turn at every SQLite and numpy call, so a busy job in the same
process would make it tens of times slower. Jobs therefore pause, between small steps, while a query is under way.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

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
def waiting() -> Iterator[None]:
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
