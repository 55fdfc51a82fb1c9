"""The small models that tools/bench/fit_recall.py and fit_abroad.py fit. Each gives log odds, from named features."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from vault_memory.index.arrays import Array
from vault_memory.language import LANGUAGE
from vault_memory.text.lexicon import fitted_abroad

Features = Mapping[str, Any]  # each a number, or an array with one for each row
Parts = Callable[[Array], Array]  # of the scores of these rows, with a column for each reason


@dataclass(frozen=True)
class Model:
    """A weighted sum of the features, plus that of one hidden layer over them, which may be empty."""

    names: list[str]
    usual: Array
    direct: Array
    bias: float
    hidden: Array
    hidden_bias: Array
    output: Array

    def judge(self, features: Features, rows: int) -> tuple[Array, Parts]:
        """The log odds of each row, and roughly what each feature adds to them by being more than usual."""
        unusual = table_of(features, self.names, rows) - self.usual
        active = np.tanh(np.einsum("ij,jk->ik", unusual, self.hidden) + self.hidden_bias)

        def parts(chosen: Array) -> Array:
            slopes = self.direct + np.einsum("ik,jk->ij", (1 - active[chosen] ** 2) * self.output, self.hidden)
            added: Array = np.maximum(unusual[chosen], 0) * slopes
            return added

        return unusual @ self.direct + self.bias + active @ self.output, parts


def table_of(features: Features, names: list[str], rows: int) -> Array:
    table = np.zeros((rows, len(names)))
    for column, name in enumerate(names):
        table[:, column] = features[name]
    return table


def judged(name: str, features: Features, trust: Array, is_abroad: bool) -> tuple[Array, Parts]:
    """By the model that has vectors as far as each row's can be trusted, and for the rest by the one that has none."""
    name = f"{name} abroad" if is_abroad else name
    variants = (name, trust), (f"{name} by words", 1 - trust)
    verdicts = [(share, *model(variant).judge(features, len(trust))) for variant, share in variants if share.any()]

    def parts(chosen: Array) -> Array:
        mixed: Array = np.sum([share[chosen, None] * own(chosen) for share, _, own in verdicts], axis=0)
        return mixed

    return sum((share * odds for share, odds, _ in verdicts), np.zeros(len(trust))), parts


def chance_of(odds: float) -> float:
    return float(1 / (1 + np.exp(-odds)))


@cache
def model(name: str) -> Model:
    written = (fitted_abroad() if " abroad" in name else stored())[name]
    return Model(**written | {key: np.array(part) for key, part in written.items() if key not in ("names", "bias")})


@cache
def stored() -> dict[str, Any]:
    return {key: part for file in LANGUAGE.questions.fitted for key, part in json.loads(file.read_bytes()).items()}
