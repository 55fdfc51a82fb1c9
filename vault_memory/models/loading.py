"""Loading the models themselves. Only the model process imports this."""

from functools import cache
from pathlib import Path
from typing import Any

from vault_memory.core.errors import ModelError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL
from vault_memory.models import downloads, multilingual, onnx
from vault_memory.models.onnx import Encode
from vault_memory.models.profiles import (
    ENTAILMENT_MODEL,
    RERANKER,
    Usage,
    fault_of_name,
    has_models_extra,
    local_folder,
    needs_extra,
    usage_by_name,
)

_TORCH_FILES = ("model.safetensors", "pytorch_model.bin")
_DEFAULT_TOKENS = 256  # its tokenizer's file says 128; sentence-transformers reads 256


def load_embedder(name: str, device: str) -> Encode:
    if name in (DEFAULT_MODEL, MULTILINGUAL):
        return default_embedder() if name == DEFAULT_MODEL else multilingual.embedder()
    from vault_memory.models import remote  # only now, as it brings in all the language packs

    if (server := remote.server_from_environment()) and server.name == name:
        return remote.embedder(server)
    if fault := fault_of_name(name):
        raise ModelError(fault)
    if folder := local_folder(name):
        return _embedder_of(folder, str(folder), device, is_whole=True)
    noted = downloads.noted(name)[0]
    folder = noted or _downloaded(name)
    encode = _embedder_of(folder, name, device, is_whole=bool(noted))
    downloads.note(name, folder)
    return encode


def default_embedder(graph: Path | None = None) -> Encode:
    """`graph` is for the benchmarks, which compare it with its unquantised twin."""
    tokenizer, quantised = downloads.pinned_files(DEFAULT_MODEL)
    return onnx.embedder(onnx.session_of(graph or quantised), tokenizer, Usage(), _DEFAULT_TOKENS)


def _embedder_of(folder: Path, name: str, device: str, is_whole: bool) -> Encode:
    """With the `models` extra, a model that has both kinds of weights runs on torch, which can use a GPU."""
    graph, has_torch_weights = onnx.graph_in(folder), any((folder / file).is_file() for file in _TORCH_FILES)
    if graph and not (has_torch_weights and has_models_extra()):
        return onnx.embedder_in(folder, graph, name)
    if not has_models_extra():
        raise ModelError(needs_extra(f"{name} has no ONNX file, so it"))
    return sentence_transformer(name, device, is_whole)


def _downloaded(name: str) -> Path:
    repository = name if "/" in name else f"sentence-transformers/{name}"
    if not (config := downloads.first_on_hub(repository, ["config.json"])):
        raise ModelError(
            f'the Hugging Face hub has no model called "{name}", or cannot be reached; '
            "correct embedding_model, or check the connection"
        )
    runs_on_torch = has_models_extra() and downloads.first_on_hub(repository, _TORCH_FILES)
    if not runs_on_torch and (graph := downloads.first_on_hub(repository, onnx.GRAPH_FILES)):
        for file in (*onnx.DESCRIBING_FILES, f"{graph.relative_to(config.parent).as_posix()}_data"):
            downloads.first_on_hub(repository, [file])
    return config.parent


def _from_hub(kind: str, name: str, device: str, purpose: str, is_whole: bool = True) -> Any:
    """A warm start uses no network. Read so, a model that is not whole would get defaults for what it lacks."""
    try:
        import sentence_transformers
    except ImportError as error:
        raise ModelError(needs_extra(purpose)) from error
    model_class = getattr(sentence_transformers, kind)
    try:
        return model_class(name, device=device or None, local_files_only=is_whole)
    except (OSError, ValueError, TypeError):
        return model_class(name, device=device or None)


def sentence_transformer(name: str, device: str, is_whole: bool = False) -> Encode:
    try:
        model = _from_hub("SentenceTransformer", name, device, f"The model {name}", is_whole)
    except Exception as error:  # each of torch's libraries has errors of its own
        folder = local_folder(name) or downloads.noted(name)[0] or Path(name)
        raise ModelError(f"{error}. If its files are damaged, {downloads.to_download_again(folder)}") from error
    usage = usage_by_name(Path(name).name) if "e5-" in name.lower() else Usage()  # other models' files say it

    def encode(texts: list[str], queries: bool) -> Any:
        method = model.encode_query if queries else model.encode_document
        prompt = usage.before_query if queries else usage.before_passage
        return method(texts, prompt=prompt or None, normalize_embeddings=True, show_progress_bar=False)

    return encode


@cache
def _cross_encoder(name: str, device: str, purpose: str) -> Any:
    return _from_hub("CrossEncoder", name, device, purpose)


def rerank(pairs: list[list[str]], device: str) -> Any:
    model = _cross_encoder(RERANKER, device, "Deep search")
    return model.predict(pairs, batch_size=8, activation_fn=lambda logits: logits, show_progress_bar=False)


def entail(pairs: list[list[str]], device: str) -> Any:
    model = _cross_encoder(ENTAILMENT_MODEL, device, "Merging by entailment")
    chances = model.predict(pairs, apply_softmax=True, show_progress_bar=False)
    return chances[:, model.model.config.label2id["entailment"]]
