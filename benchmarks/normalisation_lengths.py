"""How the normalisers' errors vary with a line's length, as in the paper's Figure 1."""

import argparse
from dataclasses import asdict
from pathlib import Path

from benchmarks.normalisation import trained
from benchmarks.results import publish
from engine.lab.normalization.data import lexnorm_vihsd, vilexnorm
from engine.lab.normalization.metrics import figures_by_length
from engine.models.vietnamese.normalize import open_normaliser


def main():
    """Measure the bundled model, the paper's best and the dictionary in each band of lengths, and publish that."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    tests = {"paper": lexnorm_vihsd(data).test, "vilexnorm": vilexnorm(data).test}
    models = {"bundled": open_normaliser(None)} | {
        name: open_normaliser(str(trained(name, "paper", data))) for name in ("s2s-multi", "most-frequent")
    }
    figures = {
        part: {
            name: {
                band: {key: asdict(own[key]) for key in ("sentence_f1", "word_errors_removed")}
                for band, own in figures_by_length(model, pairs).items()
            }
            for name, model in models.items()
        }
        for part, pairs in tests.items()
    }
    publish("normalisation_lengths", figures)


if __name__ == "__main__":
    main()
