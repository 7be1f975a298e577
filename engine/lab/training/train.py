"""Trains any model, searches its settings if asked, saves it and writes its card."""

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from platform import python_version
from random import Random
from typing import TYPE_CHECKING

from engine.errors import InputError, ModelError
from engine.lab.data.dataset import Dataset
from engine.lab.evaluation.metrics import Estimate
from engine.lab.normalization.data import PairData
from engine.lab.training.sets import LabelledSet, TrainingSet, training_set
from engine.models.card import CARD_FILE, Card, read_card, write_card
from engine.models.registry import entry_for, settings_for
from engine.models.settings import Settings
from engine.models.storage import load_model, save_weights

if TYPE_CHECKING:
    from engine.lab.training.loop import Watch

CHECKPOINTS = "checkpoints"
# Each trial has a folder, named by its fingerprint, for its networks' states and its finished model.
_CHECKPOINT_FILE = re.compile(CHECKPOINTS + r"/[0-9a-f]{12}/(model/.+|[^/]+\.(safetensors|partial)|\.tmp\w+)")
_SIGNATURE = "The training run wrote this card."

# The values that one trial of a search gives to the settings in the grid.
GridPoint = Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Run:
    """A request to train the model `name` and save it in `out`.

    `changes` replace the preset's values, and `base` is the one that names pretrained weights. `search` is the most
    points of the model's grid to try. With `hold_out`, a fifth of the labelled items is kept for testing.
    """

    name: str
    out: Path
    preset: str = "full"
    seed: int = 0
    base: str | None = None
    changes: Mapping[str, object] = field(default_factory=dict)
    search: int = 0
    hold_out: bool = False

    def points(self) -> list[GridPoint]:
        """Return the grid points to try. Without a search there is one, which changes nothing."""
        return trials(self.name, self.changes, most=self.search, seed=self.seed) if self.search else [{}]

    def settings(self, point: GridPoint) -> Settings:
        """Return the checked settings of the trial at this point."""
        return settings_for(self.name, self.preset, {"base": self.base, **self.changes, **point})


def trials(name: str, fixed: Mapping[str, object], *, most: int, seed: int) -> list[GridPoint]:
    """Return the model's grid without the `fixed` settings: all of it, or a seeded sample of `most` points."""
    grid = {setting: values for setting, values in entry_for(name).grid.items() if setting not in fixed}
    if not grid:
        raise ModelError("{name} has no settings left to search.", name=name)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [points[at] for at in sorted(Random(seed).sample(range(len(points)), min(most, len(points))))]


def check(run: Run, data: Dataset | PairData) -> TrainingSet:
    """Raise an error for whatever can be known to be wrong before training, and return the data as it is split."""
    tasks = entry_for(run.name).tasks
    if data.task not in tasks:
        raise ModelError(
            "{name} learns only from labelled {tasks}, and {data} has labelled {task}.",
            name=run.name,
            tasks=" or ".join(tasks),
            data=data.name,
            task=data.task,
        )
    for point in run.points():
        run.settings(point)
    split = training_set(data, run.seed, hold_out=run.hold_out)
    split.check()
    return split


def train_model(
    run: Run, data: Dataset | PairData, *, watch: "Watch | None" = None, scratch: Path | None = None
) -> Card:
    """Train a classifier or a normaliser, save it in `run.out`, and return its card.

    Unfinished work stays in `scratch`, or else under `run.out`, and the same run goes on from there.
    """
    split, points = check(run, data), run.points()
    checkpoints = scratch / CHECKPOINTS if scratch else _claim_folder(run.out)
    models = [checkpoints / _fingerprint(run, point, split) / "model" for point in points]
    for number, (point, folder) in enumerate(zip(points, models, strict=True)):
        if not (folder / CARD_FILE).exists():
            trial_watch = watch and _trial_watch(watch, point, number, len(points))
            _fit(run, run.settings(point), split, folder, trial_watch)

    best, search = _best_trial(points, models, split) if run.search else (models[0], {})
    saved = load_model(best)
    figures = {
        part: {name: asdict(figure) for name, figure in own.items()}
        for part, own in split.figures(saved).items()
    }
    card = replace(saved.card, data=data.credits, training={**saved.card.training, **search}, figures=figures)
    write_cards(card, best)
    split.record_use(best, run.out)
    shutil.copytree(best, run.out, dirs_exist_ok=True)
    shutil.rmtree(checkpoints)
    return card


def versions() -> dict[str, str]:
    """Return the versions of Python and of the packages that a result depends on."""
    packages = ("upstander", "torch", "scikit-learn", "numpy")
    return {"python": python_version()} | {package: version(package) for package in packages}


