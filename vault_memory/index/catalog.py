"""The index's notes and passages as arrays in memory, and a view of them with the database as of one moment.

A passage's or note's position in these arrays is not its row id. Removed rows stay, marked as not alive.
A catalog's rows never change once it is in use, so queries need no lock. An update makes another, in shared memory.
"""

import copy
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from vault_memory.core.concurrency import Guards, Lock
from vault_memory.index import descent, packs, schema, store
from vault_memory.index.arrays import Array, Growing, integers, positions_in
from vault_memory.index.fulltext import CommonUses
from vault_memory.index.vectors import Vectors
from vault_memory.storage.database import Database, Sql, rows, value
from vault_memory.text.standing import WISHES
from vault_memory.vault.links import name_key

_NOTE_COLUMNS = {
    "id": np.int64, "group": np.int32, "retired": bool, "expires": np.float64, "private": bool, "shared": bool,
    "recalled": bool, "user": np.int32, "project": np.int32, "importance": np.float32, "is_wish": bool, "alive": bool,
}  # fmt: skip
_PASSAGE_COLUMNS = {
    "id": np.int64, "note": np.intp, "text": np.intp, "previous": np.int32, "role": np.int32, "speaker": np.int32,
    "user": np.int32, "at": np.float64, "archived": bool, "length": np.float32, "traits": np.uint32,
    "tiebreak": np.float64, "aside": bool, "next": np.int32,
}  # fmt: skip
_FEW_PASSAGES = 16  # a turn and its thoughts

_QUOTATIONS = """
SELECT group_concat(own.id || ',' || said.id) FROM notes n
CROSS JOIN links l ON l.note = n.id CROSS JOIN passages own ON own.note = n.id
CROSS JOIN passages said ON said.note = l.resolved AND said.block = l.block
WHERE n.origin = 'extract' AND n.generated AND n.status = '' AND n.tags = '[]' AND l.kind = 'source'
AND instr((SELECT body FROM bodies WHERE passage = said.id), (SELECT body FROM bodies WHERE passage = own.id))"""
_WITHDRAWN = """SELECT group_concat(id) FROM notes
WHERE claimed_id IN (SELECT thought FROM withdrawn) OR path_id IN (SELECT thought FROM withdrawn)"""


class Columns:
    def __init__(self, dtypes: dict[str, Any]) -> None:
        self._columns = {name: Growing(dtype) for name, dtype in dtypes.items()}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name].array

    def __len__(self) -> int:
        return len(self["id"])

    def fork(self, to_overwrite: str) -> Self:
        forked = copy.copy(self)
        forked._columns = {name: column.fork(name == to_overwrite) for name, column in self._columns.items()}
        return forked

    def reserve(self, size: int) -> None:
        for column in self._columns.values():
            column.reserve(size)

    def extend(self, columns: dict[str, Any]) -> None:
        for name, values in columns.items():
            self._columns[name].extend(values)

    def last_id(self) -> int:
        return int(self["id"][-1]) if len(self) else 0

    def positions(self, ids: Any) -> Array:
        return positions_in(self["id"], np.asarray(ids, np.int64))


