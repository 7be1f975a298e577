"""One model's row on one split of threads."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from engine.lab.evaluation.metrics import estimate, f1_macro, f1_weighted, thread_figures
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Corpus
from engine.models.card import BUNDLED, Card, read_card, write_card
from engine.models.registry import MODELS, settings_for
from engine.models.storage import CONFIG_FILE, WEIGHTS_FILE, load_model, save_weights
from engine.scoring.pipeline import assess_with
from engine.threads import SEVERITIES

SEED = 0


def trained_row(name, split, language):
    """Train the `full` preset, and return its row. The test threads are graded by the model as it was saved."""
    settings = MODELS[name].presets["full"]
    return _train(name, split, language) | {
        "budget": budget_of(settings),
        "settings": settings,
    }


def bundled_row(name, threads):
    """Return the row of a bundled model, measured on these threads without training."""
    return _measure(BUNDLED / name, threads) | {"budget": "the bundled weights", "training_seconds": None}


def budget_of(settings):
    """Describe the settings that decide how much work a model may do."""
    parts = [f"up to {settings['epochs']} epochs"] if "epochs" in settings else []
    parts += [f"the first {settings[unit]} {unit}" for unit in ("sentences", "tokens") if unit in settings]
    if "depth" in settings:
        parts.append(f"the top {settings['layers']} of {settings['depth']} layers trained")
    return ", ".join(parts) or "the full preset"


def _train(name, split, language):
    torch.set_num_threads(1)
    started, loop = time.process_time(), TrainingLoop(seed=SEED)
    corpus = Corpus(train=split.train, validation=split.validation)
    model = MODELS[name].model_class().fit(corpus, loop, settings_for(name, "full"))
    cost = {
        "training_seconds": round(time.process_time() - started),
        "validation": loop.history,
    }
    with _saved(name, model, language) as folder:
        return _measure(folder, split.test) | cost


def size_and_speed(name, model, threads, language):
    """Return a trained model's size on disk, and how fast it grades these threads."""
    with _saved(name, model, language) as folder:
        return _graded(folder, threads)[1]


@contextmanager
def _saved(name, model, language):
    with tempfile.TemporaryDirectory() as temporary:
        folder, languages = Path(temporary), (language,)
        version = save_weights(model, folder)
        write_card(
            Card(
                name=name,
                version=version,
                languages=languages,
                severity_languages=languages,
                outputs=model.outputs,
            ),
            folder,
        )
        yield folder


def _graded(folder, threads):
    """Speed is in one thread's processor time, from text to assessment, once the model has graded one thread."""
    torch.set_num_threads(1)
    saved = load_model(folder)
    list(assess_with(saved, threads[:1]))
    started = time.process_time()
    results = list(assess_with(saved, threads))
    seconds = time.process_time() - started
    size = sum((folder / file).stat().st_size for file in (WEIGHTS_FILE, CONFIG_FILE))
    return results, {"size_mb": round(size / 1e6, 2), "threads_per_second": round(len(threads) / seconds, 1)}


def _measure(folder, threads):
    results, cost = _graded(folder, threads)
    # A thread in which the model finds no text of its language counts as graded `none`.
    truth = np.array([thread.severity for thread in threads])
    predicted = np.array([result.severity or "none" for result in results])
    figures = thread_figures(threads, results) | {
        metric.__name__: estimate(metric, truth, predicted) for metric in (f1_macro, f1_weighted)
    }
    return {
        "model": read_card(folder).name,
        "figures": {name: asdict(figure) for name, figure in figures.items()},
        "never_predicted": [one for one in SEVERITIES if one in truth and one not in predicted],
    } | cost
