"""Saves and loads models as a card, a JSON configuration and safetensors weights, never as a pickle."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from engine.errors import ModelError
from engine.models.base import Model, State
from engine.models.card import Card, read_card
from engine.models.hsan.behaviours import BehaviourHead, load_head
from engine.models.registry import ModelEntry, entry_for
from engine.phrases import N_

CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"

_PACK_ABOVE = 100_000
_SCALE = ":scale"


@dataclass(frozen=True)
class SavedModel:
    """A model that has been loaded from its folder, with its card and its entry in the registry.

    The default recipe also gives it a head for the `behaviours` of a crowd.
    """

    card: Card
    entry: ModelEntry
    model: Model
    behaviours: BehaviourHead | None = None


def save_weights(model: Model, folder: Path) -> str:
    """Write all but the card, and return the version: a hash of what was written."""
    state = model.state()
    config = json.dumps(state.config, ensure_ascii=False, separators=(",", ":")).encode()
    weights = save(
        {name: part for key, array in state.arrays.items() for name, part in _pack(key, array).items()}
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG_FILE).write_bytes(config)
    (folder / WEIGHTS_FILE).write_bytes(weights)
    return _version(config, weights)


def load_model(folder: Path) -> SavedModel:
    """Load the model in a folder, after checking its files against the version on its card."""
    card = read_card(folder)
    entry = entry_for(card.name)
    config, weights = (
        file.read_bytes() if (file := folder / name).is_file() else b""
        for name in (CONFIG_FILE, WEIGHTS_FILE)
    )
    if _version(config, weights) != card.version:
        raise ModelError(
            N_("The model in {folder} is damaged or incomplete: copy or train it again."), folder=folder
        )
    packed = load(weights)
    arrays = {
        name: array * packed[name + _SCALE] if name + _SCALE in packed else array
        for name, array in packed.items()
        if not name.endswith(_SCALE)
    }
    model = entry.model_class().from_state(State(json.loads(config), arrays))
    return SavedModel(card, entry, model, load_head(folder, card.version))


def _pack(name: str, array: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Return the arrays to store. A large matrix becomes 8-bit integers with a scale per row."""
    if array.dtype != np.float32 or array.ndim != 2 or array.size < _PACK_ABOVE:
        return {name: np.ascontiguousarray(array)}
    scale = np.abs(array).max(axis=1, keepdims=True).clip(1e-12) / np.float32(127)
    return {name: np.ascontiguousarray(np.round(array / scale), dtype=np.int8), name + _SCALE: scale}


def _version(config: bytes, weights: bytes) -> str:
    return hashlib.sha256(config + weights).hexdigest()[:10]