class Catalog:
    def __init__(self) -> None:
        self.notes, self.passages = Columns(_NOTE_COLUMNS), Columns(_PASSAGE_COLUMNS)
        self.vectors, self.common_uses = Vectors(), CommonUses()
        self.speakers: set[str] = set()
        self.projects: set[str] = set()
        self.superseded_notes = self.superseded_passages = np.zeros(0, np.intp)
        self.notes_made_private = self.passages_made_private = np.zeros(0, np.intp)
        self.withdrawn_notes = np.zeros(0, np.intp)  # thoughts whose line a person took off a page
        self.owners: tuple[str, ...] = ()
        self._quotations: Array | None = None
        self._codes = {"": 0}
        self._seen: dict[str, object] = {}

    def code(self, name: str) -> int:
        """The number that stands for a role, speaker, user, group or project in the arrays; -1 if none does."""
        return self._codes.get(name, -1)

    def quotations(self, sql: Sql) -> Array:
        """Two rows of positions: thoughts that are a sentence of a message, word for word, and those messages."""
        if self._quotations is None:
            self._quotations = self.passages.positions(integers(value(sql, _QUOTATIONS))).reshape(-1, 2).T
        return self._quotations

    def updated(self, sql: Sql, owners: tuple[str, ...]) -> "Catalog":
        """The catalog of the index as this connection sees it: this one, if nothing has changed."""
        known = schema.meta(sql) | {"owners": owners}
        if known == self._seen and (value(sql, "SELECT max(id) FROM passages") or 0) <= self.passages.last_id():
            return self
        newer = Catalog() if self._is_outdated(known) else self._fork()
        newer.owners = owners
        newer._update(sql, known)
        return newer

    def without(self, sql: Sql, paths: Collection[str]) -> "Catalog":
        """For notes that have changed since they were indexed. One may have been made private."""
        listed = "SELECT group_concat(id) FROM notes WHERE path IN (SELECT value FROM json_each(?))"
        changed, rest = integers(value(sql, listed, json.dumps([*paths]))), copy.copy(self)
        rest.notes = self.notes.fork("alive")
        rest.notes["alive"][self.notes.positions(changed)] = False
        rest.notes_made_private, rest.passages_made_private = self._positions(
            *descent.made_private(sql, self.owners, changed.tolist())
        )
        return rest

    def _is_outdated(self, known: dict[str, object]) -> bool:
        """Whether the index was rebuilt, a row was changed, or most of a large catalog is no longer alive."""
        if any(self._seen.get(key) != known.get(key) for key in ("epoch", "messages marked")):
            return True
        if self._seen.get("notes removed") == known.get("notes removed") or len(self.passages) < 1000:
            return False
        return bool(self.notes["alive"][self.passages["note"]].mean() < 0.5)

    def _fork(self) -> "Catalog":
        forked = copy.copy(self)
        forked.notes, forked.passages = self.notes.fork("alive"), self.passages.fork("next")
        forked.vectors, forked.speakers = self.vectors.fork(), self.speakers.copy()
        forked.projects = self.projects.copy()
        return forked

    def _update(self, sql: Sql, known: dict[str, object]) -> None:
        seen, self._seen = self._seen, known
        notes_changed = known.get("notes changed") != seen.get("notes changed")
        if known.get("notes removed") != seen.get("notes removed") and len(self.notes):
            present = integers(value(sql, "SELECT group_concat(id) FROM notes"))
            self.notes["alive"][:] = np.isin(self.notes["id"], present)
        if notes_changed:
            self._add_notes(sql)
            self._quotations = None
            self.withdrawn_notes = self.notes.positions(integers(value(sql, _WITHDRAWN)))
        passages_before, last = len(self.passages), self.passages.last_id()
        self.passages.reserve(passages_before + (value(sql, "SELECT max(id) FROM passages") or last) - last)
        for pack in packs.passages_after(sql, last):
            self._add_passages(pack)
        self._keep_common_uses(sql, passages_before)
        has_grown = len(self.passages) > passages_before  # a link may be older than the message that it names
        if notes_changed or has_grown or known["owners"] != seen.get("owners"):
            self.superseded_notes, self.superseded_passages = self._positions(*descent.superseded(sql))
            self.notes_made_private, self.passages_made_private = self._positions(
                *descent.made_private(sql, self.owners)
            )
        self.vectors.update(sql, known)

    def _keep_common_uses(self, sql: Sql, first_new: int) -> None:
        new = self.passages["id"][first_new:]
        if not self.common_uses or len(new) > _FEW_PASSAGES:
            self.common_uses = CommonUses()
        elif len(new):
            self.common_uses = self.common_uses.with_added(first_new, store.words_from(sql, int(new[0])))

    def _positions(self, notes: list[int], passages: list[int]) -> tuple[Array, Array]:
        return self.notes.positions(notes), self.passages.positions(passages)

    def _coded(self, names: Iterable[str]) -> list[int]:
        return [self._codes.setdefault(name, len(self._codes)) for name in names]

    def _add_notes(self, sql: Sql) -> None:
        found = rows(
            sql,
            f"""SELECT id, iif(in_group, 'group ' || channel, ''), status != '', ifnull(expires, 1e18), private, shared,
                      recalled, user, project, ifnull(importance, -1), type IN {WISHES}, 1
               FROM notes WHERE id > ? ORDER BY id""",
            self.notes.last_id(),
        )
        if found:
            columns: dict[str, Any] = dict(zip(_NOTE_COLUMNS, zip(*found, strict=True), strict=True))
            columns["project"] = tuple(map(name_key, columns["project"]))
            self.projects.update(filter(None, columns["project"]))
            self.notes.extend(columns | {name: self._coded(columns[name]) for name in ("group", "user", "project")})

    def _add_passages(self, pack: packs.Pack) -> None:
        records, first = pack.records, len(self.passages)
        codes = np.array(self._coded(pack.names))
        self.speakers.update(filter(None, (pack.names[at] for at in np.flatnonzero(np.bincount(records["speaker"])))))
        self.passages.extend(
            {name: records[name] for name in _PASSAGE_COLUMNS if name != "next"}
            | {name: codes[records[name]] for name in packs.NAMED}
            | {"note": self.notes.positions(records["note"]), "next": np.full(len(records), -1)}
        )
        previous = self.passages["previous"][first:] = self.passages.positions(records["previous"])
        self.passages["next"][previous[previous >= 0]] = first + np.flatnonzero(previous >= 0)
        self.vectors.make_room(int(records["text"].max()))


@dataclass(frozen=True)
class View:
    sql: Sql
    catalog: Catalog


class Views:
    def __init__(self, database: Database, owners: Callable[[], tuple[str, ...]]) -> None:
        self._database, self._owners, self._lock = database, owners, Lock(Guards.VIEW)
        self.latest = Catalog()

    @contextmanager
    def open(self, for_query: bool, hidden: Collection[str]) -> Iterator[View]:
        """The lock is held only while the catalog is brought up to date, so any number of views can be open."""
        owners = self._owners()
        with ExitStack() as reading:
            with self._lock:
                sql = reading.enter_context(self._database.read())
                catalog = self.latest = self.latest.updated(sql, owners)
                if for_query:
                    catalog.vectors.warm(sql)
            yield View(sql, catalog.without(sql, hidden) if hidden else catalog)
