"""Keeping family and health out of what a coding agent is given unasked. Its provider sees that in every session."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from vault_memory.core.errors import ModelError
from vault_memory.language import LANGUAGE, PERSONAL
from vault_memory.language.letters import fold
from vault_memory.models.embedder import Floats, Models
from vault_memory.recall.known import Known
from vault_memory.text.languages import has_pack, language_of
from vault_memory.text.mentions import PERSON, introduced, mentions

_CLAUSE_END = re.compile(r"[,;:]\s|[，、；]|\s[-–—]\s")
_SHORTEST_CLAUSE = 8  # characters


class Discretion:
    def __init__(self, known: Known, models: Models) -> None:
        self._models = models
        of_family = (told.text for told in known.thoughts if LANGUAGE.standing.of_family.search(told.text))
        self._family = {fold(one.name).partition(" ")[0] for text in of_family for one in introduced(text)}

    def personal(self, texts: Sequence[str]) -> set[str]:
        """Those that tell of someone's family or health, by their words, a relative's name, or their meaning."""
        found = {text for text in texts if has_personal_words(text) or self._names_family(text)}
        rest = [text for text in dict.fromkeys(texts) if text not in found]
        odds = self._log_odds([text for text in rest if not (self._models.profile.latin_only and _is_foreign(text))])
        # What neither a pack nor the model can read may be anything.
        return found | {text for text in rest if (odds[text] > 0 if text in odds else not has_pack(language_of(text)))}

    def _log_odds(self, texts: list[str]) -> dict[str, float]:
        """Empty without a built-in model."""
        if texts and (weights := _weights().get(self._models.name)):
            with suppress(ModelError):  # it shows in status, and the words still tell
                parts = [parts_of(text) for text in texts]
                odds = iter(log_odds(self._models.embed([part for some in parts for part in some]), weights))
                return {text: max(next(odds) for _ in some) for text, some in zip(texts, parts, strict=True)}
        return {}

    def _names_family(self, text: str) -> bool:
        return not self._family.isdisjoint(re.findall(r"\w+", fold(text)))


def has_personal_words(text: str) -> bool:
    cues = language_of(text).standing
    if cues.vital.search(text) or cues.of_family.search(text):
        return True
    # A project may deal in illness and tell of nobody's.
    is_someones = _is_foreign(text) or cues.of_myself.search(text) or any(one.kind == PERSON for one in mentions(text))
    return bool(is_someones and cues.of_health.search(text))


def parts_of(text: str) -> list[str]:
    """The whole and its clauses, since an aside is lost in the vector of a long rule."""
    return list(dict.fromkeys([text, *(part for part in _CLAUSE_END.split(text) if len(part) >= _SHORTEST_CLAUSE)]))


def log_odds(vectors: Floats, weights: list[float]) -> Floats:
    """The last weight is the bias."""
    found: Floats = vectors @ np.array(weights[:-1], np.float32) + weights[-1]
    return found


def _is_foreign(text: str) -> bool:
    return language_of(text).is_foreign


@cache
def _weights() -> dict[str, list[float]]:
    return dict(json.loads(PERSONAL.read_bytes()))
