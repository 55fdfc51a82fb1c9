"""What an audit can find. The codes are stable: scripts may rely on them.

`audit.py` only reads, and `repair.py` does only what needs no guess.
"""

import time
from dataclasses import dataclass, field

LISTED_PER_CODE = 50
_REBUILD = "run `vault-memory repair --yes`, which rebuilds the index"
REMEDIES = {
    "bad-encoding": "save the file as UTF-8",
    "torn-write": "run `vault-memory repair --yes`, which takes them out; the rest is recalled meanwhile",
    "bad-frontmatter": "correct the YAML; the note's text is recalled meanwhile",
    "bad-canvas": "restore it from a backup, or add it to ignore",
    "repeated-key": "keep one of the two lines",
    "bad-date": "write the date as 2026-12-25",
    "duplicate-id": "remove the id line from the copy; `vault-memory repair --yes` gives a note of ours a new one",
    "broken-link": "correct the link, or take it out of the note's properties",
    "ambiguous-link": "add the folder to the link",
    "supersede-cycle": "remove one of the supersedes entries; until then all of these notes are recalled",
    "pinned-archived": "unpin it, or run `vault-memory restore`",
    "stale-insight": "run `vault-memory repair --yes`, which marks it stale",
    "conflict-copy": "copy what you need into the original, then delete it; repair removes one that adds nothing",
    "conflict-markers": "resolve it in your editor; in a note of ours, `vault-memory repair --yes` keeps both",
    "merge-conflict": "run `vault-memory repair --yes`, which makes one valid note with the words of both",
    "oversized": "split the file, or add it to ignore",
    "temporary-file": "run `vault-memory repair --yes`, which removes it",
    "not-a-file": "put the note itself in the vault, or add this to ignore",
    "unreadable": "check its permissions and its drive",
    "index-missing": "run `vault-memory sync`",
    "index-corrupt": _REBUILD,
    "index-schema": _REBUILD,
    "index-model": "run `vault-memory sync`, which embeds the notes with the model now set",
    "file-not-indexed": "run `vault-memory sync`",
    "file-stale": "run `vault-memory sync`",
    "file-gone": "run `vault-memory sync`",
    "invalid-vector": _REBUILD,
    "fulltext-parity": _REBUILD,
    "vector-parity": _REBUILD,
    "orphan-row": _REBUILD,
    "dangling-edge": _REBUILD,
    "state-corrupt": "run `vault-memory repair --yes`; usage counts and undo start afresh, and no note is lost",
}


@dataclass(frozen=True)
class Finding:
    code: str
    path: str
    line: int | None
    message: str
    remedy: str


@dataclass
class Audit:
    """`counts` has every finding, where `findings` lists the first of each code. Only a complete audit can be clean."""

    findings: list[Finding] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    files: int = 0
    complete: bool = True

    @property
    def clean(self) -> bool:
        return self.complete and not self.counts


class OverBudgetError(Exception):
    """Ends an audit early. It never leaves this package."""


class Inspection:
    def __init__(self, seconds: float, rows: int, listed: int) -> None:
        self.audit, self.due = Audit(), time.monotonic() + seconds
        self._rows_left, self._listed = rows, listed

    def spend(self, rows: int = 1) -> None:
        self._rows_left -= rows
        if self._rows_left < 0 or time.monotonic() >= self.due:
            raise OverBudgetError

    def found(self, code: str, path: str, message: str, line: int | None = None) -> None:
        self.audit.counts[code] = self.audit.counts.get(code, 0) + 1
        if self.audit.counts[code] <= self._listed:
            self.audit.findings.append(Finding(code, path, line, message, REMEDIES[code]))
