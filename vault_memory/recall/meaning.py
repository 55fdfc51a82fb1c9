"""The question's vector. The model works on it while this thread looks at files and keywords."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from vault_memory.core.errors import ModelError
from vault_memory.index.catalog import Catalog
from vault_memory.models.embedder import Floats, PendingVector
from vault_memory.models.profiles import Profile
from vault_memory.recall.query import Query, for_the_model, without_speakers
from vault_memory.recall.request import Sources
from vault_memory.text.withholding import wish_in

_LEAST_TRUST = 0.1
_LEAST_RELEVANT = 0.05


@dataclass(frozen=True)
class Meaning:
    """`trust` is how far the model can read the question, from 0 to 1. With no vector it is 0."""

    vector: Floats | None = None
    trust: float = 0.0
    scale: float = 1.0  # brings this model's similarities to those of the one that the weights were fitted with
    model: str = ""
    is_guessed: bool = False  # the model does not know the language, and finds any two texts in it alike


class PendingMeaning:
    def __init__(self, sources: Sources, text: str, is_private: bool) -> None:
        self._models = sources.models
        is_withheld = not self._models.may_see_private and (is_private or wish_in(text))
        self._uses_vectors = sources.index.uses_vectors and not is_withheld
        self._asked: str | None = None
        self._pending: PendingVector = lambda seconds: None
        self.ask(text, sources.index.speakers)  # as last known, which is nearly always right

    def ask(self, text: str, speakers: Iterable[str]) -> None:
        """Starts on the question without these names, unless that is the one under way."""
        asked = for_the_model(without_speakers(text, speakers))
        if self._uses_vectors and asked != self._asked:
            self._asked, self._pending = asked, self._models.start_query(asked)

    def wait(self, due: float, query: Query, catalog: Catalog) -> Meaning:
        vector = self._pending(due - time.monotonic()) if catalog.vectors.model == self._models.name else None
        trust = query.latin_share**2 if self._models.profile.latin_only else 1.0
        if vector is None or not vector.any() or trust < _LEAST_TRUST:
            return Meaning()
        try:
            self._models.check_width(vector, catalog.vectors.width)
        except ModelError:
            return Meaning()
        profile = self._models.profile
        scale = Profile().relevant / max(profile.relevant, _LEAST_RELEVANT)
        return Meaning(vector, trust, scale, self._models.name, profile.latin_only and query.language.is_foreign)
