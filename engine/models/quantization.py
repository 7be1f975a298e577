"""Multiplies by a layer's weights in 8-bit integers, in ONNX Runtime."""

import numpy as np

from engine.models.base import Floats
from engine.models.onnx_graph import Graph

# Processors without VNNI overflow their 16-bit sums on full 8-bit weights. All get the same, to score alike.
_WEIGHT_LEVELS = np.float32(63)
_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)
_LAST_AXIS = np.array([-1], dtype=np.int64)


def quantised_product(graph: Graph, states: str, weight: Floats) -> str:
    """Multiply states [..., inputs] by a layer's weight [outputs, inputs].

    Each token has its own scale, so that no score depends on its neighbours. ONNX Runtime's own dynamic
    quantisation takes one scale from the whole batch.
    """
    scales = np.abs(weight).max(axis=1).clip(1e-12) / _WEIGHT_LEVELS
    integers = np.rint(weight / scales[:, None]).astype(np.int8).T
    lowest, highest = (graph.add(reduce, states, _LAST_AXIS) for reduce in ("ReduceMin", "ReduceMax"))
    peak = graph.add("Max", highest, graph.add("Neg", lowest), np.float32(1e-6))
    levels = graph.add("QuantizeLinear", graph.add("Div", states, peak), _STEP, _ZERO)
    return graph.add("com.microsoft.MatMulIntegerToFloat", levels, integers, peak, _STEP * scales, _ZERO)


def quantised_linear(graph: Graph, states: str, weight: Floats, bias: Floats) -> str:
    """Apply a linear layer, with its product in 8 bits."""
    return graph.add("Add", quantised_product(graph, states, weight), bias)
