"""state.db: what cannot be rebuilt from the vault, yet holds no memory. Usage, cursors, spend and health."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from vault_memory.errors import FileError, VaultMemoryError
from vault_memory.sidecar import Database, Sql, rows, value
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.words import storable

# Never edit a released entry: add one, and the files that users have are migrated by it.
MIGRATIONS = [
    """
    CREATE TABLE marks (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE usage (note TEXT, day INTEGER, PRIMARY KEY (note, day)) WITHOUT ROWID;
    CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, at REAL NOT NULL,
                       undone INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE steps (id INTEGER PRIMARY KEY, run INTEGER NOT NULL, change INTEGER NOT NULL, key TEXT NOT NULL,
                        path TEXT NOT NULL, new_path TEXT NOT NULL, before BLOB, after BLOB);
    CREATE INDEX steps_by_run ON steps (run, change);
    INSERT INTO marks VALUES ('time', 'began', unixepoch());
    """,
]


def check_version(sql: Sql, path: Path) -> int:
    version: int = sql.pragma("user_version")
    if version > len(MIGRATIONS):
        raise FileError(path, f"has version {version}; upgrade vault-memory to open it", "newer-version")
    return version


class State:
    def __init__(self, sidecar: Path) -> None:
        self.database = Database(sidecar / "state.db", self._migrate, keep_damaged=True)
        self._unsaved: dict[str, str] = {}

    def _migrate(self, sql: Sql) -> None:
        version = check_version(sql, self.database.path)
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            with sql:
                sql.execute(f"{script}; PRAGMA user_version = {number}")

    def marks(self, kind: str) -> dict[str, str]:
        with self.database.connection() as sql:
            return dict(rows(sql, "SELECT key, value FROM marks WHERE kind = ?", kind))

    def mark(self, kind: str, key: str) -> str:
        with self.database.connection() as sql:
            return value(sql, "SELECT value FROM marks WHERE kind = ? AND key = ?", kind, key) or ""

    def set_marks(self, kind: str, marks: Mapping[str, str]) -> None:
        """An empty value removes the mark."""
        with self.database.write() as sql:
            for key, text in marks.items():
                sql.execute("DELETE FROM marks WHERE kind = ? AND key = ?", (kind, key))
                if text:
                    sql.execute("INSERT INTO marks VALUES (?, ?, ?)", (kind, key, storable(text)))

    def time_of(self, event: str) -> float:
        return float(self.mark("time", event) or 0)

    def note_time(self, event: str) -> None:
        self.set_marks("time", {event: str(time.time())})

    def count(self, name: str, add: int = 0) -> int:
        with self.database.connection() as sql:
            if not add:
                return value(sql, "SELECT count FROM counters WHERE name = ?", name) or 0
            upsert = "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2 RETURNING count"
            return int(value(sql, upsert, name, add))

    def llm_calls_today(self, add: int = 0) -> int:
        return self.count(f"llm calls {date.today()}", add)

    def record_use(self, notes: Iterable[str], at: float) -> None:
        """A note counts once a day, so one long chat cannot make it look important."""
        with self.database.connection() as sql:
            sql.executemany("INSERT OR IGNORE INTO usage VALUES (?, ?)", [(note, int(at // 86_400)) for note in notes])

    def days_used(self, since: float) -> dict[str, int]:
        with self.database.connection() as sql:
            return dict(rows(sql, "SELECT note, count(*) FROM usage WHERE day >= ? GROUP BY note", since // 86_400))

    def report(self, part: str, trouble: str) -> None:
        """Says for `status` what is wrong with a part or, with an empty text, that it works again."""
        self._unsaved[part] = trouble = mask_secrets(trouble)[:500]
        with suppress(VaultMemoryError):  # a full disk must still show in this process's status
            if self.mark("trouble", part) != trouble:
                self.set_marks("trouble", {part: trouble})
            self._unsaved.pop(part, None)

    def troubles(self) -> dict[str, str]:
        saved = {}
        try:
            saved = self.marks("trouble")
        except VaultMemoryError as error:
            saved["state"] = str(error)
        return {part: trouble for part, trouble in (saved | self._unsaved).items() if trouble}
