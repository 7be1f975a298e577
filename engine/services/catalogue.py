"""Lists the models that can be trained, with the cards of those that come with weights."""

from dataclasses import dataclass

from engine.models.card import BUNDLED, Card, read_card
from engine.models.registry import DEFAULT_MODEL, MODELS, Entry


@dataclass(frozen=True)
class Listing:
    name: str
    entry: Entry
    card: Card | None

    @property
    def default(self) -> bool:
        return self.name == DEFAULT_MODEL


def list_models() -> list[Listing]:
    return [
        Listing(name, entry, read_card(BUNDLED / name) if (BUNDLED / name).exists() else None)
        for name, entry in MODELS.items()
    ]
