"""The rows that a catalog loads, a few thousand at a time as one array.

Read one by one, a million rows would take a new process seconds. So each full run of them is also stored as a pack,
which a trigger deletes when one of its rows goes. A run that has no pack is read from its rows, to the same result.
"""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.index.embedding import centre_of
from vault_memory.index.schema import PACK_ROWS, meta
from vault_memory.storage.database import Sql, rows, value

NAMED = ("role", "speaker", "user")
_PASSAGE = np.dtype([
    ("id", "<i8"), ("note", "<i8"), ("text", "<i8"), ("previous", "<i8"), ("role", "<i4"), ("speaker", "<i4"),
    ("user", "<i4"), ("at", "<f8"), ("archived", "?"), ("length", "<f4"), ("traits", "<u4"), ("tiebreak", "<f8"),
    ("aside", "?"),
])  # fmt: skip


class Pack(NamedTuple):
    records: Array
    names: list[str]  # for which the numbers in the NAMED columns stand


class _Table(NamedTuple):
    name: str
    key: str  # rises with each new row
    record: np.dtype[np.void]
    read: Callable[[Sql, np.dtype[np.void], int, int], Pack]  # the rows after one key, up to another


def passages_after(sql: Sql, row: int) -> Iterator[Pack]:
    return _packs_after(sql, _PASSAGES, row)


def signs_after(sql: Sql, embedded: int) -> Iterator[Array]:
    """A record for each vector, in the order of embedding."""
    return (pack.records for pack in _packs_after(sql, _texts(sql), embedded))


def packed_vectors(sql: Sql) -> int:
    size = value(sql, "SELECT sum(length(records)) FROM packs WHERE kind = 'texts'") or 0
    return int(size // _texts(sql).record.itemsize)


def missing(sql: Sql) -> list[tuple[_Table, int]]:
    """The full runs that have no pack."""
    found = []
    for table in (_PASSAGES, _texts(sql)):
        packed = {number for (number,) in rows(sql, "SELECT number FROM packs WHERE kind = ?", table.name)}
        found += [(table, number) for number in range(_last_key(sql, table) // PACK_ROWS) if number not in packed]
    return found


def store(sql: Sql, table: _Table, number: int) -> None:
    if table in (_PASSAGES, _texts(sql)) and number < _last_key(sql, table) // PACK_ROWS:  # or it was rebuilt since
        pack = table.read(sql, table.record, number * PACK_ROWS - 1, (number + 1) * PACK_ROWS - 1)
        row = table.name, number, json.dumps(pack.names), pack.records.tobytes()
        sql.execute("INSERT OR REPLACE INTO packs VALUES (?, ?, ?, ?)", row)


def _last_key(sql: Sql, table: _Table) -> int:
    return int(value(sql, f"SELECT max({table.key}) FROM {table.name}") or 0)


def _packs_after(sql: Sql, table: _Table, after: int) -> Iterator[Pack]:
    while first := value(sql, f"SELECT min({table.key}) FROM {table.name} WHERE {table.key} > ?", after):
        number = first // PACK_ROWS
        last = (number + 1) * PACK_ROWS - 1
        if stored := rows(sql, "SELECT names, records FROM packs WHERE kind = ? AND number = ?", table.name, number):
            records = np.frombuffer(stored[0][1], table.record)
            yield Pack(records[np.searchsorted(records[table.key], first) :], json.loads(stored[0][0]))
        else:
            yield table.read(sql, table.record, after, last)
        after = last


def _read_passages(sql: Sql, record: np.dtype[np.void], after: int, last: int) -> Pack:
    statement = """SELECT id, note, text, previous, role, speaker, user, at, archived, length, traits,
        tiebreak / 4.3e18, aside FROM passages WHERE id > ? AND id <= ? ORDER BY id"""
    found, numbers = rows(sql, statement, after, last), dict[str, int]()
    records = np.zeros(len(found), record)
    for column, values in zip(record.names or (), zip(*found, strict=True), strict=False):
        records[column] = [numbers.setdefault(name, len(numbers)) for name in values] if column in NAMED else values
    return Pack(records, list(numbers))


def _read_signs(sql: Sql, record: np.dtype[np.void], after: int, last: int) -> Pack:
    statement = "SELECT embedded, id, signs FROM texts WHERE embedded > ? AND embedded <= ? ORDER BY embedded"
    size = record["signs"].itemsize
    found = [row for row in rows(sql, statement, after, last) if row[2] and len(row[2]) % size == 0]
    counts = [len(row[2]) // size for row in found]
    records = np.zeros(sum(counts), record)
    if found:
        embedded, texts, signs = zip(*found, strict=True)
        records["embedded"], records["text"] = np.repeat(embedded, counts), np.repeat(texts, counts)
        records["signs"] = np.frombuffer(b"".join(signs), np.uint64).reshape(len(records), -1)
    return Pack(records, [])


_PASSAGES = _Table("passages", "id", _PASSAGE, _read_passages)


def _texts(sql: Sql) -> _Table:
    words = -(-len(centre_of(meta(sql))) // 64)
    record = np.dtype([("embedded", "<i8"), ("text", "<i8"), ("signs", "<u8", (words,))])
    return _Table("texts", "embedded", record, _read_signs)
