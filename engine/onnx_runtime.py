"""Starts ONNX Runtime, which runs the 8-bit encoder and reads screenshots."""

import os
from functools import cache
from types import ModuleType


@cache
def load_runtime() -> ModuleType:
    """Import `onnxruntime`, which reports on its use unless it is told beforehand not to."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def thread_count() -> int:
    """Return how many threads a network may use: `OMP_NUM_THREADS`, as for torch, or else one for each core."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
