"""Reading the index: the database and the catalog in memory, as of one moment."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.index.catalog import Catalog
from vault_memory.storage.database import Database, Sql


@dataclass(frozen=True)
class View:
    sql: Sql
    catalog: Catalog


class Views:
    def __init__(self, database: Database, owners: Callable[[], tuple[str, ...]]) -> None:
        self._database, self._owners, self._lock = database, owners, Lock(Guards.VIEW)
        self.latest = Catalog()

    @contextmanager
    def open(self, for_query: bool) -> Iterator[View]:
        """The lock is held only while the catalog is brought up to date, so any number of views can be open."""
        owners = self._owners()
        with ExitStack() as reading:
            with self._lock:
                sql = reading.enter_context(self._database.read())
                catalog = self.latest = self.latest.updated(sql, owners)
                if for_query:
                    catalog.vectors.warm(sql)
            yield View(sql, catalog)
