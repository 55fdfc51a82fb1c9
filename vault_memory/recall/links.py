"""What links lead to from a question and its best matches: notes, and what is known of people, pets and places."""

import re
from itertools import pairwise

import numpy as np

from vault_memory.index import knowing, lookup
from vault_memory.index.arrays import Array
from vault_memory.index.catalog import View
from vault_memory.vault.links import name_key

_WORDS_READ = 40
_WALKED_FROM = 3  # of the best matches
_SECOND_STEP = 0.6
_MOST_PASSAGES = 80


def linked_notes(view: View, strongest: dict[int, float]) -> dict[int, float]:
    """From passages with their matches, best first, to the notes linked with theirs. All are given by position."""
    notes, note_of = view.catalog.notes, view.catalog.passages["note"]
    matches = {int(note_of[at]): match for at, match in reversed(strongest.items())}
    pairs = lookup.linked_pairs(view.sql, notes["id"][list(matches)])
    linked: dict[int, float] = {}
    if len(pairs):
        pairs = notes.positions(pairs.ravel()).reshape(-1, 2)
        for note, match in matches.items():
            others = np.setdiff1d(pairs[(pairs == note).any(axis=1)], [note, -1])
            for other in others.tolist():  # an index page that links to everything vouches for nothing
                linked[other] = max(linked.get(other, 0.0), match / len(others) ** 0.5)
    return linked


def about_entities(view: View, visible: Array, text: str, strongest: dict[int, float]) -> dict[int, float]:
    """The thoughts, and their sources, about whomever the question names (1) or its best matches do (less).

    The second step is what leads from "my sister's partner" by way of the sister's note to the partner's name.
    """
    passages = view.catalog.passages
    words = re.findall(r"[^\W_]+", name_key(text))[:_WORDS_READ]
    names = [*words, *(word.removesuffix("s") for word in words), *map(" ".join, pairwise(words))]
    entities = dict.fromkeys(knowing.entities_named(view.sql, names), 1.0)
    for at, match in list(strongest.items())[:_WALKED_FROM]:
        for entity in knowing.entities_of(view.sql, int(passages["id"][at])):
            entities.setdefault(entity, _SECOND_STEP * match)
    about: dict[int, float] = {}
    for entity, strength in entities.items():
        if visible[passages["note"] == view.catalog.notes.positions([entity])[0]].any():
            thoughts, sources = passages.positions(knowing.passages_about(view.sql, entity)).reshape(-1, 2).T
            told = (thoughts >= 0) & visible[thoughts]
            for at in np.append(thoughts[told][-_MOST_PASSAGES:], sources[told][-_MOST_PASSAGES:]).tolist():
                about.setdefault(at, strength)
    about.pop(-1, None)
    return about
