"""Vector search in two steps: a shortlist from sign bits in memory, then true cosines of the stored int8 vectors.

sqlite-vec computes those cosines in the file, so a one-shot command or a huge vault never loads the vectors. A process
that keeps asking holds them in memory while they are few, which is several times faster and gives the same numbers.
"""

import copy
import json
from functools import reduce
from typing import Self

import numpy as np

from vault_memory.index import packs
from vault_memory.index.arrays import Array, Growing, ranges
from vault_memory.index.embedding import PROBES, centre_of, quantised, signs
from vault_memory.index.schema import PARTS_PER_TEXT
from vault_memory.models.embedder import Floats
from vault_memory.storage.database import Sql, rows

_SAMPLED, _MOST_SPARE = 32, 50
_CACHED_BYTES = 48_000_000
_WHOLE_TEXT_HANDICAP = 0.15  # the whole often edges out the one sentence that matters
_CPU_CACHE_BLOCK = 32_768  # so many distances stay in the CPU's cache


def zero_point(centre: Floats) -> float:
    """The mean cosine between unrelated texts under this model."""
    return max(float((centre @ centre * len(PROBES) - 1) / (len(PROBES) - 1)), 0.0)


def rescaled(cosines: Array, centre: Floats) -> Array:
    """Cosines as 0 for unrelated texts and 1 for the same under any model; rounded, so all ways agree."""
    zero = zero_point(centre)
    return np.round((cosines - zero) / (1 - zero), 4)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors * (np.vecdot(vectors, vectors) + 1e-12)[:, None] ** -0.5
    return scaled


def stored(sql: Sql, ids: Array, dimensions: int) -> Array:
    """The vectors with these ids. One that is missing comes back as zeros."""
    found = rows(
        sql, "SELECT v.data FROM json_each(?) j LEFT JOIN vectors v ON v.id = j.value", json.dumps(ids.tolist())
    )
    data = b"".join(blob if blob and len(blob) == dimensions else bytes(dimensions) for (blob,) in found)
    return np.frombuffer(data, np.int8).reshape(len(ids), dimensions)


