"""Similarity edges between notes. They depend only on the notes and the model, never on the order of indexing."""

import json

import numpy as np

from vault_memory.core.concurrency import give_way
from vault_memory.index import schema
from vault_memory.index.arrays import Array, integers, positions_in
from vault_memory.index.embedding import centre_of
from vault_memory.index.vectors import rescaled, stored, zero_point
from vault_memory.storage.database import Database, Sql, rows, value

NEIGHBOURS = 8
_BLOCK = 256
_MOST_FOR_UPDATE = 0.25  # when more of the notes have changed, comparing all is as quick
# A note is represented by the first vector of its first passage.
_LINKABLE = """
SELECT n.id, p.text, p.tiebreak FROM notes n
JOIN passages p ON p.id = (SELECT min(id) FROM passages WHERE note = n.id)
WHERE NOT n.is_conversation AND n.recalled AND n.status = '' ORDER BY n.id"""


def neighbours(sql: Sql, note: int) -> list[tuple[int, float]]:
    return rows(sql, "SELECT other, similarity FROM edges WHERE note = ? ORDER BY similarity DESC", note)


def around(sql: Sql, notes: set[int] | None, least: float) -> list[tuple[int, int, float]]:
    """The edges that touch these notes, or all edges."""
    if notes is None:
        return rows(sql, "SELECT * FROM edges WHERE similarity >= ?", least)
    side = "SELECT * FROM edges WHERE {} IN (SELECT value FROM json_each(?1)) AND similarity >= ?2"
    return rows(sql, f"{side.format('note')} UNION {side.format('other')}", json.dumps(list(notes)), least)


def link(database: Database, least: float) -> int:
    """Brings the edges up to date, and returns for how many notes. The work follows what changed."""
    with database.read() as sql:
        known = schema.meta(sql)
        waiting = integers(value(sql, "SELECT group_concat(note) FROM unlinked"))
        if "centre" not in known or not len(waiting):
            return 0
        centre = centre_of(known)
        notes, texts, tiebreaks = np.array(rows(sql, _LINKABLE), np.int64).reshape(-1, 3).T
        vectors = stored(sql, texts * schema.PARTS_PER_TEXT, len(centre)).astype(np.float32)
        # Products of small integers are exact in float32, so no similarity depends on the batch that it was in.
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors).astype(np.float64))
        changed = positions_in(notes, waiting)
        done = waiting[(changed < 0) | (np.append(lengths, 0)[changed] > 0)]
        changed = changed[changed >= 0]
        lengths = np.maximum(lengths, 1)
        cut = least + zero_point(centre) * (1 - least)
        if len(changed) < _MOST_FOR_UPDATE * len(notes):
            changed = np.union1d(changed, _displaced(sql, notes, vectors, lengths, changed, centre, least))
        else:
            changed = np.arange(len(notes))
    for start in range(0, max(len(changed), 1), _BLOCK):
        block = changed[start : start + _BLOCK]
        found = []
        for at, products in zip(block, vectors[block] @ vectors.T, strict=True):
            give_way()
            near = np.flatnonzero(products >= (cut - 0.001) * lengths[at] * lengths)
            near = near[near != at]
            scores = rescaled(products[near] / (lengths[at] * lengths[near]), centre)
            top = np.lexsort((tiebreaks[near], -scores))[:NEIGHBOURS]
            found += [(int(notes[at]), int(notes[near[to]]), float(scores[to])) for to in top if scores[to] >= least]
        with database.write() as sql:
            if schema.meta(sql)["epoch"] != known["epoch"]:
                return 0
            sql.executemany("DELETE FROM edges WHERE note = ?", [(note,) for note in notes[block].tolist()])
            still_there = "(SELECT count(*) FROM notes WHERE id IN (?1, ?2)) = 2"
            sql.executemany(f"INSERT INTO edges SELECT ?1, ?2, ?3 WHERE {still_there}", found)
    with database.write() as sql:
        sql.execute("DELETE FROM unlinked WHERE note IN (SELECT value FROM json_each(?))", (json.dumps(done.tolist()),))
    return len(changed)


def _displaced(
    sql: Sql, notes: Array, vectors: Array, lengths: Array, changed: Array, centre: Array, least: float
) -> Array:
    """The notes to which a changed note is closer than the least of their present neighbours."""
    closest = np.full(len(notes), -1.0)
    for start in range(0, len(changed), _BLOCK):
        block = changed[start : start + _BLOCK]
        closest = np.maximum(closest, (vectors[block] @ vectors.T / lengths[block, None]).max(axis=0) / lengths)
    closest = rescaled(closest, centre)
    near = np.flatnonzero(closest >= least)
    full = """SELECT note, min(similarity) FROM edges WHERE note IN (SELECT value FROM json_each(?))
              GROUP BY 1 HAVING count(*) >= ?"""
    weakest = dict(rows(sql, full, json.dumps(notes[near].tolist()), NEIGHBOURS))
    return np.array([at for at in near if closest[at] >= weakest.get(notes[at], least) - 0.0001], np.intp)
