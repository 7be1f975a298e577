"""The whole feature-density grid on ja-court, and on its court posts alone. Steps are kept under `runs/`."""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.results import publish
from engine.cli.lab_options import reporting
from engine.lab.density.grid import Cache
from engine.lab.density.results import findings_of
from engine.lab.density.sample import court_dataset
from engine.lab.density.study import Options, plan
from engine.lab.evaluation.metrics import f1_macro


def grid_of(dataset):
    """Run the default density study on a dataset, reusing cached results, and return its grid."""
    with reporting() as report:
        return plan(dataset, Options()).grid(Cache(Path("runs/feature_density")), report)


def figures(findings):
    """Without the patterns, which quote the data."""
    kept = {name: value for name, value in asdict(findings).items() if name not in ("patterns", "cells")}
    cells = {one.classifier: {} for one in findings.correlations}
    for cell in findings.cells:
        cells[cell.classifier][cell.preprocessing] = str(cell.f1)
    return kept | {"advice": findings.advice, "f1": cells}


def main():
    """Run the feature density study on the whole dataset and on its court part, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    torch.set_num_threads(1)
    threadpool_limits(1)
    whole, court = (grid_of(court_dataset(data, court_only=only)) for only in (False, True))
    started = time.process_time()
    findings = findings_of(whole)
    summing_up = time.process_time() - started
    from_court = np.isin(whole.sample.texts, court.sample.texts)
    by_classifier = {
        name: round(sum(trial.seconds[name] for trial in whole.trials)) for name in whole.trials[0].seconds
    }
    record = {
        "cpu_seconds": {
            "all_posts": round(whole.seconds + summing_up),
            "court_only": round(court.seconds),
            "by_classifier": by_classifier,
        },
        "source_alone_f1": round(f1_macro(whole.sample.harmful, from_court), 4),
        "all_posts": figures(findings),
        "all_posts_scored_on_court": figures(findings_of(whole, from_court)),
        "court_only": figures(findings_of(court)),
    }
    publish("feature_density", record)


if __name__ == "__main__":
    main()
