"""Every model by name, and where its weights are. A new model is one file and one line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.assets import ASSETS
from engine.errors import ModelError
from engine.models import presets
from engine.phrases import N_

if TYPE_CHECKING:
    from engine.models.contract import Trainable
    from engine.models.settings import Settings

DEFAULT_MODEL = "hsan-encoder"
PRESETS = ("full", "paper", "quick")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`tasks` are what it can learn: the severity of `threads`, or labels of `messages`.

    `multilingual` models also grade languages that they never saw, marked as unvalidated. `hub` models start from
    pretrained weights. `heads` says that it has maps of its layers and heads.
    """

    path: str
    summary: str
    presets: presets.Presets
    grid: presets.Grid = field(default_factory=dict)
    tasks: tuple[str, ...] = ("threads", "messages")
    attention: bool = False
    gradients: bool = False
    heads: bool = False
    hub: bool = False
    multilingual: bool = False

    def model_class(self) -> "Trainable":
        module, _, name = self.path.partition(":")
        return getattr(import_module(f"engine.models.{module}"), name)


MODELS = {
    "hsan-encoder": Entry(
        path="hsan_encoder:HsanEncoder",
        summary="Squashing attention over a small multilingual encoder",
        presets=presets.HSAN_ENCODER,
        tasks=("threads",),
        attention=True,
        gradients=True,
        heads=True,
        hub=True,
        multilingual=True,
    ),
    "hsan": Entry(
        path="hsan:Hsan",
        summary="Squashing attention over word and sentence GRUs",
        presets=presets.HSAN,
        grid=presets.NETWORK_GRID,
        tasks=("threads",),
        attention=True,
        gradients=True,
    ),
    "svm": Entry(
        path="svm:Svm",
        summary="TF-IDF of the words and an SVM",
        presets=presets.SVM,
        grid=presets.SVM_GRID,
    ),
}


def settings_for(name: str, preset: str, changes: Mapping[str, object] | None = None) -> "Settings":
    """A preset with some of its values changed. A change to None leaves the preset's value."""
    from engine.models.settings import checked

    own = entry_for(name).presets
    if preset not in own:
        raise ModelError(
            "{preset} is not a preset of {name}; its presets are {names}.",
            preset=preset,
            name=name,
            names=", ".join(own),
        )
    changed = {setting: value for setting, value in (changes or {}).items() if value is not None}
    for setting in changed.keys() - own[preset].keys():
        raise ModelError(
            "{setting} is not a setting of {name}; it has {names}.",
            setting=setting,
            name=name,
            names=", ".join(own[preset]) or "none",
        )
    return checked({**own[preset], **changed, "preset": preset})


def entry_for(name: str) -> Entry:
    if name not in MODELS:
        raise ModelError(
            N_("{name} is not a model; the models are {names}."), name=name, names=", ".join(MODELS)
        )
    return MODELS[name]


def folder_of(model: str | None) -> Path:
    """The weights of a bundled model by its name, or of a trained one by its folder."""
    model = model or DEFAULT_MODEL
    if model in MODELS:
        return ASSETS / "models" / model
    if not Path(model).is_dir():
        raise ModelError(
            N_("{name} is neither a model's folder nor one of {names}."), name=model, names=", ".join(MODELS)
        )
    return Path(model).resolve()
