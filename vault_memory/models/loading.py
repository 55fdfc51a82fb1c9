"""Loading and running the models themselves. Only the model process imports this."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from vault_memory.core.errors import ModelError
from vault_memory.core.settings import DEFAULT_MODEL
from vault_memory.models.names import (
    DEFAULT_FILES,
    DEFAULT_REPOSITORY,
    ENTAILMENT_MODEL,
    RERANKER,
    needs_extra,
    note_location,
    noted_location,
)

Encode = Callable[[list[str], bool], Any]  # texts, and whether they are queries

_TOKENIZER_FILE, _ONNX_FILE = DEFAULT_FILES


def load_embedder(name: str, device: str) -> Encode:
    return onnx_embedder() if name == DEFAULT_MODEL else sentence_transformer(name, device)


def onnx_embedder(file: str = _ONNX_FILE, threads: int = 1) -> Encode:
    """The default model. It uses one thread a text: callers run texts side by side, and idle it spins no CPU."""
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_hub_file(_TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)  # the file says 128; sentence-transformers reads 256
    onnxruntime.disable_telemetry_events()  # for older Windows builds, which ignore ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(_hub_file(file), options, providers=["CPUExecutionProvider"])

    def encode_one(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    # The int8 model's output depends on the rest of a batch; alone, a text always gets the same vector.
    return lambda texts, queries: np.stack([encode_one(text) for text in texts])


def _hub_file(name: str) -> str:
    if os.path.isfile(path := noted_location(name)):
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(DEFAULT_REPOSITORY, name)
    path = cached if isinstance(cached, str) else str(hf_hub_download(DEFAULT_REPOSITORY, name))
    note_location(name, path)
    return path


def _from_hub(kind: str, name: str, device: str, purpose: str) -> Any:
    try:
        import sentence_transformers
    except ImportError as error:
        raise ModelError(needs_extra(purpose)) from error
    model_class = getattr(sentence_transformers, kind)
    try:
        return model_class(name, device=device or None, local_files_only=True)  # a warm start uses no network
    except (OSError, ValueError, TypeError):
        return model_class(name, device=device or None)


def sentence_transformer(name: str, device: str) -> Encode:
    model = _from_hub("SentenceTransformer", name, device, f"The model {name}")
    # The E5 models were trained with these prefixes, but their configuration does not say so.
    prompts = {True: "query: ", False: "passage: "} if "e5-" in name.lower() else {}

    def encode(texts: list[str], queries: bool) -> Any:
        method = model.encode_query if queries else model.encode_document
        return method(texts, prompt=prompts.get(queries), normalize_embeddings=True, show_progress_bar=False)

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
