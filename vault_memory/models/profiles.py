"""Every similarity threshold, per model. tools/calibrate.py measures them.

Similarities are rescaled so that unrelated text scores about 0 with any model (see index/vectors.py).
"""

import json
from dataclasses import dataclass

from vault_memory.core.errors import FileError
from vault_memory.core.settings import DEFAULT_MODEL, data_root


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


_SHIPPED = {DEFAULT_MODEL: Profile(0.26, 0.33, 0.76, latin_only=True)}
SAVED_PROFILES = "profiles.json"


def profile_of(model: str) -> Profile:
    file = data_root() / SAVED_PROFILES
    try:
        saved = json.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        if model in saved:
            return Profile(**saved[model])
    except (OSError, ValueError, TypeError) as error:
        raise FileError(file, f"not a file of model profiles: {error}") from error
    return _SHIPPED.get(model.removeprefix("sentence-transformers/"), Profile())
