"""state.db: what cannot be rebuilt from the vault, yet holds no memory. Usage, cursors, spend and health."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

from vault_memory.core.errors import FileError, VaultMemoryError
from vault_memory.storage.database import Database, Sql, healing, rows, value
from vault_memory.storage.journal import Journal
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.times import DAY
from vault_memory.text.words import storable
from vault_memory.vault.writes import naming

TURNS_KEPT = 50
GivenTurn = tuple[float, str, list[tuple[str, int]]]  # when, in which conversation, and each item's id and line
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


class Marks:
    """One named store of texts by key."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database, self._kind = database, kind

    def all(self) -> dict[str, str]:
        with self._database.connection() as sql:
            return dict(rows(sql, "SELECT key, value FROM marks WHERE kind = ?", self._kind))

    def get(self, key: str) -> str:
        with self._database.connection() as sql:
            return value(sql, "SELECT value FROM marks WHERE kind = ? AND key = ?", self._kind, key) or ""

    @healing
    def update(self, marks: Mapping[str, str]) -> None:
        """Sets these marks. An empty text removes one."""
        with self._database.write() as sql:
            for key, text in marks.items():
                sql.execute("DELETE FROM marks WHERE kind = ? AND key = ?", (self._kind, key))
                if text:
                    sql.execute("INSERT INTO marks VALUES (?, ?, ?)", (self._kind, key, storable(text)))

    def keep_latest(self, count: int) -> None:
        """Of marks whose texts open with a time."""
        older = "SELECT key FROM marks WHERE kind = ?1 ORDER BY value DESC LIMIT -1 OFFSET ?2"
        with self._database.write() as sql:
            sql.execute(f"DELETE FROM marks WHERE kind = ?1 AND key IN ({older})", (self._kind, count))


class State:
    def __init__(self, sidecar: Path) -> None:
        self.database = database = Database(sidecar / "state.db", self._migrate, keep_damaged=True)
        self.journal = Journal(database)
        self.cursors = Marks(database, "cursor")  # by job: how far it has come
        self.extracted = Marks(database, "extracted")  # by conversation: its version, and the last message read
        self.compressed = Marks(database, "compressed")  # by conversation: when the agent last lost sight of it
        self.to_review = Marks(database, "review")  # the conversations that an LLM is still to read as a whole
        self.offered = Marks(database, "offered")  # by handoff: a hash of the text that was offered
        self.unfinished = Marks(database, "unfinished")  # by handoff's thread: the conversation that still owes one
        self.wishes = Marks(database, "wishes")  # by conversation: which of the user's wishes its model has
        self.hooked = Marks(database, "hooked")  # by a coding agent's session: what its next hook must know, as JSON
        self.undone = Marks(database, "undone")  # the keys of decisions that were taken back
        self.restored = Marks(database, "restored")  # the ids of notes that were brought back
        self.core = Marks(database, "core")  # the ids of notes promoted to the system block
        self.carried_ids = Marks(database, "id")  # by path: the id that a renamed note went by
        self.sightings = Marks(database, "seen")  # by a hash of its path: how old an undated note is at least
        self.identities = Marks(database, "identity")  # by gateway user: their display name
        self.settings = Marks(database, "settings")  # the text of the last valid settings file
        self.times = Marks(database, "time")  # by event: when it last happened
        self._troubles = Marks(database, "trouble")
        self._unsaved: dict[str, str] = {}

    def _migrate(self, sql: Sql) -> None:
        version = check_version(sql, self.database.path)
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            with sql:
                sql.execute(f"{script}; PRAGMA user_version = {number}")

    def time_of(self, event: str) -> float:
        return float(self.times.get(event) or 0)

    def note_time(self, event: str) -> None:
        self.times.update({event: str(time.time())})

    def count(self, name: str, add: int = 0) -> int:
        """A counter's value, after adding to it."""
        with self.database.connection() as sql:
            if not add:
                return value(sql, "SELECT count FROM counters WHERE name = ?", name) or 0
            upsert = "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2 RETURNING count"
            return int(value(sql, upsert, name, add))

    def llm_calls_today(self, add: int = 0) -> int:
        return self.count(f"llm calls {date.today()}", add)

    def record_use(self, notes: Iterable[str], at: float) -> None:
        """Counts a use of each note, once a day at most, so one long chat cannot make it look important."""
        uses = [(note, int(at // DAY)) for note in notes]
        if uses:
            with suppress(VaultMemoryError), self.database.connection() as sql:  # recall goes on without its counts
                sql.executemany("INSERT OR IGNORE INTO usage VALUES (?, ?)", uses)

    def record_given(self, at: float, conversation: str, items: list[tuple[str, int]]) -> None:
        """Ids and line numbers only, so that nothing which is forgotten later lives on here."""
        older = "SELECT key FROM marks WHERE kind = 'given' ORDER BY key DESC LIMIT -1 OFFSET ?"
        with suppress(VaultMemoryError), self.database.connection() as sql, sql:
            sql.execute(
                "INSERT OR REPLACE INTO marks VALUES ('given', ?, ?)",
                (f"{at:017.6f}", json.dumps([conversation, items])),
            )
            sql.execute(f"DELETE FROM marks WHERE kind = 'given' AND key IN ({older})", (TURNS_KEPT,))

    def given(self) -> list[GivenTurn]:
        """The turns of `record_given`, oldest first."""
        turns = [(float(at), json.loads(turn)) for at, turn in sorted(Marks(self.database, "given").all().items())]
        return [(at, conversation, items) for at, (conversation, items) in turns]

    def days_used(self, since: float) -> dict[str, int]:
        with self.database.connection() as sql:
            return dict(rows(sql, "SELECT note, count(*) FROM usage WHERE day >= ? GROUP BY note", since // DAY))

    def report(self, part: str, trouble: str) -> None:
        """Says for `status` what is wrong with a part or, with an empty text, that it works again."""
        self._unsaved[part] = trouble = mask_secrets(trouble)[:500]
        with suppress(VaultMemoryError):  # a full disk must still show in this process's status
            if self._troubles.get(part) != trouble:
                self._troubles.update({part: trouble})
            self._unsaved.pop(part, None)

    def troubles(self) -> dict[str, str]:
        saved = {}
        try:
            saved = self._troubles.all()
        except VaultMemoryError as error:
            saved["state"] = str(error)
        return {part: trouble for part, trouble in (saved | self._unsaved).items() if trouble}

    def purge(self, erased: re.Pattern[str]) -> None:
        """Deletes the marks that hold these words, and any damaged copy of state.db."""
        for marks in (self.carried_ids, self._troubles):
            marks.update({key: "" for key, text in marks.all().items() if erased.search(f"{key} {text}")})
        with naming(self.database.path.parent):
            for damaged in self.database.path.parent.glob("state.db.damaged-*"):
                damaged.unlink()
