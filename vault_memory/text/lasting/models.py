"""The fitted models: where a clause begins, whether it will last, and as what. See docs/knowing.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_memory.text.lasting.features import TIE, Clause, Token, of_gap, sentences_of
from vault_memory.text.lexicon import fitted, fitted_abroad

SCALE = 100  # weights are stored as whole hundredths
BIAS = ""  # the feature that everything has
_CUT = 0.4  # log odds. Above even, since half a statement makes a poor note
Weights = Mapping[str, int]
Floats = NDArray[np.float32]


class Lasting(NamedTuple):
    text: str
    type: str
    chance: float


def log_odds(weights: Weights, features: set[str]) -> float:
    return (weights[BIAS] + sum(weights.get(feature, 0) for feature in features)) / SCALE


def clauses_of(text: str, gaps: Weights) -> list[list[Clause]]:
    """By sentence. People run a fact and a request together, so punctuation alone cannot part them."""
    found = []
    for sentence in sentences_of(text):
        words = [at for at, token in enumerate(sentence) if token.word[:1].isalnum()]
        marks = ";," if sentence[-1].word == "?" else ";"
        cuts = [at for at in words[1:] if sentence[at - 1].word in marks or log_odds(gaps, of_gap(sentence, at)) > _CUT]
        cuts = [at for at in cuts if not (_is_in_apposition(sentence, at) or _is_an_option(text, sentence[at]))]
        found.append([sentence[start:end] for start, end in pairwise([0, *cuts, len(sentence)])])
    return found


def _is_an_option(text: str, token: Token) -> bool:
    """The dash in "pytest -x" or "ruff --fix" parts no clauses."""
    return text[: token.start].endswith((" -", " --", "`-", "`--"))


def _is_in_apposition(sentence: Clause, at: int) -> bool:
    """Whether this token is the name in "my wife, Ana, is", or follows it."""
    runs = (sentence[start : start + 4] for start in (at - 2, at - 4) if start >= 0)
    return any(len(run) == 4 and (run[0].kind, run[1].word, run[3].word) == (TIE, ",", ",") for run in runs)


@dataclass(frozen=True)
class Network:
    """One hidden layer over a clause's vector. It knows the vectors of one embedding model only."""

    model: str
    hidden: Floats  # its last row is the bias, as is the last of `output`
    output: Floats

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Network":
        hidden, output = (np.divide(stored[name], SCALE, dtype=np.float32) for name in ("hidden", "output"))
        return cls(stored["model"], hidden, output)

    def log_odds(self, vectors: Floats) -> Floats:
        found: Floats = np.maximum(vectors @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]
        return found


@cache
def network() -> Network:
    return Network.of(fitted()["network"])


@cache
def network_abroad(name: str) -> Network:
    """Over the multilingual model's vectors."""
    return Network.of(fitted_abroad()[name])


def type_of(features: set[str]) -> str:
    types: dict[str, Weights] = fitted()["types"]
    return max(types, key=lambda name: log_odds(types[name], features))