def _fit(run: Run, settings: Settings, split: TrainingSet, folder: Path, watch: "Watch | None") -> None:
    """Train one trial and save it in `folder`. Its card is written last, and marks it as finished."""
    from engine.lab.training.loop import TrainingLoop

    if watch:
        watch(run.name, 0, {})
    entry = entry_for(run.name)
    loop = TrainingLoop(seed=run.seed, checkpoints=folder.parent, watch=watch)
    model = entry.model_class().fit(split.corpus, loop, settings)
    languages, severity_languages = split.languages(model)
    card = Card(
        name=run.name,
        version=save_weights(model, folder),
        languages=languages,
        severity_languages=severity_languages,
        outputs=model.outputs,
        training={
            "preset": run.preset,
            "settings": {name: getattr(settings, name) for name in entry.presets[run.preset]},
            "seed": run.seed,
            "device": loop.device.type,
            **split.sizes(),
            "epochs": {name: len(scores) for name, scores in loop.history.items()},
            "versions": versions(),
        },
    )
    write_card(card, folder)


def _best_trial(
    points: Sequence[GridPoint], models: Sequence[Path], split: TrainingSet
) -> tuple[Path, dict[str, object]]:
    """Return the folder of the model that validates best, and the search as its card records it."""
    assert isinstance(split, LabelledSet), "Only classifiers have a grid."
    scores = [split.validation_f1(load_model(folder)) for folder in models]
    tried = [{**point, "validation_f1_overall": score} for point, score in zip(points, scores, strict=True)]
    return models[scores.index(max(scores))], {"search": tried}


def _trial_watch(watch: "Watch", point: GridPoint, number: int, count: int) -> "Watch":
    suffix = f" ({', '.join(map(str, point.values()))})" if point else ""
    return lambda name, share, curves: watch(name + suffix, (number + share) / count, curves)


def _claim_folder(out: Path) -> Path:
    """Make the checkpoints' folder in `out`, which must be new or empty, or hold a model or an unfinished run."""
    try:
        if out.exists() and not _is_ours(out):
            raise InputError("{folder} holds other files: give a new or empty folder.", folder=out)
        (out / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("{folder} can't be written to: {cause}.", folder=out, cause=error.strerror) from None
    return out / CHECKPOINTS


def _is_ours(out: Path) -> bool:
    """Return whether training wrote everything in a folder that training there would delete or overwrite."""
    saved = [path.relative_to(out).as_posix() for path in (out / CHECKPOINTS).rglob("*") if path.is_file()]
    if (out / CHECKPOINTS).is_symlink() or not all(map(_CHECKPOINT_FILE.fullmatch, saved)):
        return False
    if (page := out / "README.md").exists() and _SIGNATURE.encode() not in page.read_bytes():
        return False
    with suppress(ModelError):
        read_card(out)
        return True
    # A run that was stopped while it copied its model into place has left some of that model's files.
    copied = {path.name for path in out.glob(f"{CHECKPOINTS}/*/model/*")}
    return {path.name for path in out.iterdir()} <= {CHECKPOINTS, *copied}


def _fingerprint(run: Run, point: GridPoint, split: TrainingSet) -> str:
    """Hash the model, its settings and its data, so that a run resumes only from its own checkpoints."""
    described = (run.name, run.settings(point), run.seed, split.contents())
    return hashlib.sha256(ascii(described).encode()).hexdigest()[:12]


def write_cards(card: Card, folder: Path) -> None:
    """Write the card twice: as JSON for programs, and as a README for people."""
    write_card(card, folder)
    (folder / "README.md").write_text(_card_page(card), encoding="utf-8")


def _card_page(card: Card) -> str:
    entry = entry_for(card.name)
    lines = [
        f"# {card.label}",
        "",
        f"{entry.summary}. {entry.caution}",
        _SIGNATURE,
        "",
        *_scope(card),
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
            "| {0} | {1.value:.3f} | {1.interval} | {1.count} |".format(
                name.replace("_", " "), Estimate(**one)
            )
            for name, one in figures.items()
        ]
    return "\n".join(lines) + "\n"


def _scope(card: Card) -> list[str]:
    """Return the lines that say what the model scores and in which languages, if it scores anything."""
    if not (card.outputs or card.severity_languages):
        return []
    others = "graded but marked as unvalidated" if entry_for(card.name).multilingual else "not assessed"
    return [
        f"- Languages: {', '.join(card.languages)}. Threads in any other are {others}.",
        f"- Severity had labels only in: {', '.join(card.severity_languages)}. Elsewhere the grade is unmeasured."
        if card.severity_languages
        else "- It grades no threads.",
        f"- Per message: {', '.join(card.outputs) or 'nothing'}.",
    ]


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_written(own)}" for name, own in value.items()) or "none"
    return "; ".join(map(_written, value)) if isinstance(value, list) else str(value)
