"""The settings that a small search tries."""

from collections.abc import Mapping
from itertools import product
from random import Random

from engine.errors import ModelError
from engine.models.registry import entry_for


def trials(name: str, fixed: Mapping[str, object], *, most: int, seed: int) -> list[dict[str, object]]:
    """The model's grid but for the `fixed` settings: all of it, or a seeded sample of `most` points."""
    grid = {setting: values for setting, values in entry_for(name).grid.items() if setting not in fixed}
    if not grid:
        raise ModelError("{name} has no settings left to search.", name=name)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [points[at] for at in sorted(Random(seed).sample(range(len(points)), min(most, len(points))))]
