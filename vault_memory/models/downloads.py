"""Getting a model's files from the hub, once.

Where they went is noted in the data folder. Asking the hub's client would cost a quarter of a start and 14 MB, for its
import alone.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_memory.core.errors import ModelError
from vault_memory.core.settings import data_root
from vault_memory.models.profiles import BUILT_IN, BuiltIn
from vault_memory.text.digest import digest


def pinned_files(model: str) -> list[Path]:
    """Those of a built-in model, each checked against its checksum when it is new or has been written to."""
    built_in, found = BUILT_IN[model], []
    for name, checksum in built_in.checksums.items():
        path = noted(checksum)[0] or _downloaded(built_in, name)
        _check(path, checksum)
        found.append(path)
    return found


def is_downloaded(model: str) -> bool:
    return all(noted(checksum)[0] for checksum in BUILT_IN[model].checksums.values())


def last_wanted() -> str:
    """Of the built-in models that have been downloaded, the latest to be so or to be given to `note_wanted`."""
    with suppress(OSError):
        return max(filter(is_downloaded, BUILT_IN), key=lambda model: _first_note(model).stat().st_mtime_ns, default="")
    return ""


def note_wanted(model: str) -> None:
    if model in BUILT_IN:
        with suppress(OSError):
            os.utime(_first_note(model))


def _first_note(model: str) -> Path:
    return _note_file(next(iter(BUILT_IN[model].checksums.values())))


def damage_of(model: str) -> str:
    """What is wrong with a built-in model that has been downloaded, or an empty text."""
    try:
        if model in BUILT_IN and is_downloaded(model):
            pinned_files(model)
    except ModelError as error:
        return str(error)
    return ""


def first_on_hub(repository: str, names: Iterable[str]) -> Path | None:
    """Downloads the first of these files that it has. A mirror answers alike for a missing file and a missing hub."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    for name in names:
        with suppress(EntryNotFoundError, HfHubHTTPError):
            return Path(hf_hub_download(repository, name))
    return None


def to_download_again(path: Path) -> str:
    """The remedy for a damaged file. The hub's cache has a folder for each model, with links into its own store."""
    folder = next((parent for parent in path.parents if parent.name.startswith("models--")), None)
    return f"delete the folder {folder} and run `vault-memory sync`" if folder else "get a new copy of it"


def noted(key: str) -> tuple[Path | None, list[int]]:
    """The file or folder, if it is still there, and its size and time when it was noted."""
    with suppress(OSError, ValueError):
        path, *signature = json.loads(_note_file(key).read_bytes())
        if Path(path).exists():
            return Path(path), signature
    return None, []


def note(key: str, path: Path) -> None:
    with suppress(OSError):
        _note_file(key).parent.mkdir(parents=True, exist_ok=True)
        _note_file(key).write_text(json.dumps([str(path), *_signature(path)]))


def _note_file(key: str) -> Path:
    return data_root() / f"{digest(key)}.location"


def _signature(path: Path) -> list[int]:
    return [path.stat().st_size, path.stat().st_mtime_ns]


def _downloaded(model: BuiltIn, name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    try:
        return Path(hf_hub_download(model.repository, name, revision=model.revision))
    except (EntryNotFoundError, HfHubHTTPError) as error:
        raise ModelError(
            f"{name} could not be downloaded from {model.repository} on the Hugging Face hub; "
            "check the connection and run `vault-memory sync`"
        ) from error


def _check(path: Path, checksum: str) -> None:
    if noted(checksum) != (path, _signature(path)):
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                raise ModelError(f"the downloaded {path.name} is damaged; {to_download_again(path)}")
        note(checksum, path)
