"""Which models are used, and what is known of each: by its name, and the thresholds that index/calibration.py measures.

Similarities are rescaled so that unrelated text scores about 0 with any model (see index/vectors.py).
"""

import json
import re
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vault_memory.core.errors import FileError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL, data_root
from vault_memory.vault import writes

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


class BuiltIn(NamedTuple):
    """`checksums` has the SHA-256 of its tokenizer and of its weights, in that order."""

    repository: str
    revision: str
    checksums: dict[str, str]
    packages: tuple[str, ...]


BUILT_IN = {
    DEFAULT_MODEL: BuiltIn(
        "Xenova/all-MiniLM-L6-v2",
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
        ("onnxruntime", "tokenizers", "huggingface_hub"),
    ),
    MULTILINGUAL: BuiltIn(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        {
            "tokenizer.json": "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            "model.safetensors": "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
        },
        ("onnxruntime", "tiktoken", "huggingface_hub"),
    ),
}


class Usage(NamedTuple):
    """How a model was trained to be used. `pooling` is mean, first, last or max, over its tokens."""

    pooling: str = "mean"
    before_query: str = ""
    before_passage: str = ""


_FOR_SEARCH = "Represent this sentence for searching relevant passages: "
# An ONNX export or a server seldom says any of this, and E5's own files do not.
_FAMILIES = {
    r"\be5[-_]": Usage("mean", "query: ", "passage: "),
    r"nomic-embed": Usage("mean", "search_query: ", "search_document: "),
    r"arctic-embed(?:2|.*v2)": Usage("first", "query: "),
    r"\bbge-\w+-en|arctic-embed|mxbai-embed": Usage("first", _FOR_SEARCH),
    r"\bbge-|granite-embedding|\bgte-(?:multilingual|modernbert|.*v1\.5)": Usage("first"),
    r"embeddinggemma": Usage("mean", "task: search result | query: ", "title: none | text: "),
    r"qwen3-embedding": Usage("last"),
}


def usage_by_name(name: str) -> Usage:
    return next((usage for family, usage in _FAMILIES.items() if re.search(family, name.lower())), Usage())


def local_folder(name: str) -> Path | None:
    folder = Path(name).expanduser() if name.startswith("~/") else Path(name)
    return folder if folder.is_dir() else None


def has_models_extra() -> bool:
    return _installed("sentence_transformers")


def needs_extra(purpose: str) -> str:
    return f"{purpose} needs the `models` extra: run `pip install sentence-transformers` in this environment"


def fault_of_name(model: str) -> str:
    """Why the model cannot load, as far as that shows without its files or the network."""
    if model in BUILT_IN:
        missing = [name for name in BUILT_IN[model].packages if not _installed(name)]
        return f"not installed: {', '.join(missing)}" if missing else ""
    if local_folder(model):
        return ""
    if meant := get_close_matches(model.lower(), [MULTILINGUAL, "none"], 1, 0.7):
        return f'there is no model called "{model}"; did you mean embedding_model = "{meant[0]}"?'
    is_hub_name = re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)?", model)
    return "" if is_hub_name else f'"{model}" is neither a folder nor a name on the hub; correct embedding_model'


def _installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except (ImportError, ValueError):
        return False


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
