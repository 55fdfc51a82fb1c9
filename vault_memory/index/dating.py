"""A date for a person's note that states none: its first commit, or when it was first seen here.

A file's own time is no good, as a clone, a sync or any edit resets it. Sightings are kept in state.db. Before we edit
such a note, its date goes into the ledger too, so that other machines and a new sidecar find the same one.
"""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from vault_memory.storage.state import Marks
from vault_memory.text.digest import digest
from vault_memory.vault import ledger
from vault_memory.vault.folder import Vault

_GIT_SECONDS = 10
_GIT_LOG = "log --reverse --find-renames --diff-filter=AR --name-status --relative --no-show-signature -z --format=%at"


class Dating:
    """For one sync. What it has learned is kept by `save`."""

    def __init__(self, vault: Vault, sightings: Marks) -> None:
        self._vault, self._sightings = vault, sightings
        self._unsaved: dict[str, str] = {}
        self._in_ledger: dict[str, float] | None = None
        self._commits: dict[str, float] | None = None

    def guess(self, path: str, modified: float) -> float:
        if self._in_ledger is None:
            self._in_ledger = ledger.dates(self._vault)
        seen = self._sightings.get(_key(path))
        if not seen and self._commits is None:
            self._commits = _first_commits(self._vault.root) if self._vault.is_synced else {}
        known = float(seen) if seen else (self._commits or {}).get(path, modified)
        earliest = min(known, modified, self._in_ledger.get(ledger.path_key(path), modified))
        if str(earliest) != seen:
            self._unsaved[_key(path)] = str(earliest)
        return earliest

    def follow(self, moves: Mapping[str, str | None]) -> None:
        """By the path of each file that has gone: where it is now, if anywhere."""
        seen = {path: at for path in moves if (at := self._sightings.get(_key(path)))}
        self._unsaved |= dict.fromkeys(map(_key, seen), "")
        self._unsaved |= {_key(new_path): at for path, at in seen.items() if (new_path := moves[path])}
        self.save()

    def save(self) -> None:
        if self._unsaved:
            self._sightings.update(self._unsaved)
            self._unsaved = {}


def _key(path: str) -> str:
    """A hash, as a file's name may hold words that are erased later."""
    return digest("seen", path, length=16)


def _first_commits(root: Path) -> dict[str, float]:
    """By path, through renames. Empty where there is no git, no repository or too long a history."""
    try:
        log = subprocess.run(
            ["git", "-C", str(root), *_GIT_LOG.split(), "--", "."],
            capture_output=True,
            check=True,
            timeout=_GIT_SECONDS,
            stdin=subprocess.DEVNULL,
            env={key: text for key, text in os.environ.items() if not key.startswith("GIT_")},
        )
    except (OSError, subprocess.SubprocessError):
        return {}
    first, at = dict[str, float](), 0.0
    fields = iter(os.fsdecode(log.stdout).split("\0"))
    for field in map(str.strip, fields):
        if field.isdecimal():
            at = float(field)
        elif field == "A":
            first.setdefault(next(fields), at)
        elif field.startswith("R"):
            old_path, new_path = next(fields), next(fields)
            first[new_path] = first.pop(old_path, at)
    return first
