"""Trains a normaliser, and writes its card."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from engine.models.card import Card, write_card
from engine.models.contract import Model
from engine.models.registry import entry_for, settings_for
from engine.models.storage import save_weights
from engine.services.modelling import CHECKPOINTS, Run, claim, versions, write_cards
from engine.services.normalising import open_normaliser
from engine.training.normaliser_metrics import normaliser_figures
from engine.training.normaliser_sets import PairData

if TYPE_CHECKING:
    from engine.training.loop import Watch


def train(run: Run, data: PairData, *, watch: "Watch | None" = None, scratch: Path | None = None) -> Card:
    """Unfinished work stays in `scratch`, or else under `run.out`, and the same run goes on from there."""
    from engine.training.loop import TrainingLoop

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
