"""Trains a normaliser on a researcher's file as a background job, and lists the trained ones."""

from dataclasses import asdict
from typing import Any

from engine.lab.jobs import fresh_name
from engine.lab.normalization.data import own_pairs, read_rated
from engine.lab.normalization.metrics import normaliser_figures
from engine.lab.training.train import Run, check, train_model
from engine.models.registry import DEFAULT_NORMALISER, SPELLING
from engine.models.vietnamese.normalize import open_normaliser
from engine.workspace import jobs, models
from engine.workspace.job_process import Work

KIND = "normaliser"

_FILE = "pairs"


def trained_normalisers() -> dict[str, str]:
    """Return each trained normaliser's folder by its name, the bundled one first."""
    learners = models.models_learning(SPELLING)
    return {
        name: str(models.locate(name))
        for name, card in models.trained_models().items()
        if card.name in learners
    }


def start_training(data: bytes, file: str, name: str, preset: str) -> str:
    """Check the file and the preset, start training the model `name` on it, and return the job's id."""
    model = fresh_name(name)
    check(Run(name=name, out=models.own_folder(model), preset=preset), own_pairs([read_rated(data, file)]))
    arguments = {"model": model, "name": name, "preset": preset, "file": file}
    return jobs.start(KIND, f"{model} on {file}", arguments, files={_FILE: data})


def run_training(work: Work, *, model: str, name: str, preset: str, file: str) -> dict[str, Any]:
    """Train the normaliser, and return its figures on the test lines beside those of the bundled one."""
    work.progress(0, 1, "Aligning and counting the words")
    data = own_pairs([read_rated(work.files[_FILE], file)])
    run = Run(name=name, out=models.own_folder(model), preset=preset)
    card = train_model(run, data, watch=work.watch, scratch=work.folder)
    ((part, test),) = data.tests.items()
    bundled = normaliser_figures(open_normaliser(), test)
    return {model: card.figures[part], DEFAULT_NORMALISER: {key: asdict(one) for key, one in bundled.items()}}
