"""Writes vault_memory/models/multilingual.onnx: the graph of the multilingual model, which holds none of its weights.

The model's vectors all point much the same way, and tell a text's language nearly as loudly as its subject. So the
graph ends by taking away their mean, and the few directions in which the languages of lives_abroad.json differ.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vault_memory.core.settings import MULTILINGUAL
from vault_memory.models import multilingual
from vault_memory.models.downloads import pinned_files
from vault_memory.models.multilingual import BLOCK, MOST_TOKENS, Weights

# ModernBERT, as the model's config.json has it.
_LAYERS, _WIDTH, _HEADS, _INNER = 12, 384, 12, 1536
_GLOBAL_EVERY, _WINDOW = 3, 64
_ROTATION = {"global": 150_000.0, "local": 160_000.0}
_DIRECTIONS = 12
_TEXTS_A_LANGUAGE = 300


class Graph:
    def __init__(self, weights: dict[str, Any]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.initializers = [_left_out(name, array) for name, array in weights.items()]
        self._weights = weights

    def constant(self, value: Any, kind: type = np.float32) -> str:
        self.initializers.append(numpy_helper.from_array(np.array(value, kind), f"c{len(self.initializers)}"))
        return self.initializers[-1].name

    def apply(self, operation: str, *inputs: str, **attributes: Any) -> str:
        return self.apply_for(1, operation, *inputs, **attributes)[0]

    def apply_for(self, count: int, operation: str, *inputs: str, **attributes: Any) -> list[str]:
        """An operation whose name starts with a dot is one of ONNX Runtime's own."""
        outputs = [f"n{len(self.nodes)}.{number}" for number in range(count)]
        domain = "com.microsoft" if operation.startswith(".") else ""
        self.nodes.append(helper.make_node(operation.lstrip("."), inputs, outputs, domain=domain, **attributes))
        return outputs

    def normed(self, name: str, state: str) -> str:
        return self.apply("LayerNormalization", state, f"{name}.weight", epsilon=1e-5)

    def times(self, name: str, state: str) -> str:
        weight, scales = f"{name}.weight", f"{name}.weight.scales"
        if self._weights[weight].ndim == 3:
            shape = {"K": _INNER, "N": _WIDTH, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
            return self.apply(".MatMulNBits", state, weight, scales, **shape)
        return self.apply(".DynamicQuantizeMatMul", state, weight, scales, self.constant(128, np.uint8))


def _left_out(name: str, array: Any) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="given-when-loaded")
    return tensor


def _positions(graph: Graph) -> dict[str, tuple[list[str], str]]:
    """For both kinds of layer: what rotates a token by its position, and the bias that keeps attention near it."""
    zero, one = graph.constant(0, np.int64), graph.constant(1, np.int64)
    count = graph.apply("Gather", graph.apply("Shape", "words"), one)
    places = graph.apply("Cast", graph.apply("Range", zero, count, one), to=TensorProto.FLOAT)
    column = graph.apply("Reshape", places, graph.constant([-1, 1], np.int64))
    is_far = graph.apply("Greater", graph.apply("Abs", graph.apply("Sub", column, places)), graph.constant(_WINDOW))
    window = graph.apply("Where", is_far, graph.constant([[[[-1e4]]]]), graph.constant(0))
    found, size = {}, _WIDTH // _HEADS
    for kind, base in _ROTATION.items():
        angles = graph.constant(np.arange(MOST_TOKENS)[:, None])
        angles = graph.apply("Mul", angles, graph.constant(base ** -(np.arange(0, size, 2) / size)))
        rotation = [graph.constant([0], np.int64), graph.apply("Cos", angles), graph.apply("Sin", angles)]
        found[kind] = rotation, window if kind == "local" else ""
    return found


def _layer(graph: Graph, number: int, state: str, rotation: list[str], window: str) -> str:
    name = f"layers.{number}"
    normed = graph.normed(f"{name}.attn_norm", state) if number else state
    *turned, values = graph.apply_for(3, "Split", graph.times(f"{name}.attn.Wqkv", normed), axis=-1)
    turned = [graph.apply(".RotaryEmbedding", part, *rotation) for part in turned]
    attended = graph.apply(".MultiHeadAttention", *turned, values, "", "", window, num_heads=_HEADS)
    if number == _LAYERS - 1:  # only the first token is read at the end
        first = graph.constant([0], np.int64)
        state, attended = (graph.apply("Gather", part, first, axis=1) for part in (state, attended))
    state = graph.apply("Add", state, graph.times(f"{name}.attn.Wo", attended))
    widened = graph.times(f"{name}.mlp.Wi", graph.normed(f"{name}.mlp_norm", state))
    inner, gate = graph.apply_for(2, "Split", widened, axis=-1)
    gated = graph.apply("Mul", graph.apply(".QuickGelu", inner, alpha=1.0), gate)
    return graph.apply("Add", state, graph.times(f"{name}.mlp.Wo", gated))


def write_graph(file: Path, centre: Any, directions: Any) -> None:
    graph = Graph(multilingual.for_the_graph(Weights(pinned_files(MULTILINGUAL)[1])))
    positions, state = _positions(graph), graph.normed("embeddings.norm", "words")
    for number in range(_LAYERS):
        state = _layer(graph, number, state, *positions["local" if number % _GLOBAL_EVERY else "global"])
    vector = graph.apply("LpNormalization", graph.apply("Flatten", graph.normed("final_norm", state)))
    vector, axes = graph.apply("Sub", vector, graph.constant(centre)), graph.constant(directions)
    of_language = graph.apply("MatMul", graph.apply("MatMul", vector, graph.apply("Transpose", axes)), axes)
    vector = graph.apply("LpNormalization", graph.apply("Sub", vector, of_language))
    given = helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", _WIDTH])
    made = helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, _WIDTH])
    whole = helper.make_graph(graph.nodes, MULTILINGUAL, [given], [made], graph.initializers)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    file.write_bytes(helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString())


def _users(file: str) -> Any:
    return json.loads(Path(__file__).with_name(file).read_bytes())["users"]


def _texts_by_language() -> dict[str, list[str]]:
    texts: dict[str, list[str]] = defaultdict(list)
    for user in (*_users("lives.json")[:6], *_users("lives_abroad.json")):
        texts[user.get("language", "en")] += [one["text"] for chat in user["conversations"] for one in chat["messages"]]
        texts[user.get("language", "en")] += [one["prompt"] for one in user["prompts"] if one["kind"] != "crosslang"]
    return texts


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_graph(plain := Path(folder) / "plain.onnx", np.zeros(_WIDTH), np.zeros((1, _WIDTH)))
        encode = multilingual.embedder(plain)
    means = np.array([encode(own[:_TEXTS_A_LANGUAGE], False).mean(axis=0) for own in _texts_by_language().values()])
    centre = means.mean(axis=0)
    write_graph(multilingual.GRAPH, centre, np.linalg.svd(means - centre, full_matrices=False)[2][:_DIRECTIONS])


if __name__ == "__main__":
    main()
