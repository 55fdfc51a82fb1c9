"""Finding a conversation's note by its id, wherever its user has moved it, without waiting for the index."""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from vault_memory.vault import kinds, scan, writes
from vault_memory.vault.folder import Vault
from vault_memory.vault.names import CONFLICT_COPY

_ID = re.compile(rb"^id: *[\"']?(\w+)", re.MULTILINE)
_COARSE_CLOCK_NS = 3 * 10**9


class NoteFinder:
    def __init__(self, vault: Vault, indexed: Callable[[], dict[str, str]]) -> None:
        self._vault, self._indexed = vault, indexed
        self._seen: set[str] = set()
        self._paths: dict[str, str] = {}
        self._listings: dict[str, tuple[int, set[str], set[str]]] = {}  # by folder: when, its names, and its folders

    def add(self, path: str, identity: str) -> None:
        self._seen.add(path)
        self._paths[identity] = path

    def find(self, identity: str) -> str | None:
        if not self._seen:
            for path, known in self._indexed().items():
                self.add(path, known)
        if not self._seen:
            self._look_everywhere()
        self._look_in(f"{self._vault.home}{kinds.CONVERSATION.folder}")
        if identity in self._paths and not os.path.isfile(self._vault.root / self._paths[identity]):
            self._seen.discard(self._paths.pop(identity))
            self._listings.clear()
            self._look_everywhere()
        return self._paths.get(identity)

    def _look_everywhere(self) -> None:
        with writes.naming(self._vault.root):
            self._read_ids(scan.sweep(self._vault.root).files)

    def _look_in(self, folder: str) -> None:
        """Other processes add notes here. Years and months are the only folders that we make."""
        with suppress(OSError):
            changed = os.stat(f"{self._vault.root}/{folder}").st_mtime_ns
            listed_at, names, inner = self._listings.get(folder, (0, set(), set()))
            if changed > listed_at - _COARSE_CLOCK_NS:
                listed_at, before = time.time_ns(), names
                names = set(os.listdir(self._vault.root / folder))
                self._read_ids(f"{folder}/{name}" for name in sorted(names - before) if name.endswith(".md"))
                inner = inner | set(filter(str.isdecimal, names - before))
                self._listings[folder] = listed_at, names, inner
            for name in inner:
                self._look_in(f"{folder}/{name}")

    def _read_ids(self, paths: Iterable[str]) -> None:
        for path in paths:
            file = f"{self._vault.root}/{path}"
            if path not in self._seen and not CONFLICT_COPY.search(path) and os.path.isfile(file):
                with suppress(OSError), open(file, "rb") as opened:
                    match = _ID.search(opened.read(2000))
                    self.add(path, match[1].decode() if match else "")
