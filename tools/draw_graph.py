"""Draws a vault's thoughts and the notes that they link to. The README's picture is of the vault from `make demo`."""

import argparse
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot
from scipy.optimize import minimize
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from vault_memory import Memory

_APART = 2.6  # in links: the furthest that any two notes try to be from each other
_TRIES = 30


def links_of(vault: Path) -> list[tuple[str, str]]:
    with Memory(vault, read_only=True, embedding_model="none") as memory:
        thoughts = [memory.read(note.id) for note in memory.recent(500, source="extract")]
    return sorted({(note.title, link.title) for note in thoughts for link in note.links if link.type != "message"})


def layout(size: int, edges: list[tuple[int, int]]) -> Any:
    """Places in which distances are as near as may be to the number of links between the notes."""
    linked = np.zeros((size, size))
    linked[tuple(zip(*edges, strict=True))] = 1
    wanted = squareform(np.minimum(shortest_path(linked, directed=False), _APART))

    def stress(flat: Any) -> float:
        return float((((pdist(flat.reshape(size, 2)) - wanted) / wanted) ** 2).sum())

    starts = np.random.default_rng(0).normal(size=(_TRIES, 2 * size))
    return min((minimize(stress, start) for start in starts), key=lambda found: found.fun).x.reshape(size, 2)


def draw(links: list[tuple[str, str]], file: Path) -> None:
    titles, linked_to = sorted({title for link in links for title in link}), {target for _, target in links}
    edges = [(titles.index(source), titles.index(target)) for source, target in links]
    places, axes = layout(len(titles), edges), pyplot.subplots(figsize=(12, 7))[1]
    for edge in edges:
        axes.plot(*places[list(edge)].T, color="0.75", zorder=1)
    for title, (x, y) in zip(titles, places, strict=True):
        colour, size, weight = ("#ffd98a", 12, "bold") if title in linked_to else ("#eaf0fa", 8.5, "normal")
        box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": "none"}
        axes.text(x, y, textwrap.fill(title, 24), ha="center", va="center", size=size, weight=weight, bbox=box)
    axes.margins(0.08)
    axes.set_axis_off()
    pyplot.savefig(file, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    draw(links_of(options.vault), options.picture)
