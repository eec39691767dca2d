"""BERT's forward pass with 8-bit weights, in ONNX Runtime: for a CPU.

Each window runs alone. Activations are scaled by their own range, which a batch would share.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.packed import can_pack
from marutsuke.engine.models.pretrained import Window

_LARGEST_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which the full range would overflow.
_EXTENSIONS = "com.microsoft"
_EXTENDED = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}

onnxruntime.disable_telemetry_events()


def can_quantise(model: PreTrainedModel) -> bool:
    return can_pack(model) and model.config.hidden_act == "gelu"


class QuantisedBert:
    def __init__(self, model: Any, layers: Sequence[int]) -> None:
        """`layers` are those whose states are wanted. Layer 0 is the embeddings."""
        tables = model.embeddings
        self._words = _array(tables.word_embeddings.weight)
        self._places = _array(
            tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
        )
        graph = _Graph()
        states = [graph.normalise(tables.LayerNorm, "words", "places")]
        for layer in model.encoder.layer:
            states.append(graph.layer(layer, states[-1]))
        self._wanted = [states[layer] for layer in layers]
        self._session = graph.session(["words", "places"], self._wanted)

    def states(self, windows: Sequence[Window]) -> list[Floats]:
        """For each window, (layers, tokens, width)."""
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            return list(threads.map(self._run, windows))

    def _run(self, window: Window) -> Floats:
        inputs = {"words": self._words[None, window], "places": self._places[None, : len(window)]}
        return np.concatenate(self._session.run(self._wanted, inputs))


class _Graph:
    """Each method adds operations, and returns the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def layer(self, layer: Any, states: str) -> str:
        heads, mixer = layer.attention.self, layer.attention.output
        attended = self._add(
            "MultiHeadAttention",
            *(self._linear(part, states) for part in (heads.query, heads.key, heads.value)),
            num_heads=heads.num_attention_heads,
        )
        states = self.normalise(mixer.LayerNorm, self._linear(mixer.dense, attended), states)
        wide = self._add("Gelu", self._linear(layer.intermediate.dense, states))
        update = self._linear(layer.output.dense, wide)
        return self.normalise(layer.output.LayerNorm, update, states)

    def normalise(self, norm: Any, first: str, second: str) -> str:
        """Spelt out, because the fused operation is not vectorised."""
        summed = self._add("Add", first, second)
        centred = self._add("Sub", summed, self._add("ReduceMean", summed, axes=[-1]))
        variance = self._add("ReduceMean", self._add("Mul", centred, centred), axes=[-1])
        spread = self._add("Sqrt", self._add("Add", variance, np.array(norm.eps, np.float32)))
        scaled = self._add("Mul", self._add("Div", centred, spread), _array(norm.weight))
        return self._add("Add", scaled, _array(norm.bias))

    def session(self, inputs: list[str], outputs: list[str]) -> Any:
        sources, results = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
            for names in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "bert", sources, results, self._constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(_EXTENSIONS, 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=8)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1  # Threads do better on windows of their own.
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def _linear(self, linear: Any, states: str) -> str:
        weight = _array(linear.weight).T
        step = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded = np.round(weight / step).astype(np.int8)
        return self._add("DynamicQuantizeMatMul", states, rounded, step, "", _array(linear.bias))

    def _add(self, operation: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"result{len(self._nodes)}"
        domain = _EXTENSIONS if operation in _EXTENDED else None
        self._nodes.append(
            helper.make_node(operation, names, [result], domain=domain, **attributes)
        )
        return result

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name


def _array(tensor: torch.Tensor) -> Floats:
    return tensor.detach().numpy()
