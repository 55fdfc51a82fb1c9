"""Fits the weights that tell family and health by meaning, writes language/personal.json, and measures them.

personal.tsv holds model-written, model-labelled lines. Those marked held-out are only measured on.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL
from vault_memory.language import PERSONAL
from vault_memory.models import loading
from vault_memory.recall.discretion import has_personal_words, log_odds, parts_of
from vault_memory.text.languages import language_of

_ROUNDS = 3
_LEANING = 1.0  # log odds against withholding, chosen by cross-validation: the words have caught the plain cases


class Line(NamedTuple):
    text: str
    is_personal: bool
    vectors: Any  # of its parts; none if the model cannot read it


def _lines(use: str, model: str) -> list[Line]:
    rows = (row.split("\t") for row in Path(__file__).with_name("personal.tsv").read_text("utf-8").splitlines())
    encode, lines = loading.load_embedder(model, ""), []
    for label, text in ((label, text) for used_to, label, text in rows if used_to == use):
        is_read = model == MULTILINGUAL or not language_of(text).is_foreign
        vectors = np.vstack([encode([part], False) for part in parts_of(text)]) if is_read else None
        lines.append(Line(text, label == "personal", vectors))
    return lines


def _fitted(lines: list[Line]) -> list[float]:
    """No part of a work line is personal. Of a personal one, the whole is, and the part that looks most so."""
    work = np.vstack([line.vectors for line in lines if not line.is_personal and line.vectors is not None])
    personal = [line.vectors for line in lines if line.is_personal and line.vectors is not None]
    examples, weights = [vectors[0] for vectors in personal], list[float]()
    for _ in range(_ROUNDS):
        model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
        model.fit(np.vstack([work, *examples]), [False] * len(work) + [True] * len(examples))
        weights = [round(float(weight), 2) for weight in (*model.coef_[0], model.intercept_[0] - _LEANING)]
        examples = [vectors[at] for vectors in personal for at in (0, np.argmax(log_odds(vectors, weights)))]
    return weights


def _report(name: str, lines: list[Line], weights: list[float] | None) -> None:
    def is_withheld(line: Line) -> bool:
        by_meaning = weights and line.vectors is not None and log_odds(line.vectors, weights).max() > 0
        return bool(has_personal_words(line.text) or by_meaning)

    personal, work = ([is_withheld(line) for line in lines if line.is_personal == label] for label in (True, False))
    print(f"| {name} | {sum(personal)} of {len(personal)} | {work.count(False)} of {len(work)} |")


def main() -> None:
    fitted = {model: _fitted(_lines("fit", model)) for model in (DEFAULT_MODEL, MULTILINGUAL)}
    PERSONAL.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")
    print("| Model | Personal lines withheld | Work lines given |\n|---|---|---|")
    for model, weights in fitted.items():
        _report(model, held_out := _lines("held-out", model), weights)
    _report("none", held_out, None)


if __name__ == "__main__":
    main()
