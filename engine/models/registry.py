"""Every model by name, and where its weights are. A new model is one file and one line here."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from engine.assets import ASSETS
from engine.errors import ModelError
from engine.phrases import N_

if TYPE_CHECKING:
    from engine.models.contract import ThreadGrader

DEFAULT_MODEL = "hsan-encoder"
PRESETS = ("full", "quick")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`multilingual` models also grade languages that they never saw, marked as unvalidated."""

    path: str
    summary: str
    attention: bool = False
    gradients: bool = False
    multilingual: bool = False

    def model_class(self) -> type["ThreadGrader"]:
        module, _, name = self.path.partition(":")
        return getattr(import_module(f"engine.models.{module}"), name)


MODELS = {
    "hsan-encoder": Entry(
        path="hsan_encoder:HsanEncoder",
        summary="Squashing attention over a small multilingual encoder",
        attention=True,
        gradients=True,
        multilingual=True,
    ),
    "hsan": Entry(
        path="hsan:Hsan",
        summary="Squashing attention over word and sentence GRUs",
        attention=True,
        gradients=True,
    ),
    "svm": Entry(path="svm:Svm", summary="TF-IDF of the whole thread and a linear SVM: the baseline"),
}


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
