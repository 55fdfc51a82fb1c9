"""Measuring a model's similarity thresholds on the project's own sentences. Until that is done, it never merges."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from vault_memory.core.errors import InputError, ModelError
from vault_memory.index.arrays import Array
from vault_memory.index.embedding import centre_for
from vault_memory.index.vectors import rescaled, unit
from vault_memory.models.embedder import Floats, Models
from vault_memory.models.profiles import Profile, save_profile

EXAMPLES = Path(__file__).with_suffix(".json")
_SAME, _SAME_AGAIN, _OTHER = "我养了一只狗。", "我家有条狗。", "数据库今晚升级。"
_TELLS_APART = 0.4
_MARGIN_FOR_DUPLICATES = 0.08


@dataclass(frozen=True)
class Calibration:
    """The fields of `Profile`, with the model's name and the file that has them now, if any."""

    model: str
    relevant: float
    related: float
    duplicate: float
    latin_only: bool
    saved_in: str


def calibrate(models: Models, dry_run: bool) -> Calibration:
    if not models.enabled:
        raise InputError('embedding_model is "none", so there is nothing to calibrate')
    try:
        profile = _measured(models)
    except ModelError as error:
        raise ModelError(f"{models.name} cannot be calibrated: {error}") from error
    if dry_run:
        return Calibration(models.name, **asdict(profile), saved_in="")
    models.profile = profile
    return Calibration(models.name, **asdict(profile), saved_in=str(save_profile(models.name, profile)))


def _measured(models: Models) -> Profile:
    examples, centre = json.loads(EXAMPLES.read_bytes()), centre_for(models)

    def alike(first: Floats, second: Floats) -> Array:
        return rescaled(unit(first) @ unit(second).T, centre)

    facts = models.embed([change["old"] for change in examples["changes"]])
    closest_by_chance = alike(models.embed_queries(examples["unrelated"]), facts).max(axis=1)
    said, said_again = (models.embed(list(side)) for side in zip(*examples["duplicates"], strict=True))
    same, other = alike(models.embed([_SAME]), models.embed([_SAME_AGAIN, _OTHER]))[0]
    related = round(float(np.quantile(alike(facts, facts)[np.triu_indices(len(facts), 1)], 0.99)), 2)
    duplicate = round(float(np.diag(alike(said, said_again)).min()) - _MARGIN_FOR_DUPLICATES, 2)
    return Profile(
        relevant=round(float(np.quantile(closest_by_chance, 0.94)), 2),
        related=related,
        duplicate=max(duplicate, related),
        latin_only=bool(same - other < _TELLS_APART),
    )
