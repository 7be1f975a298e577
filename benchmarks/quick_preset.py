"""`upstander train --preset quick` on 200 short threads, from the start of the process to its end.

The threads are SCCD's, cut to their first messages. Hub models are left out, since they start with a download.
"""

import argparse
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.results import publish
from benchmarks.scoring_speed import write
from benchmarks.serving import empty_workspace
from engine.lab.data.corpora import sccd
from engine.models.registry import MODELS
from engine.workspace.models import models_learning

THREADS, MESSAGES = 200, 15


def main() -> None:
    """Time the quick preset's training on a sample of SCCD, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    sample = Random(0).sample(sccd(parser.parse_args().data), THREADS)
    threads = [replace(thread, messages=thread.messages[:MESSAGES]) for thread in sample]
    names = [name for name in models_learning("threads") if not MODELS[name].hub]
    with TemporaryDirectory() as scratch, empty_workspace():
        file = write(Path(scratch) / "threads.jsonl", threads)
        seconds = {name: training_seconds(name, file) for name in names}
    messages = [message for thread in threads for message in thread.messages]
    size = {
        "threads": THREADS,
        "messages": len(messages),
        "characters": sum(len(one.text) for one in messages),
    }
    publish("quick_preset", size | {"seconds": seconds})


def training_seconds(name: str, file: Path) -> float:
    """Return how long the `train` command takes with the quick preset."""
    start = time.perf_counter()
    command = ["train", name, str(file), "--out", str(file.with_name(name)), "--preset", "quick"]
    subprocess.run([sys.executable, "-m", "engine.cli", *command], check=True, stdout=subprocess.DEVNULL)
    return round(time.perf_counter() - start, 1)


if __name__ == "__main__":
    main()
