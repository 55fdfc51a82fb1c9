"""Measures a model's similarity thresholds on the project's own sentences. Until it has, the model never merges."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from vault_memory.core.settings import data_root
from vault_memory.index.arrays import Array
from vault_memory.index.embedding import PROBES
from vault_memory.index.vectors import rescaled
from vault_memory.models.loading import load_embedder
from vault_memory.models.profiles import SAVED_PROFILES, Profile

_FACTS = json.loads((Path(__file__).parent / "bench/data/facts.json").read_text("utf-8"))
_SAME_IN_CHINESE = ["我养了一只狗。", "我家有条狗。", "数据库今晚升级。"]


def calibrate(model: str, device: str) -> Profile:
    encode = load_embedder(model, device)
    centre = encode(PROBES, False).mean(axis=0)

    def alike(first: list[str], second: list[str], queries: bool = False) -> Array:
        return rescaled(encode(first, queries) @ encode(second, False).T, centre)

    facts = [change["old"] for change in _FACTS["changes"]]
    by_chance = alike(facts, facts)[np.triu_indices(len(facts), 1)]
    duplicates = np.diag(alike(*map(list, zip(*_FACTS["duplicates"], strict=True))))  # type: ignore[arg-type]
    chinese = alike(_SAME_IN_CHINESE[:1], _SAME_IN_CHINESE[1:])[0]
    return Profile(
        relevant=round(float(np.quantile(alike(_FACTS["unrelated"], facts, queries=True).max(axis=1), 0.94)), 2),
        related=round(float(np.quantile(by_chance, 0.99)), 2),
        duplicate=round(float(duplicates.min()) - 0.08, 2),
        latin_only=bool(chinese[0] - chinese[1] < 0.5),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as in the embedding_model setting")
    parser.add_argument("--device", default="")
    parser.add_argument("--save", action="store_true", help="use the result for every vault on this machine")
    options = parser.parse_args()
    profile = {options.model: asdict(calibrate(options.model, options.device))}
    print(json.dumps(profile))
    if options.save:
        file = data_root() / SAVED_PROFILES
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps((json.loads(file.read_bytes()) if file.exists() else {}) | profile, indent=1))


if __name__ == "__main__":
    main()
