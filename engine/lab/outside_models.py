"""Opens a model by name for the lab, which beside Upstander's own takes any Hugging Face sequence classifier."""

from collections.abc import Collection
from pathlib import Path

from engine.errors import ModelError
from engine.lab.evaluation.label_mapping import abuse_columns
from engine.models.card import Card
from engine.models.hub import files
from engine.models.registry import MODELS, ModelEntry
from engine.models.settings import Settings
from engine.models.storage import SavedModel
from engine.scoring.pipeline import open_model
from engine.workspace import models

# Its languages are unknown, so it is given every text, and none counts as validated.
_ENTRY = ModelEntry(
    path="hub.classifier:HubScorer",
    summary="A Hugging Face sequence classifier",
    settings=Settings,
    presets={},
    tasks=(),
    hub=True,
    multilingual=True,
)


def own_folder_of(name: str) -> Path | None:
    """Return the folder of one of Upstander's models, or None for a Hugging Face classifier."""
    if name not in models.trained_models() and files.is_hub_model(name):
        return None
    try:
        return models.locate(name)
    except ModelError as error:
        if "/" in name or Path(name).exists() or name in MODELS:
            raise
        raise ModelError(
            "{error} A name on the Hugging Face hub has the form owner/name.", error=error
        ) from None


def obviously_abusive(name: str) -> list[str]:
    """Return the labels of a Hugging Face classifier whose names plainly mean abuse."""
    labels = files.labels_of(name)
    return [labels[at] for at in abuse_columns(labels, exclusive=files.is_exclusive(name))]


def open_any_model(name: str | None, abusive: Collection[str] | None = None) -> SavedModel:
    """Load one of Upstander's models, or a Hugging Face classifier whose `abusive` labels together give `abuse`."""
    if name is None:
        return open_model()
    if folder := own_folder_of(name):
        return open_model(str(folder))
    from engine.models.hub.classifier import HubScorer, load_network

    network = load_network(name)
    scorer = HubScorer(network, obviously_abusive(name) if abusive is None else abusive)
    card = Card(
        name=name, version=network.version, languages=(), severity_languages=(), outputs=scorer.outputs
    )
    return SavedModel(card, _ENTRY, scorer)
