"""Trains a model, searches its settings if asked, and writes its card."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from platform import python_version
from random import Random
from typing import TYPE_CHECKING, Any

from engine.casework.training_data import note_training
from engine.errors import InputError, ModelError
from engine.lab.data.dataset import Dataset, Item, Split, key_of, note_seen
from engine.lab.data.public import recipe_dataset
from engine.lab.evaluation.metrics import Estimate, f1_overall, headline, label_figures, thread_figures
from engine.lab.evaluation.predict import predict
from engine.models.base import Corpus
from engine.models.card import CARD_FILE, Card, write_card
from engine.models.registry import SPELLING, Entry, entry_for, settings_for
from engine.models.storage import SavedModel, load_model, save_weights
from engine.scoring.pipeline import assess_with

if TYPE_CHECKING:
    from engine.lab.training.loop import Watch


def card_page(card: Card) -> str:
    entry = entry_for(card.name)
    lines = [
        f"# {card.label}",
        "",
        *(_about_normaliser(entry) if SPELLING in entry.tasks else _about_scorer(card, entry)),
        *(
            f"- {name.replace('_', ' ').capitalize()}: {_written(value)}"
            for name, value in card.training.items()
        ),
        "",
        "## Data",
        "",
        "The weights carry these terms.",
        "",
        "| Set | Source | Labelled by | Terms |",
        "|---|---|---|---|",
        *(f"| {one.name} | {one.source} | {one.labelled_by} | {one.terms} |" for one in card.data),
    ]
    for part, figures in card.figures.items():
        lines += [
            "",
            f"## Figures: {part}",
            "",
            "| Figure | Value | 95% interval | Items |",
            "|---|---|---|---|",
        ]
        lines += [
            "| {0} | {value:.3f} | {low:.3f} to {high:.3f} | {count} |".format(name.replace("_", " "), **one)
            for name, one in figures.items()
        ]
    return "\n".join(lines) + "\n"


def _about_scorer(card: Card, entry: Entry) -> list[str]:
    others = "graded but marked as unvalidated" if entry.multilingual else "not assessed"
    return [
        f"{entry.summary}. It points a person to a thread; it never decides, and it gives no child a score.",
        "The training run wrote this card.",
        "",
        f"- Languages: {', '.join(card.languages)}. Threads in any other are {others}.",
        f"- Severity had labels only in: {', '.join(card.severity_languages)}. Elsewhere the grade is unmeasured."
        if card.severity_languages
        else "- It grades no threads.",
        f"- Per message: {', '.join(card.outputs) or 'nothing'}.",
    ]


def _about_normaliser(entry: Entry) -> list[str]:
    return [
        f"{entry.summary}. Its reading of Vietnamese chat can be wrong, and is never the evidence.",
        "The training run wrote this card.",
        "",
    ]


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_written(own)}" for name, own in value.items()) or "none"
    return "; ".join(map(_written, value)) if isinstance(value, list) else str(value)


def trials(name: str, fixed: Mapping[str, object], *, most: int, seed: int) -> list[dict[str, object]]:
    """The model's grid but for the `fixed` settings: all of it, or a seeded sample of `most` points."""
    grid = {setting: values for setting, values in entry_for(name).grid.items() if setting not in fixed}
    if not grid:
        raise ModelError("{name} has no settings left to search.", name=name)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [points[at] for at in sorted(Random(seed).sample(range(len(points)), min(most, len(points))))]


CHECKPOINTS = "checkpoints"
# A language counts as known to a model when it has this share of the threads, or of one set.
_LANGUAGE_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Run:
    """`changes` replace the preset's values, and `base` is the one that names pretrained weights.

    `search` is the most points of the model's grid to try. With `hold_out`, a fifth of the data is kept for testing.
    """

    name: str
    out: Path
    preset: str = "full"
    seed: int = 0
    base: str | None = None
    changes: Mapping[str, object] = field(default_factory=dict)
    search: int = 0
    hold_out: bool = False


def check(run: Run, data: Dataset) -> None:
    """Raises for whatever can be known to be wrong before any training."""
    tasks = entry_for(run.name).tasks
    if data.task not in tasks:
        raise ModelError(
            "{name} learns only from labelled {tasks}, and {data} has labelled {task}.",
            name=run.name,
            tasks=" or ".join(tasks),
            data=data.name,
            task=data.task,
        )
    for point in _points(run):
        settings_for(run.name, run.preset, _changes(run) | point)
    data.check_trainable(data.split(run.seed, test=run.hold_out))


def train_model(
    run: Run, data: Dataset, *, watch: "Watch | None" = None, scratch: Path | None = None
) -> Card:
    """Unfinished work stays in `scratch`, or else under `run.out`, and the same run goes on from there."""
    check(run, data)
    split = data.split(run.seed, test=run.hold_out)
    checkpoints = scratch / CHECKPOINTS if scratch else claim(run.out)
    points = _points(run)
    folders = [checkpoints / _fingerprint(run, point, data, split) for point in points]
    for number, (point, folder) in enumerate(zip(points, folders, strict=True)):
        if not (folder / "model" / CARD_FILE).exists():
            _fit(run, point, data, split, folder, watch and _trial_watch(watch, point, number, len(points)))

    scores = [_validate(folder / "model", data, split) for folder in folders] if run.search else [0.0]
    best = folders[scores.index(max(scores))] / "model"
    saved = load_model(best)
    part = "test {}" if split.test else "validation {}, which also chose the epoch"
    figures = _figures(saved, data, split.test or split.validation)
    card = replace(saved.card, figures={part.format(data.task): figures})
    if run.search:
        tried = [
            point | {"validation_f1_overall": score} for point, score in zip(points, scores, strict=True)
        ]
        card = replace(card, training={**card.training, "search": tried})
    write_cards(card, best)
    shutil.copytree(best, run.out, dirs_exist_ok=True)
    shutil.rmtree(checkpoints)
    spared = {item.group for item in split.test}
    note_training(
        str(run.out.absolute()), [one for one in data.threads if key_of(one.messages) not in spared]
    )
    return card


