"""The files that a decision rested on, as they were when it was made."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from vault_memory.core.errors import ConflictError, FileError
from vault_memory.index.lookup import NoteRow
from vault_memory.vault.folder import Vault


@dataclass(frozen=True)
class Version:
    path: str
    size: int
    hash: bytes
    may_grow: bool = field(default=False, compare=False)  # a conversation that has gone on still says what it said

    @classmethod
    def indexed(cls, note: NoteRow) -> Self:
        return cls(note.path, note.size, note.hash, may_grow=bool(note.is_conversation))

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, len(data), hashlib.sha256(data).digest())

    def matches(self, data: bytes | None) -> bool:
        return data is not None and hashlib.sha256(data[: self.size] if self.may_grow else data).digest() == self.hash


class Preconditions:
    """Checks versions for one run. What the run has written itself does not count as a change."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._rewritten: dict[Version, Version] = {}  # to what the run has made of it
        self._earlier: dict[Version, list[Version]] = defaultdict(list)

    def check(self, required: Version) -> None:
        version = self._rewritten.get(required, required)
        with suppress(FileError):  # a file that cannot be read may have changed
            if version.matches(current(self._vault, version.path)):
                return
        raise ConflictError(f"{required.path} was edited or forgotten meanwhile, so nothing was done with it")

    def wrote(self, before: Version, after: Version) -> None:
        for version in (before, *self._earlier.pop(before, ())):
            self._rewritten[version] = after
            self._earlier[after].append(version)


def current(vault: Vault, path: str) -> bytes | None:
    return vault.read_bytes(path)[0] if os.path.lexists(vault.file(path)) else None
