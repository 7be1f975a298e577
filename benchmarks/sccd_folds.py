"""`hsan` and `svm` on SCCD in five folds by thread, and whether `hsan`'s sentence attention is faithful.

Each fold's model is trained as the bundled one is and kept under `runs/`, so a stopped run resumes.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from benchmarks.deletion import deletion_figures
from benchmarks.results import publish
from engine.lab.data.corpora import sccd
from engine.lab.data.dataset import thread_folds
from engine.lab.data.public import recipe_dataset
from engine.lab.evaluation.metrics import thread_figures
from engine.lab.training.train import Run, train_model
from engine.scoring.pipeline import assess


def main() -> None:
    """Train and test HSAN and the SVM on every fold of SCCD, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    folds = thread_folds(sccd(data))
    figures = {}
    for name in ("hsan", "svm"):
        tests, results = [], []
        for number, fold in enumerate(folds):
            folder = Path("runs/sccd-folds") / f"{name}-{number}"
            if not (folder / "README.md").exists():
                train_model(Run(name=name, out=folder), recipe_dataset(name, data, fold=number))
            tests.append((str(folder), fold.test))
            results += assess(fold.test, model=str(folder), detail="attention")
        measured = thread_figures([thread for fold in folds for thread in fold.test], results)
        if name == "hsan":
            measured |= deletion_figures(tests)
        figures[name] = {key: asdict(figure) for key, figure in measured.items()}
    publish("sccd_folds", figures)


if __name__ == "__main__":
    main()
