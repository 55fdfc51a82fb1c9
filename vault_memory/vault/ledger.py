"""Hashes of what must not be done again: messages extracted, insights made, questions asked.

It is in the vault so that it outlives the sidecar. Each machine appends to a file of its own, which never conflicts.
"""

import os
import secrets
from collections.abc import Collection, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_memory.text.digest import digest
from vault_memory.vault import writes
from vault_memory.vault.conversation import IMPORTED_ID
from vault_memory.vault.folder import Vault

_DATED = "dated:"
_COMPARED_BYTES = 200


def extracted_key(conversation_id: str, block: str) -> str:
    """Says that a message is never to be extracted again."""
    return digest("extracted", conversation_id, block)


def erased_key(identity: str, message: str = "") -> str:
    """Keeps an import from bringing back a note, or one message in it."""
    return digest("erased", identity, message.strip())


def withheld_key(message_id: str) -> str:
    """Keeps an import from bringing back a coding agent's message, even in a session that was forked from its own."""
    return digest("withheld", message_id.removeprefix(IMPORTED_ID))


def path_key(path: str) -> str:
    return digest("dated", path)


def dated_key(path: str, at: float) -> str:
    """Says how old a note with no date of its own was taken to be, before an edit of ours changed its file's time."""
    return f"{_DATED}{path_key(path)}:{int(at)}"


def dates(vault: Vault) -> dict[str, float]:
    """By `path_key`, the earliest that any machine has written."""
    entries = (key.split(":") for key in read(vault) if key.startswith(_DATED))
    dated = ((parts[1], float(parts[2])) for parts in entries if len(parts) == 3 and parts[2].isdecimal())
    return dict(sorted(dated, reverse=True))


def read(vault: Vault) -> set[str]:
    return set(read_on(vault, Reading()).keys)


class Reading(NamedTuple):
    """Where each file ended, with its last bytes, and the keys that were new. With `is_whole` those are all."""

    ends: Mapping[Path, tuple[int, bytes]] = {}
    keys: Sequence[str] = ()
    is_whole: bool = True


def read_on(vault: Vault, last: Reading) -> Reading:
    """For who reads it again and again. If its files have only grown, it reads only what was added."""
    ends, keys = {}, []
    with writes.naming(vault.own_folder):
        for file in filter(Path.is_file, vault.own_folder.glob("ledger-*.txt")):
            size, tail = last.ends.get(file, (0, b""))
            with writes.naming(file), file.open("rb") as opened:
                opened.seek(size - len(tail))
                data = opened.read()
            if not data.startswith(tail) or (tail[-1:] not in b"\n" and data != tail):
                return read_on(vault, Reading())
            ends[file] = size - len(tail) + len(data), data[-_COMPARED_BYTES:]
            keys += data[len(tail) :].decode("utf-8-sig", "replace").split()
    return read_on(vault, Reading()) if last.ends.keys() - ends.keys() else Reading(ends, keys, not last.ends)


class Keys:
    """All of them, kept up to date for one thread."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._reading, self._keys = vault, Reading(), set[str]()

    def now(self) -> Set[str]:
        self._reading = read_on(self._vault, self._reading)
        if self._reading.is_whole:
            self._keys = set()
        self._keys.update(self._reading.keys)
        return self._keys


def version(vault: Vault) -> object:
    """A value that changes whenever the ledger does."""
    with suppress(OSError), os.scandir(vault.own_folder) as listing:
        files = (file for file in listing if "ledger-" in file.name and file.is_file())
        return {file.name: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}
    return None


def add(vault: Vault, keys: Collection[str]) -> None:
    file, lines = _own_file(vault), "".join(f"{key}\n" for key in keys).encode()
    if not file.exists():
        writes.create(file, lines)
        return
    with writes.naming(file), file.open("rb") as written:
        written.seek(max(file.stat().st_size - 1, 0))
        is_torn = written.read(1) not in b"\n"
    writes.append(file, b"\n" * is_torn + lines)


def remove(vault: Vault, keys: Collection[str]) -> None:
    file = _own_file(vault)
    if file.exists():
        before = file.read_bytes()
        after = b"".join(line for line in before.splitlines(True) if line.strip().decode("latin-1") not in keys)
        if after:
            writes.replace(file, before, after)
        else:
            writes.delete(file, before)


def _own_file(vault: Vault) -> Path:
    name = vault.sidecar / "machine"
    if not name.exists():
        writes.create(name, secrets.token_hex(4).encode())
    machine = "".join(filter(str.isalnum, name.read_text("ascii", "ignore")))  # a power cut may leave anything in it
    return vault.own_folder / f"ledger-{machine}.txt"
