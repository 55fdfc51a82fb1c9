"""Keeping an insight that was deleted or forgotten from coming back in other words.

Its text may be gone for good, so each gets a sketch in the ledger when it is made: short hashes of its words and
sources, and the signs of some of its vector's parts. These tell whether another text is like it, but not what it said.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from vault_memory.changes.workspace import Workspace
from vault_memory.core.errors import ModelError
from vault_memory.index import lookup
from vault_memory.language import LANGUAGE
from vault_memory.models.embedder import Models
from vault_memory.text.digest import digest
from vault_memory.text.words import content_words, rough_stems
from vault_memory.vault import ledger

_PREFIX = "sketch:"
_SKETCH = re.compile(rf"{_PREFIX}\w+:[\w.]*:[\w.]*:\w+:[0-9a-f]*")
_SIGNS = 384
_SAME_WORDS = 0.6  # the share of the shorter text's words
_SAME_MEANING = 0.65
# From mostly the same notes, less likeness is enough. A new insight that is lost costs less than one that comes back.
_SAME_SOURCES, _SOME_WORDS, _NEAR_MEANING = 0.5, 0.5, 0.5


@dataclass(frozen=True)
class Sketch:
    identity: str  # of its note, and the salt of its hashes
    words: frozenset[str]
    sources: frozenset[str]
    model: str
    signs: str  # hexadecimal; empty without a model

    @property
    def key(self) -> str:
        hashes = (".".join(sorted(some)) for some in (self.words, self.sources))
        return _PREFIX + ":".join([self.identity, *hashes, self.model, self.signs])

    @classmethod
    def from_key(cls, key: str) -> Self:
        identity, words, sources, model, signs = key.removeprefix(_PREFIX).split(":")
        return cls(identity, frozenset(words.split(".")), frozenset(sources.split(".")), model, signs)

    def is_like(self, other: Self) -> bool:
        words, meaning = _overlap(self.words, other.words), self._cosine(other)
        if _overlap(self.sources, other.sources) >= _SAME_SOURCES:
            return words >= _SOME_WORDS or meaning >= _NEAR_MEANING
        return words >= _SAME_WORDS or meaning >= _SAME_MEANING

    def _cosine(self, other: Self) -> float:
        if self.model != other.model or not self.signs or len(self.signs) != len(other.signs):
            return 0.0
        differing = (int(self.signs, 16) ^ int(other.signs, 16)).bit_count()
        return math.cos(math.pi * differing / (4 * len(self.signs)))


class Rejections:
    """`done` holds the ledger's keys, to which a run adds its own."""

    def __init__(self, workspace: Workspace, models: Models) -> None:
        self._models, self.done = models, ledger.read(workspace.vault)
        self._may_embed = models.may_see_private or not workspace.settings.llm_sees_private
        sketches = [Sketch.from_key(key) for key in self.done if _SKETCH.fullmatch(key)]
        with workspace.index.read() as sql:
            self._rejected = [
                sketch
                for sketch in sketches
                if all(note.status == "archived" for note in lookup.notes_with_id(sql, sketch.identity))
            ]

    def sketch_unless_rejected(self, identity: str, text: str, sources: list[str]) -> Sketch | None:
        claim = " ".join(word for word in content_words(text) if word not in LANGUAGE.keeping.hedges)
        stems, model, signs = rough_stems(claim), digest(self._models.name, length=4), self._signs(text)

        def sketched(salt: str) -> Sketch:
            return Sketch(salt, _hashed(salt, stems), _hashed(salt, sources), model, signs)

        return None if any(old.is_like(sketched(old.identity)) for old in self._rejected) else sketched(identity)

    def _signs(self, text: str) -> str:
        with suppress(ModelError):  # words alone still tell
            if self._may_embed:
                return np.packbits(self._models.embed([text])[0][:_SIGNS] > 0).tobytes().hex()
        return ""


def _hashed(salt: str, words: Iterable[str]) -> frozenset[str]:
    """Ten bits each: hundreds of words share any one hash."""
    return frozenset(digest(salt, word, length=2) for word in words)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(min(len(first), len(second)), 1)
