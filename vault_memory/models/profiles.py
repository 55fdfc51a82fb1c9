"""Every similarity threshold, per model. index/calibration.py measures them.

Similarities are rescaled so that unrelated text scores about 0 with any model (see index/vectors.py).
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from vault_memory.core.errors import FileError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL, data_root
from vault_memory.vault import writes


@dataclass(frozen=True)
class Profile:
    relevant: float = 0.26  # a passage may answer a question
    related: float = 0.33  # two notes are about the same thing
    duplicate: float | None = None  # two notes may say the same; None, for an uncalibrated model, merges nothing
    latin_only: bool = False  # its vectors for other scripts are noise

    @property
    def linked(self) -> float:
        """Enough for an edge. Notes on one theme are far less alike than two versions of one fact."""
        return 0.6 * self.related


_SHIPPED = {DEFAULT_MODEL: Profile(0.26, 0.33, 0.76, latin_only=True), MULTILINGUAL: Profile(0.3, 0.36, 0.78)}
_SAVED_PROFILES = "profiles.json"


def profile_of(model: str) -> Profile:
    return _saved().get(model) or _SHIPPED.get(model.removeprefix("sentence-transformers/"), Profile())


def save_profile(model: str, profile: Profile) -> Path:
    profiles = {name: asdict(one) for name, one in (_saved() | {model: profile}).items()}
    file = data_root() / _SAVED_PROFILES
    with writes.naming(file):
        data = json.dumps(profiles, indent=1).encode()
        if file.exists():
            writes.replace(file, file.read_bytes(), data)
        else:
            writes.create(file, data)
    return file


def _saved() -> dict[str, Profile]:
    file = data_root() / _SAVED_PROFILES
    try:
        saved = json.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        return {model: Profile(**written) for model, written in saved.items()}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise FileError(file, f"not a file of model profiles: {error}") from error
