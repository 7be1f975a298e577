"""Trains a normaliser and writes its card, at once or as a background job."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from engine.lab.normalization.data import PairData, own_pairs, read_rated
from engine.lab.normalization.metrics import normaliser_figures
from engine.lab.training.train import CHECKPOINTS, Run, claim, versions, write_cards
from engine.models.base import Model
from engine.models.card import Card, write_card
from engine.models.registry import DEFAULT_NORMALISER, SPELLING, entry_for, settings_for
from engine.models.storage import save_weights
from engine.models.vietnamese.normalize import open_normaliser
from engine.workspace import jobs, models

if TYPE_CHECKING:
    from engine.lab.training.loop import Watch
    from engine.workspace.job_process import Work


KIND = "normaliser"

_FILE = "pairs"


def trained_normalisers() -> dict[str, str]:
    """Each one's folder by its name, the bundled one first."""
    learners = models.models_learning(SPELLING)
    return {
        name: str(models.locate(name))
        for name, card in models.trained_models().items()
        if card.name in learners
    }


def start(data: bytes, file: str, name: str, preset: str) -> str:
    from engine.lab.jobs import fresh_name

    settings_for(name, preset)
    own_pairs([read_rated(data, file)])
    model = fresh_name(name)
    arguments = {"model": model, "name": name, "preset": preset, "file": file}
    return jobs.start(KIND, f"{model} on {file}", arguments, files={_FILE: data})


def run_training(work: "Work", *, model: str, name: str, preset: str, file: str) -> dict[str, Any]:
    """Its figures on the test lines, beside those of the bundled normaliser."""

    work.progress(0, 1, "Aligning and counting the words")
    data = own_pairs([read_rated(work.files[_FILE], file)])
    run = Run(name=name, out=models.own_folder(model), preset=preset)
    card = fit_normaliser(run, data, watch=work.watch, scratch=work.folder)
    ((part, test),) = data.tests.items()
    bundled = normaliser_figures(open_normaliser(), test)
    return {model: card.figures[part], DEFAULT_NORMALISER: {key: asdict(one) for key, one in bundled.items()}}


def fit_normaliser(
    run: Run, data: PairData, *, watch: "Watch | None" = None, scratch: Path | None = None
) -> Card:
    """Unfinished work stays in `scratch`, or else under `run.out`, and the same run goes on from there."""
    from engine.lab.training.loop import TrainingLoop

    entry, settings = entry_for(run.name), settings_for(run.name, run.preset, run.changes)
    checkpoints = scratch / CHECKPOINTS if scratch else claim(run.out)
    own = (
        checkpoints
        / hashlib.sha256(ascii((run.name, settings, run.seed, data.sources)).encode()).hexdigest()[:12]
    )
    loop = TrainingLoop(seed=run.seed, checkpoints=own, watch=watch)
    model = cast(Callable[..., Model], entry.model_class().fit)(data.sources, loop, settings)
    folder = own / "model"
    card = Card(
        name=run.name,
        version=save_weights(model, folder),
        languages=("vi",),
        severity_languages=(),
        outputs=(),
        data=data.credits,
        training={
            "preset": run.preset,
            "settings": {name: getattr(settings, name) for name in entry.presets[run.preset]},
            "seed": run.seed,
            "training_pairs": sum(len(source.train) for source in data.sources),
            "validation_pairs": sum(len(source.validation) for source in data.sources),
            "plain_lines": sum(len(source.plain) for source in data.sources),
            "epochs": {name: len(scores) for name, scores in loop.history.items()},
            "versions": versions(),
        },
    )
    write_card(card, folder)
    saved = open_normaliser(str(folder))
    figures = {
        part: {name: asdict(figure) for name, figure in normaliser_figures(saved, pairs).items()}
        for part, pairs in data.tests.items()
    }
    card = replace(card, figures=figures)
    write_cards(card, folder)
    shutil.copytree(folder, run.out, dirs_exist_ok=True)
    shutil.rmtree(checkpoints)
    return card
