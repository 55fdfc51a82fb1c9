"""Fitting the models of vault_memory/recall/fitted.py."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neural_network import MLPClassifier

from vault_memory.core.settings import MULTILINGUAL
from vault_memory.index.arrays import Array
from vault_memory.recall.fitted import Features, table_of
from vault_memory.text.lasting.models import BIAS, SCALE

_SHRINK_DIRECT, _SHRINK_HIDDEN = 0.3, 5.0
_LEAST_WEIGHT = 0.05
_HIDDEN, _FOLDS = 8, 5
_VECTOR_SCALE = 4  # unit vectors are too small for the usual learning rate
_BOUNDS = {1: (0, None), 0: (None, None), -1: (None, 0)}


@dataclass
class Examples:
    names: list[str] = field(default_factory=list)
    parts: list[tuple[Array, Array, Array]] = field(default_factory=list)
    prompts: list[Any] = field(default_factory=list)

    def add(self, features: Features, wanted: Array, weights: Array, prompt: Any) -> None:
        self.names, kept = list(features), weights > 0
        self.parts.append((table_of(features, self.names, len(wanted))[kept], wanted[kept], weights[kept]))
        self.prompts.append(prompt)


def fit_network(
    examples: Examples, hidden: int, shrink: float = _SHRINK_HIDDEN, signs: Mapping[str, int] | None = None
) -> dict[str, Any]:
    """By log loss, so that its outputs are log odds. `signs` are those that some direct weights must have."""
    table, wanted, weights = (np.concatenate(part).astype(np.float32) for part in zip(*examples.parts, strict=True))
    usual = np.average(table, axis=0, weights=weights)
    table, width = table - usual, len(usual)
    ends = np.cumsum([width, 1, width * hidden, hidden])
    shrinking = np.repeat([_SHRINK_DIRECT, 0, shrink, 0.1, shrink], [width, 1, width * hidden, hidden, hidden])

    def loss(flat: Array) -> tuple[float, Array]:
        direct, bias, inner, inner_bias, output = np.split(flat.astype(np.float32), ends)
        active = np.tanh(table @ inner.reshape(width, hidden) + inner_bias)
        odds = table @ direct + bias + active @ output
        error = weights * (expit(odds) - wanted)
        back = error[:, None] * output * (1 - active**2)
        slopes = [error @ table, [error.sum()], (table.T @ back).ravel(), back.sum(axis=0), error @ active]
        misfit = (weights * (np.logaddexp(0, odds) - wanted * odds)).sum(dtype=np.float64)
        return float(misfit + shrinking @ flat**2), np.concatenate(slopes) + 2 * shrinking * flat

    start = np.random.default_rng(0).normal(0, 0.2, len(shrinking))
    bounds = [_BOUNDS[(signs or {}).get(name, 0)] for name in examples.names] + [_BOUNDS[0]] * (len(start) - width)
    flat = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 400}).x.round(3)
    direct, bias, inner, inner_bias, output = np.split(flat, ends)
    arrays = {"usual": usual.astype(float).round(3), "direct": direct, "hidden": inner.reshape(width, hidden)}
    arrays |= {"hidden_bias": inner_bias, "output": output}
    return {"names": examples.names, "bias": float(bias[0])} | {name: array.tolist() for name, array in arrays.items()}


def fit_words(examples: list[set[str]], wanted: list[bool]) -> tuple[dict[str, float], list[float]]:
    """A weight for each word, with no bias, and each example's log odds by weights that did not see it."""
    words = DictVectorizer()
    table = words.fit_transform([dict.fromkeys(example, 1) for example in examples])
    common = np.flatnonzero((table > 0).sum(axis=0).A1 >= 2)
    model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=1000)
    folds = KFold(10, shuffle=True, random_state=0)
    unseen = cross_val_predict(model, table[:, common], wanted, cv=folds, method="decision_function")
    found = zip(words.get_feature_names_out()[common], model.fit(table[:, common], wanted).coef_[0], strict=True)
    return {word: round(float(weight), 2) for word, weight in found if abs(weight) >= _LEAST_WEIGHT}, unseen.tolist()


def fit_on_vectors(vectors: Array, wanted: Array, weights: Array) -> tuple[dict[str, Any], Array]:
    """The mean of one small network a fold, and each example's log odds by the one that did not see it."""
    scaled, unseen, parts = vectors * _VECTOR_SCALE, np.zeros(len(wanted)), []
    for seed, (known, left_out) in enumerate(KFold(_FOLDS, shuffle=True, random_state=0).split(scaled)):
        part = MLPClassifier([_HIDDEN], alpha=0.1, early_stopping=True, n_iter_no_change=15, random_state=seed)
        parts.append(part.fit(scaled[known], wanted[known], weights[known]))
        unseen[left_out] = logit(part.predict_proba(scaled[left_out])[:, 1].astype(float).clip(1e-6, 1 - 1e-6))
    hidden = np.hstack([np.vstack([part.coefs_[0] * _VECTOR_SCALE, part.intercepts_[0]]) for part in parts])
    output = np.concatenate([*(part.coefs_[1][:, 0] for part in parts), sum(part.intercepts_[1] for part in parts)])
    layers = {"hidden": hidden, "output": output / _FOLDS}
    return {"model": MULTILINGUAL} | {
        name: np.rint(layer * SCALE).astype(int).tolist() for name, layer in layers.items()
    }, unseen


def fit_signs(examples: list[dict[str, float]], wanted: Array) -> dict[str, float]:
    model = LogisticRegression(max_iter=1000).fit([list(map(float, signs.values())) for signs in examples], wanted)
    return dict(zip([*examples[0], BIAS], np.append(model.coef_[0], model.intercept_).round(2).tolist(), strict=True))
