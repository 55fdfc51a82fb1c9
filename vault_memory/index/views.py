"""Reading the index: the database and the catalog in memory, as of one moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.index import schema
from vault_memory.index.catalog import Catalog
from vault_memory.storage.database import Database, Sql


@dataclass(frozen=True)
class View:
    sql: Sql
    catalog: Catalog


class Views:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, Lock(Guards.VIEW)
        self.latest = Catalog()

    @contextmanager
    def open(self) -> Iterator[View]:
        with self._lock, self._database.read() as sql:
            known = schema.meta(sql)
            if self.latest.is_outdated(known):
                self.latest = Catalog()
            self.latest.update(sql, known)
            yield View(sql, self.latest)
