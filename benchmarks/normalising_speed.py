"""Comments a second through the bundled normaliser on one thread, from a cold start, on all of ViHSD."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.results import peak_memory_mb, publish
from engine.lab.data import corpora


def main():
    """Time normalising all of ViHSD, a part of it and one line, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    split = corpora.vihsd(parser.parse_args().data)
    lines = [" ".join(one.text.split()) for one in (*split.test, *split.validation, *split.train)]
    figures = {
        "all": timed(lines),
        "development_file": timed(lines[: len(split.test)]),
        "one": timed(lines[:1]),
    }
    publish("normalising_speed", figures | {"peak_memory_mb": peak_memory_mb(children=True)})


def timed(lines):
    """The whole command, with Python's start and the loading of the model."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "comments.txt"
        file.write_text("\n".join(lines), encoding="utf-8")
        started, used = time.perf_counter(), processor_seconds()
        subprocess.run(
            [sys.executable, "-m", "engine.cli", "normalize", file],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
        wall, processor = time.perf_counter() - started, processor_seconds() - used
    return {
        "comments": len(lines),
        "wall_seconds": round(wall, 2),
        "processor_seconds": round(processor, 2),
        "comments_per_processor_second": round(len(lines) / processor),
    }


def processor_seconds():
    """Return the processor time that finished child processes have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
