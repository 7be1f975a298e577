"""The workspace's own normalisers, and training one as a background job."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from engine.models.registry import DEFAULT_NORMALISER, SPELLING, settings_for
from engine.services import jobs, own_models
from engine.services.normalising import open_normaliser
from engine.training.normaliser_sets import own_pairs
from engine.training.pair_files import read_rated

if TYPE_CHECKING:
    from engine.services.job_process import Work

KIND = "normaliser"

_FILE = "pairs"


def trained_normalisers() -> dict[str, str]:
    """Each one's folder by its name, the bundled one first."""
    learners = own_models.models_learning(SPELLING)
    return {
        name: str(own_models.locate(name))
        for name, card in own_models.trained_models().items()
        if card.name in learners
    }


def start(data: bytes, file: str, name: str, preset: str) -> str:
    from engine.services.lab_jobs import fresh_name

    settings_for(name, preset)
    own_pairs([read_rated(data, file)])
    model = fresh_name(name)
    arguments = {"model": model, "name": name, "preset": preset, "file": file}
    return jobs.start(KIND, f"{model} on {file}", arguments, files={_FILE: data})


def train(work: "Work", *, model: str, name: str, preset: str, file: str) -> dict[str, Any]:
    """Its figures on the test lines, beside those of the bundled normaliser."""
    from engine.services import normaliser_training
    from engine.services.modelling import Run
    from engine.training.normaliser_metrics import normaliser_figures

    work.progress(0, 1, "Aligning and counting the words")
    data = own_pairs([read_rated(work.files[_FILE], file)])
    run = Run(name=name, out=own_models.own_folder(model), preset=preset)
    card = normaliser_training.train(run, data, watch=work.watch, scratch=work.folder)
    ((part, test),) = data.tests.items()
    bundled = normaliser_figures(open_normaliser(), test)
    return {model: card.figures[part], DEFAULT_NORMALISER: {key: asdict(one) for key, one in bundled.items()}}
