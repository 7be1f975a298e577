"""The bundled model before and after it is adapted to one community's standard: Reddit threads labelled for misogyny.

The threads stand in for an organisation's cases, and go through `upstander adapt` as they are.
"""

import argparse
import os
import time
from dataclasses import asdict
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.results import publish
from engine.cli.lab_options import reporting
from engine.lab.data.corpora import reddit_misogyny
from engine.lab.training.adapt import adapt_model

THREADS = 200


def main() -> None:
    """Measure adapting the default model to a sample of Reddit threads, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    threads = Random(0).sample(reddit_misogyny(parser.parse_args().data), THREADS)
    with TemporaryDirectory() as scratch, reporting() as report:
        os.environ["UPSTANDER_WORKSPACE"] = scratch
        start = time.process_time()
        result = adapt_model(threads, "reddit-misogyny", Path(scratch) / "adapted", progress=report)
    figures: dict[str, object] = {"threads": THREADS, "cpu_seconds": round(time.process_time() - start)}
    for title, check in result.checks.items():
        before, after = check.models
        assert after.against_first
        figures[title] = {
            "model": before.version,
            "before": asdict(before.figures["f1_overall"]),
            "after": asdict(after.figures["f1_overall"]),
            "paired": asdict(after.against_first),
            "by_language": {
                old.name: [old.f1_overall.value, new.f1_overall.value]
                for old, new in zip(before.slices, after.slices, strict=True)
                if old.by == "language"
            },
        }
    publish("adapting", figures)


if __name__ == "__main__":
    main()
