"""Which models are used, and what each needs installed."""

from importlib.util import find_spec

from vault_memory.settings import DEFAULT_MODEL

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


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
