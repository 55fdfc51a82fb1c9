"""The built-in multilingual model, run from its publisher's safetensors with no torch.

multilingual.onnx, which tools/training/fit_multilingual.py makes, is its graph without the weights. They are quantised
to a byte each as they are loaded. The table of words is two thirds of them, and stays on disk.
"""

import codecs
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vault_memory.core.settings import MULTILINGUAL
from vault_memory.models.downloads import pinned_files
from vault_memory.models.onnx import Encode, session_of

GRAPH = Path(__file__).with_suffix(".onnx")
MOST_TOKENS = 512
BLOCK = 128  # weights that share a scale, in the layers whose input has outliers
WORDS = "embeddings.tok_embeddings.weight"
_START, _END = 179_934, 179_938


class Weights:
    """A safetensors file of bfloat16, which numpy and so the safetensors library cannot read."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._path, self._start = path, file.tell()
        self.tensors.pop("__metadata__", None)

    def whole(self, name: str) -> NDArray[np.float32]:
        start, end = self.tensors[name]["data_offsets"]
        return self._read([start], end - start).reshape(self.tensors[name]["shape"])

    def rows(self, name: str, numbers: list[int]) -> NDArray[np.float32]:
        start, size = self.tensors[name]["data_offsets"][0], 2 * self.tensors[name]["shape"][1]
        return self._read([start + size * number for number in numbers], size).reshape(len(numbers), -1)

    def _read(self, offsets: list[int], size: int) -> NDArray[np.float32]:
        parts = []
        with self._path.open("rb", buffering=0) as file:
            for offset in offsets:
                file.seek(self._start + offset)
                parts.append(file.read(size))
        return (np.frombuffer(b"".join(parts), "<u2").astype(np.uint32) << 16).view(np.float32)


def for_the_graph(weights: Weights) -> dict[str, NDArray[Any]]:
    found: dict[str, NDArray[Any]] = {}
    for name in sorted(weights.tensors.keys() - {WORDS}):
        tensor = weights.whole(name)
        if tensor.ndim == 1:
            found[name] = tensor
            continue
        is_in_blocks = name.endswith("mlp.Wo.weight")
        groups = tensor.reshape(len(tensor), -1, BLOCK) if is_in_blocks else tensor
        scales = np.abs(groups).max(axis=-1, keepdims=True) / 127
        quantised = (np.rint(groups / scales) + 128).astype(np.uint8)
        found[name], found[f"{name}.scales"] = quantised if is_in_blocks else quantised.T.copy(), scales.ravel()
    return found


def tokenizer_from(file: Path) -> Callable[[str], list[int]]:
    """By tiktoken, which gives the same tokens as `tokenizers` does in a third of the memory."""
    import tiktoken

    with file.open("rb") as opened:  # the merges, which are most of the file, follow from the order of the words
        head = b"".join(iter(opened.readline, b'    "merges": [\n'))
    written = json.loads(head.rstrip(b",\n") + b"}}")
    # A word is spelt with a printable character for each of its bytes.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    to_byte = {byte: byte for byte in printable} | dict(enumerate(others, 256))
    ranks = {codecs.charmap_encode(word, None, to_byte)[0]: rank for word, rank in written["model"]["vocab"].items()}
    ranks |= {bytes([byte]): _END + 1 + byte for byte in range(256) if bytes([byte]) not in ranks}
    pattern = written["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    encoding = tiktoken.Encoding(MULTILINGUAL, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    # The model has no word for a few bytes. It goes without them, but tiktoken must have a number for each.
    return lambda text: [token for token in encoding.encode_ordinary(text) if token < _END]


def embedder(graph: Path = GRAPH) -> Encode:
    tokenizer_file, weights_file = pinned_files(MULTILINGUAL)
    weights = Weights(weights_file)
    tokens_of, session = tokenizer_from(tokenizer_file), session_of(graph, weights=for_the_graph(weights))

    def encode_one(text: str) -> Any:
        tokens = [_START, *tokens_of(text)[: MOST_TOKENS - 2], _END]
        return session.run(None, {"words": weights.rows(WORDS, tokens)[None]})[0][0]

    return lambda texts, queries: np.stack([encode_one(text) for text in texts])
