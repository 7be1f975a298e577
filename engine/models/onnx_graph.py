"""Builds a small ONNX graph in memory, and opens it in ONNX Runtime.

The `onnx` package could write it, but importing that takes nearly as long as a whole `score` command. The field
numbers below are those of the standard's `onnx.proto`.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.models.base import Floats
from engine.onnx_runtime import load_runtime

_IR_VERSION = 10
_OPERATOR_SETS = {"": 21, "com.microsoft": 1}
_DATA_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_FLOAT_ATTRIBUTE, _INTEGER_ATTRIBUTE = 1, 2

_Input = str | NDArray[Any] | np.generic


class Graph:
    """Operations on one float32 input, whose name is `input`."""

    input = "input"

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def add(self, operator: str, *inputs: _Input, **attributes: float) -> str:
        """Apply an operator, such as `Add` or `com.microsoft.BiasGelu`, and return the name of its result.

        Each input is an earlier result's name, or a constant.
        """
        return self._node(operator, inputs, attributes, 1)[0]

    def split(self, values: str, parts: int) -> list[str]:
        """Cut the last axis into equal parts, and return their names."""
        return self._node("Split", [values], {"axis": -1, "num_outputs": parts}, parts)

    def compile(self, *outputs: str, threads: int = 1) -> Callable[[Floats], list[Floats]]:
        """Return the function from the input to these results. Several threads may call it at once."""
        floats = _message({1: _message({1: _DATA_TYPES["float32"]})})
        given, *results = (_message({1: name, 2: floats}) for name in (self.input, *outputs))
        graph = b"".join([*self._parts, _message({2: "graph", 11: given, 12: results})])
        sets = [_message({1: domain, 2: version}) for domain, version in _OPERATOR_SETS.items()]

        runtime = load_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The graph is fused as written, and a plan for each of the input's many shapes would only take memory.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        session = runtime.InferenceSession(
            _message({1: _IR_VERSION, 7: graph, 8: sets}), options, providers=["CPUExecutionProvider"]
        )
        return lambda values: session.run(None, {Graph.input: values})

    def _node(
        self, operator: str, inputs: Sequence[_Input], attributes: dict[str, float], count: int
    ) -> list[str]:
        names = [one if isinstance(one, str) else self._constant(np.asarray(one)) for one in inputs]
        domain, _, kind = operator.rpartition(".")
        settings = [_attribute(name, value) for name, value in attributes.items()]
        results = [f"{len(self._parts)}.{number}" for number in range(count)]
        self._parts.append(_message({1: _message({1: names, 2: results, 4: kind, 5: settings, 7: domain})}))
        return results

    def _constant(self, array: NDArray[Any]) -> str:
        name = str(len(self._parts))
        tensor = _message({1: array.shape, 2: _DATA_TYPES[array.dtype.name], 8: name, 9: array.tobytes()})
        self._parts.append(_message({5: tensor}))
        return name


_Value = int | float | str | bytes


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _message({1: name, 3: value, 20: _INTEGER_ATTRIBUTE})
    return _message({1: name, 2: value, 20: _FLOAT_ATTRIBUTE})


def _message(fields: dict[int, _Value | Sequence[_Value]]) -> bytes:
    """Encode a protocol buffer from its fields by number. A list or a tuple is a repeated field."""
    encoded = []
    for number, values in fields.items():
        for value in [values] if isinstance(values, _Value) else values:
            if isinstance(value, int):
                encoded += [_varint(number << 3), _varint(value)]
            elif isinstance(value, float):
                encoded += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                content = value.encode() if isinstance(value, str) else value
                encoded += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(encoded)


def _varint(number: int) -> bytes:
    number %= 1 << 64
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])