class Vectors:
    def __init__(self) -> None:
        self.model: object = None
        self._centre: Floats = np.zeros(0, np.float32)
        self._first, self._count = Growing(np.int32), Growing(np.int16)  # by text id
        self._text = Growing(np.int32)  # by vector, as the rest
        self._signs: list[Growing] = []  # a column a word: scanning columns is four times faster than rows
        self._cache: tuple[Growing, Growing] | None = None
        self._embedded, self._queries = 0, 0

    @property
    def width(self) -> int:
        return len(self._centre)

    def fork(self) -> Self:
        forked = copy.copy(self)
        forked._first, forked._count = self._first.fork(to_overwrite=True), self._count.fork(to_overwrite=True)
        forked._text, forked._signs = self._text.fork(), [column.fork() for column in self._signs]
        forked._cache = self._cache and (self._cache[0].fork(), self._cache[1].fork())
        return forked

    def make_room(self, text: int) -> None:
        self._first.grow_to(text + 1)
        self._count.grow_to(text + 1)

    def update(self, sql: Sql, known: dict[str, object]) -> None:
        if self.model is None and "model" in known:
            self.model, self._centre = known["model"], centre_of(known)
            self._signs = [Growing(np.uint64) for _ in range(-(-len(self._centre) // 64))]
        if self._signs and (embedded := int(str(known.get("texts embedded", 0)))) > self._embedded:
            # At once, as growing by steps would leave holes in the heap.
            for column in () if self._embedded else (self._text, *self._signs):
                column.reserve(packs.packed_vectors(sql))
            for records in packs.signs_after(sql, self._embedded):
                self._add(records["text"], records["signs"])
            self._embedded = embedded

    def _add(self, texts: Array, words: Array) -> None:
        """Each has a row for a vector, and a text's are together."""
        starts = np.flatnonzero(np.diff(texts, prepend=-1))
        self.make_room(int(texts.max(initial=0)))
        self._first.array[texts[starts]] = len(self._text.array) + starts
        self._count.array[texts[starts]] = np.diff(starts, append=len(texts))
        self._text.extend(texts)
        for column, word in zip(self._signs, words.T, strict=True):
            column.extend(word)

    def nearest(self, vector: Floats, *scopes: tuple[Array, int]) -> list[Array]:
        """A scope is some texts and a count. For each text, whether it has one of so many nearest vectors by sign."""
        distances = _distances([column.array for column in self._signs], signs(vector[None], self._centre)[0])
        return [self._nearest_of(distances, texts, count) for texts, count in scopes]

    def _nearest_of(self, distances: Array, texts: Array, count: int) -> Array:
        allowed, owners = np.zeros(len(self._count.array), bool), self._text.array
        allowed[texts] = True
        # First try without looking up every vector's text.
        close = _closest(distances, 3 * count * min(1 + len(allowed) // (len(texts) + 1), _MOST_SPARE))
        close = close[allowed[owners[close]]]
        if len(close) <= count:
            own = np.flatnonzero(allowed)
            close = ranges(self._first.array[own], self._count.array[own])
        near = np.zeros(len(allowed), bool)
        near[owners[close[_closest(distances[close], count)]]] = True
        return near[texts]

    def similarities(self, sql: Sql, vector: Floats, texts: Array) -> tuple[Array, Array, Array]:
        """For each text: how like the vector its best piece is and its first piece, and which piece says it."""
        counts = self._count.array[texts]
        has = np.flatnonzero(counts)
        best, first, which = np.zeros(len(texts)), np.zeros(len(texts)), np.zeros(len(texts), np.intp)
        if len(has):
            counts = counts[has]
            scores = rescaled(self._cosines(sql, quantised(vector), texts[has], counts), self._centre)
            starts = np.cumsum(counts) - counts
            best[has], first[has] = np.maximum.reduceat(scores, starts), scores[starts]
            scores[starts[counts > 1]] -= _WHOLE_TEXT_HANDICAP
            at_best = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), counts))
            which[has] = at_best[np.searchsorted(at_best, starts)] - starts
        return best, first, which

    def has_vectors(self, texts: Array) -> Array:
        has: Array = self._count.array[texts] > 0
        return has

    def piece(self, sql: Sql, text: int, number: int) -> Floats | None:
        vector = stored(sql, np.array([text * PARTS_PER_TEXT + number]), len(self._centre))[0]
        return vector.astype(np.float32) if vector.any() else None

    def wholes(self, sql: Sql, texts: Array) -> Floats:
        """Each text's first vector, of length 1, or zeros if it has none."""
        if self._cache:
            found = self._cache[0].array.take(self._first.array[texts], 0)
            found[~self.has_vectors(texts)] = 0
        else:
            found = stored(sql, texts * PARTS_PER_TEXT, len(self._centre))
        return unit(found.astype(np.float32))

    def warm(self, sql: Sql) -> None:
        """Called once a query, before it reads. From the second on, keeps the vectors in memory if they are few."""
        self._queries += 1
        total, dimensions = len(self._text.array), len(self._centre)
        if self._queries < 2 or not 0 < total * dimensions <= _CACHED_BYTES:
            self._cache = None
            return
        data, lengths = self._cache or (Growing(np.int8, dimensions), Growing(np.float64))
        data.reserve(total)
        for start in range(len(data.array), total, 512):
            positions = np.arange(start, min(start + 512, total))
            texts = self._text.array[positions].astype(np.int64)
            vectors = stored(sql, texts * PARTS_PER_TEXT + positions - self._first.array[texts], dimensions)
            data.extend(vectors)
            lengths.extend(np.maximum(np.linalg.norm(vectors.astype(np.float64), axis=1), 1))
        self._cache = data, lengths  # only now, as an earlier query may still be reading

    def _cosines(self, sql: Sql, query: Array, texts: Array, counts: Array) -> Array:
        if self._cache:
            data, lengths = self._cache
            chosen = ranges(self._first.array[texts], counts)
            products = np.vecdot(data.array.take(chosen, 0).astype(np.float32), query.astype(np.float32))
            cosines: Array = products / (lengths.array[chosen] * np.linalg.norm(query.astype(np.float64)))
            return cosines
        found = rows(
            sql,
            """SELECT iif(length(v.data) = length(?1), 1 - vec_distance_cosine(vec_int8(v.data), vec_int8(?1)), 0)
               FROM json_each(?2) j LEFT JOIN vectors v ON v.id = j.value""",
            query.tobytes(),
            json.dumps(ranges(texts * PARTS_PER_TEXT, counts).tolist()),
        )
        return np.array([cosine or 0.0 for (cosine,) in found])


def _distances(columns: list[Array], query: Array) -> Array:
    distances = np.zeros(len(columns[0]), np.uint16)
    for start in range(0, len(distances), _CPU_CACHE_BLOCK):
        block = slice(start, start + _CPU_CACHE_BLOCK)
        counts = [np.bitwise_count(column[block] ^ word) for column, word in zip(columns, query, strict=True)]
        for at in range(0, len(counts), 3):  # three words' bits fit a byte, and bytes add faster
            distances[block] += reduce(np.add, counts[at : at + 3])
    return distances


def _closest(distances: Array, count: int) -> Array:
    """The `count` nearest and all that tie with them, so the result does not depend on the order of indexing."""
    if len(distances) <= count:
        return np.arange(len(distances))
    # A sample gives a bound that is nearly always enough, and spares sorting them all.
    sample = distances[::_SAMPLED]
    rank = min(2 * count // _SAMPLED + 8, len(sample) - 1)
    close = np.flatnonzero(distances <= np.partition(sample, rank)[rank])
    if len(close) <= count:
        close = np.arange(len(distances))
    nearest: Array = close[distances[close] <= np.partition(distances[close], count)[count]]
    return nearest
