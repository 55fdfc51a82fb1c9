"""Connections to the SQLite files in the sidecar, which are replaced when they are found ruined."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import apsw

from vault_memory.core.concurrency import FileLock, Guards
from vault_memory.core.errors import BusyError, FileError
from vault_memory.storage.sidecar import make_private
from vault_memory.vault.writes import naming

_P = ParamSpec("_P")
_T = TypeVar("_T")
Sql = apsw.Connection
DAMAGE = (apsw.CorruptError, apsw.NotADBError)
_OPEN_SECONDS = 60
_DISK_TROUBLE = (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError, apsw.PermissionsError)


class DatabaseReplacedError(FileError):
    """The file was damaged and has been replaced by an empty one, so the call can simply be repeated."""


class DiskError(FileError):
    """The sidecar is full, read-only or failing."""


def healing(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Repeats a call that found a ruined database: once for each of the two.

    It is for reads, and for jobs, which plan afresh from the files. A caller's edit must never be repeated whole.
    """

    @wraps(function)
    def call(*arguments: _P.args, **named: _P.kwargs) -> _T:
        for _ in range(2):
            with suppress(DatabaseReplacedError):
                return function(*arguments, **named)
        return function(*arguments, **named)

    return call


def rows(sql: Sql, statement: str, *bindings: Any) -> list[Any]:
    return sql.execute(statement, bindings).fetchall()


def value(sql: Sql, statement: str, *bindings: Any) -> Any:
    found = rows(sql, statement, *bindings)
    return found[0][0] if found else None


def read_only_uri(path: Path) -> str:
    """A URI that changes nothing on disk: without `immutable`, even a reader would create the WAL files."""
    wal = Path(f"{path}-wal")
    option = "mode=ro" if wal.exists() and wal.stat().st_size else "immutable=1"
    return f"{path.resolve().as_uri()}?{option}"


def _open_read_only(path: Path) -> Sql:
    sql = apsw.Connection(read_only_uri(path), flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    sql.set_busy_timeout(2000)
    return sql


@contextmanager
def opened_read_only(path: Path) -> Iterator[Sql]:
    with closing(_open_read_only(path)) as sql:
        sql.execute("BEGIN")
        yield sql


class Database:
    """A pool of connections, as Hermes calls from a new thread each turn. It reopens a file that was deleted."""

    def __init__(self, path: Path, prepare: Callable[[Sql], None], keep_damaged: bool = False) -> None:
        """`prepare` runs on each new connection. It raises apsw.CorruptError to have the file start afresh."""
        self.path, self._prepare, self._keep_damaged = path, prepare, keep_damaged
        self._idle: list[tuple[int, Sql]] = []

    @contextmanager
    def connection(self) -> Iterator[Sql]:
        """With no room or right to open the file as usual, it can still be read."""
        with ExitStack() as stack:
            try:
                sql = stack.enter_context(self._pooled())
            except FileError as error:
                if error.code != "unreadable" or isinstance(error, DatabaseReplacedError):
                    raise
                sql = stack.enter_context(self._only_to_read(error))
            yield sql

    @contextmanager
    def _only_to_read(self, cause: FileError) -> Iterator[Sql]:
        """Whatever then fails, a write above all, fails for that cause."""
        try:
            with closing(_open_read_only(self.path)) as sql:
                self._prepare(sql)
                yield sql
        except apsw.Error as error:
            raise DiskError(self.path, cause.cause) from error

    @contextmanager
    def _pooled(self) -> Iterator[Sql]:
        inode, sql = self._inode(), None
        try:
            inode, sql = self._take(inode)
            yield sql
        except (*DAMAGE, apsw.SQLError) as error:
            if isinstance(error, apsw.SQLError) and "no such table" not in str(error):
                raise
            if sql:
                sql.close(True)
                sql = None
            with self._opening():
                self._discard(inode)
            raise DatabaseReplacedError(self.path, f"was damaged ({error}) and has been started afresh") from error
        except apsw.BusyError as error:
            raise BusyError(f"{self.path} is locked by another process") from error
        except _DISK_TROUBLE as error:
            raise DiskError(self.path, f"{error}; check that its disk has room and can be written to") from error
        finally:
            if sql:
                self._idle.append((inode, sql))

    @contextmanager
    def read(self) -> Iterator[Sql]:
        with self.connection() as sql, _transaction(sql, "BEGIN"):
            yield sql

    @contextmanager
    def write(self) -> Iterator[Sql]:
        # A deferred transaction that reads first fails at once when another process is writing.
        with self.connection() as sql, _transaction(sql, "BEGIN IMMEDIATE"):
            yield sql

    def scrub(self) -> None:
        """Rewrites the file and empties its WAL, so that deleted text is nowhere on disk."""
        with self.connection() as sql:
            sql.pragma("temp_store", "memory")  # else VACUUM leaves a copy in the temporary folder's free blocks
            sql.execute("VACUUM")
            sql.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)

    def start_afresh(self) -> None:
        with self._opening():
            self._discard(self._inode())

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[1].close(True)

    def _inode(self) -> int:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return 0

    def _take(self, inode: int) -> tuple[int, Sql]:
        """An idle connection to the file with this inode, or a new one."""
        with suppress(IndexError):
            while (idle := self._idle.pop())[0] != inode:
                idle[1].close(True)
            return idle
        with self._opening():
            try:
                sql = self._open()
            except DAMAGE:
                self._discard(self._inode())
                sql = self._open()
            return self._inode(), sql

    @contextmanager
    def _opening(self) -> Iterator[None]:
        # Switching a new file to WAL ignores the busy timeout, so processes take turns.
        make_private(self.path.parent)
        lock = FileLock(Guards.DATABASE, self.path.with_name("open.lock"))
        with naming(self.path), lock.held(_OPEN_SECONDS, f"{self.path} is being opened by another process"):
            yield

    def _open(self) -> Sql:
        if not self.path.exists():
            self._remove_wal()
            self.path.touch(0o600)
        sql = apsw.Connection(str(self.path))
        try:
            sql.set_busy_timeout(30_000)
            sql.pragma("journal_mode", "wal")
            sql.pragma("synchronous", "normal")
            self._prepare(sql)
        except BaseException:
            sql.close(True)
            raise
        return sql

    def _discard(self, inode: int) -> None:
        self.close()
        if inode and self._inode() == inode:  # else another process has replaced it already
            if self._keep_damaged:
                self.path.rename(f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
            self.path.unlink(missing_ok=True)
            self._remove_wal()

    def _remove_wal(self) -> None:
        for ending in ("-wal", "-shm"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)


@contextmanager
def _transaction(sql: Sql, begin: str) -> Iterator[None]:
    sql.execute(begin)
    try:
        yield
        sql.execute("COMMIT")
    finally:
        if sql.in_transaction:
            sql.execute("ROLLBACK")
