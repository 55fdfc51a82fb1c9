"""File events, taken only as a hint of where to look: a stat and a hash decide what changed."""

import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.vault.scan import READ_SUFFIXES

# Listing them leaves out reads, by which indexing would trigger itself. Lost events must be listed to be heard of.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent,
    events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent, events.EventsLostEvent,
]  # fmt: skip


class Watcher(events.FileSystemEventHandler):
    def __init__(self, root: Path, on_change: Callable[[], None]) -> None:
        """Raises OSError where the system allows no more watches."""
        self._root, self._on_change = root, on_change
        self._inode = root.stat().st_ino
        self._lock = Lock(Guards.FILE_EVENTS)
        self._paths: set[str] | None = None
        self._observer = Observer()
        self._observer.schedule(self, str(root), recursive=True, event_filter=_WANTED)
        self._observer.start()

    def is_listening(self) -> bool:
        """False also once the folder has been replaced: the observer then lives on, but hears nothing."""
        try:
            return self._observer.is_alive() and os.stat(self._root).st_ino == self._inode
        except OSError:
            return False

    def take(self) -> set[str] | None:
        """The paths heard of since the last call, or None if only a sweep can tell."""
        with self._lock:
            paths, self._paths = self._paths, set()
        return paths

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        named = (
            os.fsdecode(path)[len(str(self._root)) :].replace(os.sep, "/") for path in (event.src_path, event.dest_path)
        )
        paths = {path[1:] for path in named if path and "/." not in path}
        whole = isinstance(event, events.EventsLostEvent) or (event.is_directory and bool(paths))
        paths = {path for path in paths if path.lower().endswith((*READ_SUFFIXES, ".toml"))}
        if whole or paths:
            with self._lock:
                if whole or self._paths is None:
                    self._paths = None
                else:
                    self._paths |= paths
            self._on_change()

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join(5)