def train_on_recipe(run: Run, data: Path, *, without: Collection[str] = (), fold: int = 0) -> Card:
    """As the bundled models are made. SCCD's fold `fold` of five is never seen, and gives the card's figures."""
    entry_for(run.name)
    return train_model(run, recipe_dataset(run.name, data, without=without, fold=fold))


def write_cards(card: Card, folder: Path) -> None:
    """The one that programs read, and the one for people."""
    write_card(card, folder)
    (folder / "README.md").write_text(card_page(card), encoding="utf-8")


def versions() -> dict[str, str]:
    packages = ("upstander", "torch", "scikit-learn", "numpy")
    return {"python": python_version()} | {package: version(package) for package in packages}


def _changes(run: Run) -> dict[str, object]:
    return {"base": run.base, **run.changes}


def _points(run: Run) -> list[dict[str, object]]:
    return trials(run.name, run.changes, most=run.search, seed=run.seed) if run.search else [{}]


def _fit(
    run: Run,
    point: Mapping[str, object],
    data: Dataset,
    split: Split[Item],
    folder: Path,
    watch: "Watch | None",
) -> None:
    from engine.lab.training.loop import TrainingLoop

    if watch:
        watch(run.name, 0, {})
    entry, corpus = entry_for(run.name), data.corpus(split)
    settings = settings_for(run.name, run.preset, {**_changes(run), **point})
    loop = TrainingLoop(seed=run.seed, checkpoints=folder, watch=watch)
    model = entry.model_class().fit(corpus, loop, settings)

    graded_in = _common([item.language for item in split.train]) if data.task == "threads" else ()
    card = Card(
        name=run.name,
        version=save_weights(model, folder / "model"),
        languages=tuple(sorted({*graded_in, *(_message_languages(corpus) if model.outputs else ())})),
        severity_languages=graded_in,
        outputs=model.outputs,
        data=data.credits,
        training={
            "preset": run.preset,
            "settings": {name: getattr(settings, name) for name in entry.presets[run.preset]},
            "seed": run.seed,
            "device": loop.device.type,
            f"training_{data.task}": len(split.train),
            f"validation_{data.task}": len(split.validation),
            "further_messages": {part.name: len(part.train) for part in data.extras},
            "epochs": {name: len(scores) for name, scores in loop.history.items()},
            "versions": versions(),
        },
    )
    note_seen(corpus, folder / "model")
    write_card(card, folder / "model")


def _trial_watch(watch: "Watch", point: Mapping[str, object], number: int, count: int) -> "Watch":
    suffix = f" ({', '.join(map(str, point.values()))})" if point else ""
    return lambda name, share, curves: watch(name + suffix, (number + share) / count, curves)


def _validate(folder: Path, data: Dataset, split: Split[Item]) -> float:
    made = predict(load_model(folder), data, split.validation)
    return round(f1_overall(made.truth, made.predicted), 4)


def _figures(saved: SavedModel, data: Dataset, items: Sequence[Item]) -> dict[str, Any]:
    figures: dict[str, Estimate]
    if data.task == "threads":
        threads = [item.thread for item in items]
        figures = thread_figures(threads, list(assess_with(saved, threads, detail="attention")))
    else:
        made = predict(saved, data, items)
        by_label = {label: one for label, one in label_figures(made).items() if label in data.labels}
        figures = headline(made) | {f"auc_of_{label}": one.auc for label, one in by_label.items() if one.auc}
    return {name: asdict(figure) for name, figure in figures.items()}


def claim(out: Path) -> Path:
    """Only a new or empty folder, an earlier model or an unfinished run may be written to."""
    try:
        names = {path.name for path in out.iterdir()} if out.exists() else set()
        if names and not names & {CARD_FILE, CHECKPOINTS}:
            raise InputError("{folder} holds other files: give a new or empty folder.", folder=out)
        (out / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("{folder} can't be written to: {cause}.", folder=out, cause=error.strerror) from None
    return out / CHECKPOINTS


def _fingerprint(run: Run, point: Mapping[str, object], data: Dataset, split: Split[Item]) -> str:
    """A run resumes only from checkpoints of the same model, settings and data."""
    settings = settings_for(run.name, run.preset, {**_changes(run), **point})
    sets = [(part.name, part.repeats, part.train, part.validation) for part in data.extras]
    items = [(sorted(item.labels), item.thread.messages) for item in (*split.train, *split.validation)]
    return hashlib.sha256(ascii((run.name, settings, run.seed, items, sets)).encode()).hexdigest()[:12]


def _message_languages(corpus: Corpus) -> set[str]:
    return {name for part in corpus.message_sets for name in _common([one.language for one in part.train])}


def _common(languages: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(languages)
    return tuple(sorted(name for name, count in counts.items() if count >= _LANGUAGE_SHARE * len(languages)))
