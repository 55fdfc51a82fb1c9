"""Running an ONNX model with its own tokenizer, pooling and prefixes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from vault_memory.core.errors import ModelError
from vault_memory.models.downloads import to_download_again
from vault_memory.models.profiles import Usage, needs_extra, usage_by_name

Encode = Callable[[list[str], bool], Any]  # texts, and whether they are queries

GRAPH_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
DESCRIBING_FILES = (
    "tokenizer.json", "modules.json", "1_Pooling/config.json", "config_sentence_transformers.json",
    "sentence_bert_config.json",
)  # fmt: skip
_MOST_TOKENS = 512
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "first": lambda tokens: tokens[0],
    "last": lambda tokens: tokens[-1],
}
_POOLING_NAMES = {"cls": "first", "lasttoken": "last", "max": "max", "mean": "mean"}  # from sentence-transformers'
_POOLED_OUTPUT = "sentence_embedding"


def session_of(graph: Path, weights: dict[str, Any] | None = None) -> Any:
    """It uses one thread a text: callers run texts side by side, and idle it spins no CPU."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for older Windows builds, which ignore ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
    options.add_external_initializers(list(weights or {}), values)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def embedder(session: Any, tokenizer_file: Path, usage: Usage, most_tokens: int) -> Encode:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    needed, outputs = [one.name for one in session.get_inputs()], [one.name for one in session.get_outputs()]
    wanted = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]

    def encode_one(text: str) -> Any:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs["position_ids"] = np.arange(ids.size, dtype=np.int64)[None]
        output = session.run([wanted], {name: inputs[name] for name in needed if name in inputs})[0][0]
        vector = output if output.ndim == 1 else _POOLINGS[usage.pooling](output)
        return vector / np.linalg.norm(vector)

    def encode(texts: list[str], queries: bool) -> Any:
        # An int8 model's output depends on the rest of a batch; alone, a text always gets the same vector.
        prefix = usage.before_query if queries else usage.before_passage
        return np.stack([encode_one(prefix + text) for text in texts])

    return encode


def graph_in(folder: Path) -> Path | None:
    usual = (folder / name for name in GRAPH_FILES)
    return next(filter(Path.is_file, (*usual, *sorted(folder.glob("*.onnx")), *sorted(folder.glob("*/*.onnx")))), None)


def embedder_in(folder: Path, graph: Path, name: str) -> Encode:
    """As the folder's sentence-transformers files describe it, else as the model's family is known to be."""
    if not (folder / "tokenizer.json").is_file():
        raise ModelError(f"{folder} has no tokenizer.json; export the model with its tokenizer")
    config, limits = _json(folder / "config.json"), _json(folder / "sentence_bert_config.json")
    most_tokens = limits.get("max_seq_length") or config.get("max_position_embeddings") or _MOST_TOKENS
    usage = _usage(folder, usage_by_name(f"{Path(name).name} {config.get('_name_or_path', '')}"))
    try:
        session = session_of(graph)
        encode = embedder(session, folder / "tokenizer.json", usage, min(most_tokens, _MOST_TOKENS))
    except Exception as error:  # neither library has a class for its errors
        raise ModelError(f"the files of {name} cannot be read; {to_download_again(graph)}. {error}") from error
    has_dense_layer = any("Dense" in module.get("type", "") for module in _json(folder / "modules.json"))
    if has_dense_layer and _POOLED_OUTPUT not in [output.name for output in session.get_outputs()]:
        raise ModelError(needs_extra(f"{name} has a layer that is not in its ONNX file, so it"))
    return encode


def _usage(folder: Path, known: Usage) -> Usage:
    written = _json(folder / "1_Pooling/config.json")
    chosen = [written.get("pooling_mode", ""), *(key for key, is_on in written.items() if is_on is True)]
    pooling = next((ours for theirs, ours in _POOLING_NAMES.items() if theirs in str(chosen)), known.pooling)
    prompts = _json(folder / "config_sentence_transformers.json").get("prompts") or {}
    before_passage = prompts.get("document") or prompts.get("passage") or known.before_passage
    return Usage(pooling, prompts.get("query") or known.before_query, before_passage)


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.is_file() else {}
    except ValueError as error:
        raise ModelError(f"{file} is not valid JSON ({error}); {to_download_again(file)}") from error
