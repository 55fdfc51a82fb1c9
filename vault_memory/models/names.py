"""Which models are used, and what each needs installed."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from vault_memory.core.settings import DEFAULT_MODEL, data_root

DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


def _note_of(file: str) -> Path:
    return data_root() / f"{Path(file).name}.location"


def noted_location(file: str) -> str:
    """Where one of the default model's files was downloaded to, or an empty text.

    Asking the hub's client would cost a quarter of a start and 14 MB, for its import alone.
    """
    return os.fsdecode(_note_of(file).read_bytes()) if _note_of(file).is_file() else ""


def note_location(file: str, path: str) -> None:
    with suppress(OSError):
        _note_of(file).write_bytes(os.fsencode(path))


def has_models_extra() -> bool:
    return _installed("sentence_transformers")


def needs_extra(purpose: str) -> str:
    return f"{purpose} needs the `models` extra: run `pip install sentence-transformers` in this environment"


def missing_package(model: str) -> str:
    """Why the model cannot load, as far as that shows without loading it."""
    if model != DEFAULT_MODEL:
        return "" if has_models_extra() else needs_extra(f"The model {model}")
    missing = [name for name in ("onnxruntime", "tokenizers", "huggingface_hub") if not _installed(name)]
    return f"not installed: {', '.join(missing)}" if missing else ""


def _installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except (ImportError, ValueError):
        return False
