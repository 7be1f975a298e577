"""Reads and writes a model's card: what it is, what it learned from and how it did. It needs no torch."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from engine.assets import ASSETS
from engine.errors import ModelError
from engine.phrases import N_

BUNDLED = ASSETS / "models"
CARD_FILE = "card.json"
CARD_FORMAT = 2


@dataclass(frozen=True, kw_only=True)
class DataCredit:
    """A set that a model learned from, with who labelled it and the terms that its weights carry."""

    name: str
    source: str
    labelled_by: str
    terms: str


@dataclass(frozen=True, kw_only=True)
class Card:
    """The description of a saved model.

    `languages` are those that it was trained and validated in, and `severity_languages` those that had grades.
    """

    name: str
    version: str
    languages: tuple[str, ...]
    severity_languages: tuple[str, ...]
    outputs: tuple[str, ...]
    data: tuple[DataCredit, ...] = ()
    training: Mapping[str, Any] = field(default_factory=dict)
    figures: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The model's name and the version of its weights, as `name@version`."""
        return f"{self.name}@{self.version}"

    @property
    def adapted_from(self) -> str | None:
        """The label of the model that this one was adapted from, if it was."""
        return self.training.get("adapted_from")


def titled(name: str, adapted_from: str | None) -> str:
    """Return a model's name as figures and exports show it, which never lets an adapted one pass for its base."""
    return f"{name} (adapted from {adapted_from.partition('@')[0]})" if adapted_from else name


def write_card(card: Card, folder: Path) -> None:
    """Write the card into the model's folder as JSON."""
    text = json.dumps({"format_version": CARD_FORMAT} | asdict(card), indent=1, ensure_ascii=False)
    (folder / CARD_FILE).write_text(text + "\n", encoding="utf-8")


def read_card(folder: Path) -> Card:
    """Return the card in a model's folder, or raise an error that says why it holds no usable model."""
    if folder.parent == BUNDLED and not folder.exists():
        raise ModelError(
            "{name} comes without weights: run `upstander train {name}`, and give the folder that it writes.",
            name=folder.name,
        )
    try:
        record = json.loads((folder / CARD_FILE).read_text(encoding="utf-8"))
        if record.pop("format_version") > CARD_FORMAT:
            raise ModelError(
                N_("{folder} holds a model from a newer Upstander: upgrade to use it."), folder=folder
            )
        record["data"] = [DataCredit(**credit) for credit in record["data"]]
        for key in ("languages", "severity_languages", "outputs", "data"):
            record[key] = tuple(record[key])
        return Card(**record)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            N_("{folder} holds no model: its {file} is missing or damaged."), folder=folder, file=CARD_FILE
        ) from error
