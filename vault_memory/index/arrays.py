"""numpy helpers for the in-memory side of the index."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Growing:
    """An array that is appended to, without copying it each time."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._store = np.zeros((0, *shape), dtype)
        self.array = self._store

    def fork(self, to_overwrite: bool = False) -> Self:
        """A copy to append to, which shares this one's memory. With `to_overwrite` it has memory of its own."""
        forked = copy.copy(self)
        if to_overwrite:
            forked._move_to(len(self._store))
        return forked

    def extend(self, values: Any) -> None:
        size = len(self.array)
        self.grow_to(size + len(values))
        self.array[size:] = values

    def reserve(self, size: int) -> None:
        if size > len(self._store):
            self._move_to(size + size // 8 + 256)

    def _move_to(self, room: int) -> None:
        self._store = np.zeros((room, *self._store.shape[1:]), self._store.dtype)
        self._store[: len(self.array)] = self.array
        self.array = self._store[: len(self.array)]

    def grow_to(self, size: int) -> None:
        self.reserve(size)
        self.array = self._store[: max(size, len(self.array))]


def integers(joined: str | None) -> Array:
    """The result of SQL's group_concat, which crosses into Python far faster than a row each."""
    return np.fromstring(joined or "", np.int64, sep=",")


def positions_in(ordered: Array, wanted: Array) -> Array:
    """Where each wanted value is in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def best(scores: Array, count: int) -> Array:
    """The indexes of the highest scores, highest first."""
    chosen = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def ranges(starts: Array, counts: Array) -> Array:
    """start, start + 1, ... for each start and count, joined."""
    ends = np.cumsum(counts)
    spread: Array = np.repeat(starts - ends + counts, counts) + np.arange(ends[-1] if len(ends) else 0)
    return spread


def runs_in(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and how often each occurs."""
    edges = np.ones(len(ordered) + 1, bool)
    edges[1:-1] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(edges)
    return ordered[starts[:-1]], starts[1:] - starts[:-1]
