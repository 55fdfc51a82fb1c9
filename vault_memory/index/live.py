"""A vault's index in a running process: what the other packages call to read it and keep it current."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from threading import Event

from vault_memory.core.concurrency import give_way
from vault_memory.core.errors import ModelError, VaultMemoryError
from vault_memory.index import descent, edges, embedding, fulltext, lookup, packs, schema, store
from vault_memory.index.catalog import View, Views
from vault_memory.index.filler import VectorFiller
from vault_memory.index.refresher import Refresher
from vault_memory.index.sync import SCRUB_WANTED, Progress, Syncer, SyncResult
from vault_memory.models.embedder import Models
from vault_memory.storage.database import Database, DiskError, Sql, healing
from vault_memory.storage.settings_file import SettingsFile
from vault_memory.storage.state import State
from vault_memory.vault.citations import Citations
from vault_memory.vault.document import Problem
from vault_memory.vault.folder import Vault

_REBUILD_FILE = "rebuild.db"


class Index:
    def __init__(
        self,
        vault: Vault,
        state: State,
        settings: SettingsFile,
        models: Callable[[], Models],
        closed: Event,
        file: str = "index.db",
    ) -> None:
        self._another = partial(Index, vault, state, settings, models, closed)
        self._models, self._settings, self._state, self._closed = models, settings, state, closed
        self.citations = Citations(vault)
        self.database = Database(vault.sidecar / file, schema.prepare)
        self._syncer = Syncer(vault, self.database, state, closed)
        self._refresher = Refresher(vault, settings, self._syncer, closed)
        self._filler = VectorFiller(self.database, state, models, self._withheld, closed)
        self._hidden = frozenset[str]()
        self._views = Views(self.database, lambda: settings.current.owners)

    @property
    def uses_vectors(self) -> bool:
        return self._models().enabled and not schema.vector_trouble()

    @property
    def speakers(self) -> set[str]:
        """As of the last view."""
        return self._views.latest.speakers

    @property
    def passed_over(self) -> dict[str, Problem]:
        """By path, what the last sweep saw and did not read."""
        return self._syncer.last_sweep.skipped

    @property
    def other_files(self) -> dict[str, int]:
        """How many files of each extension the last sweep saw that are no notes, the commonest first."""
        return dict(self._syncer.last_sweep.others.most_common())

    def read(self) -> AbstractContextManager[Sql]:
        """The tables as of one moment, for the functions in `lookup`."""
        return self.database.read()

    def view(self, for_query: bool = False) -> AbstractContextManager[View]:
        """The tables and the catalog as of one moment."""
        return self._views.open(for_query, self._hidden)

    @contextmanager
    def current(self) -> Iterator[View]:
        """A view, once changed files are folded in."""
        with self._even_if_unwritable():
            self.refresh()
        with self.view() as view:
            yield view

    def indexed_ids(self) -> dict[str, str]:
        """By path. Empty if the index cannot be read."""
        with suppress(VaultMemoryError), self.database.connection() as sql:
            return lookup.ids_by_path(sql)
        return {}

    def touch(self, paths: Iterable[str]) -> None:
        self._refresher.touch(paths)

    def listen(self, on_change: Callable[[], None]) -> None:
        self._refresher.on_change = on_change

    @healing
    def refresh(self, sweep: bool = False, progress: Progress | None = None) -> SyncResult:
        """Folds changed files into everything but the vectors."""
        result = self._refresher.refresh(sweep, progress)
        self._hidden = frozenset()
        return result

    def catch_up(self, due: float) -> None:
        with self._even_if_unwritable():
            if self._refresher.catch_up(due):
                self._hidden = frozenset()

    @contextmanager
    def _even_if_unwritable(self) -> Iterator[None]:
        """The index then serves as it is, without the notes that have changed: one may have been made private."""
        try:
            yield
        except DiskError:
            with self.read() as sql:
                if not lookup.has_notes_besides(sql, self._syncer.outdated):
                    raise
            self._hidden = frozenset(self._syncer.outdated)

    def load_model(self, wait: float) -> None:
        if self.uses_vectors:
            self._models().start_query("Hello.")(wait)

    def await_vectors(self, due: float, appended_too: bool = True) -> None:
        """Starts on missing vectors and waits until `due`; without `appended_too`, only if whole notes lack them."""
        worth_waiting = appended_too or self._syncer.has_new_notes
        due = min(due, time.monotonic() + self._models().patience)
        if self.uses_vectors and not self._filler.start(due if worth_waiting else 0):
            self._syncer.has_new_notes = False

    def sync(self, progress: Progress | None = None, sweep: bool = True) -> SyncResult:
        """Returns once keywords and vectors match the files."""
        result = self.refresh(sweep, progress)
        self._settings.save_as_last_valid()
        self._drop_unused_texts()
        self.scrub_if_wanted()
        if self._models().is_remote:
            with self.database.write() as sql:
                embedding.release(sql, self._withheld(sql))
        if self.uses_vectors:
            with suppress(ModelError):  # keywords still work, and status says why vectors do not
                self._filler.fill(result, progress, is_urgent=lambda: True)
        self.pack()
        return result

    def pack(self) -> None:
        """Lets the next process start sooner."""
        with self.read() as sql:
            missing = packs.missing(sql)
        for table, number in takewhile(lambda _: not self._closed.is_set(), missing):
            give_way()
            with self.database.write() as sql:
                packs.store(sql, table, number)

    def link(self, progress: Progress | None, sweep: bool = True) -> bool:
        """Syncs, and brings the edges up to date. Returns False if a missing model left some notes without any."""
        self.sync(progress, sweep)
        models = self._models()
        if not self.uses_vectors:
            return not models.enabled
        edges.link(self.database, models.profile.linked)
        with self.read() as sql:
            return not embedding.is_behind(sql, models.name)

    def rebuild(self, progress: Progress | None, with_no_row_held: AbstractContextManager[None]) -> SyncResult:
        """Syncs an empty index beside the live one, then copies it in. That gives every note another row."""
        fresh = self._another(_REBUILD_FILE)
        self._remove_rebuild_files()
        try:
            result = fresh.sync(progress)
            self._require_vectors_of(fresh)
            with with_no_row_held:
                self._copy_in(fresh)
                self.refresh(sweep=True)  # for what was written while it was built
        finally:
            fresh.close()
            self._remove_rebuild_files()
        self.sync(sweep=False)
        return result

    @healing
    def want_scrub(self) -> None:
        """If no `scrub` then comes to its end, the next sync makes up for it."""
        with self.database.write() as sql:
            schema.set_meta(sql, SCRUB_WANTED, 1)

    @healing
    def scrub_if_wanted(self) -> None:
        with self.read() as sql:
            is_wanted = schema.meta(sql).get(SCRUB_WANTED)
        if is_wanted:
            self.scrub()

    @healing
    def scrub(self) -> None:
        """Afterwards, no text that is ignored or has left both vault and journal is anywhere in the sidecar's files."""
        self._state.journal.purge_paths(replace(self._settings.ignore, own_paths=()).hides)
        self._state.database.scrub()
        self.refresh(sweep=True)
        self._drop_unused_texts()
        with self._refresher.paused():
            with self.database.write() as sql:
                fulltext.purge(sql)
            self.database.scrub()
        self._remove_rebuild_files()
        with self.database.write() as sql:
            schema.set_meta(sql, SCRUB_WANTED, 0)

    def close(self) -> None:
        self._refresher.close()
        self._filler.close()
        self.database.close()

    def _withheld(self, sql: Sql) -> set[int]:
        return set() if self._models().may_see_private else descent.private_texts(sql, self._settings.current.owners)

    def _copy_in(self, fresh: "Index") -> None:
        with self._refresher.paused(), fresh.database.connection() as source, self.database.connection() as live:
            with live.backup("main", source, "main") as copying:
                copying.step()
            live.wal_checkpoint()

    def _require_vectors_of(self, fresh: "Index") -> None:
        with self.read() as live, fresh.read() as new:
            if self.uses_vectors and embedding.has_any(live) and embedding.is_behind(new, self._models().name):
                cause = self._models().trouble or "not every text was embedded"
                raise ModelError(f"nothing was rebuilt, as that would lose the vectors. {cause}")

    def _drop_unused_texts(self) -> None:
        with self._refresher.lock, self.database.write() as sql:  # a text that is only moving is briefly unused too
            store.drop_unused_texts(sql)

    def _remove_rebuild_files(self) -> None:
        for file in self.database.path.parent.glob(f"{_REBUILD_FILE}*"):
            file.unlink(missing_ok=True)
