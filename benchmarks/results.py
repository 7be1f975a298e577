"""Writes a benchmark's figures to `results/`, with the hardware and versions behind them."""

import json
import os
import platform
import resource
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

RESULTS = Path(__file__).parent / "results"


def publish(name: str, figures: Mapping[str, object], folder: Path = RESULTS) -> None:
    """Write a benchmark's figures to its results file, with the hardware and the packages' versions."""
    record = {
        "figures": figures,
        "hardware": {"processor": _processor(), "cores": os.cpu_count()},
        "versions": {"python": platform.python_version()}
        | {
            package: version(package)
            for package in ("upstander", "onnxruntime", "torch", "scikit-learn", "streamlit")
        },
    }
    text = json.dumps(record, indent=1, ensure_ascii=False)
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    print(text)


def peak_memory_mb(*, children: bool = False) -> int:
    """The peak resident memory of this process, or of the largest child that has ended."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (1e6 if sys.platform == "darwin" else 1e3))


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())
