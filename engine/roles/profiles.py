"""Matches people and clusters to the role profiles in `assets/roles/`."""

import tomllib
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from engine.assets import ASSETS
from engine.roles.definitions import SIDE_OF
from engine.roles.traits import TRAIT_NAMES


@cache
def role_profiles() -> Mapping[str, Mapping[str, float]]:
    return tomllib.loads((ASSETS / "roles" / "profiles.toml").read_text(encoding="utf-8"))


def distances(traits: pd.DataFrame) -> pd.DataFrame:
    """How far each row lies from each role, and infinitely far from those it can't have.

    Only someone who attacks can have a hostile role, so a friendly thread gets no perpetrators however
    it clusters; and only repeated hostility makes a perpetrator purposeful.
    """
    values = traits[list(TRAIT_NAMES)].to_numpy()
    hostile = traits.attack > 0
    table = {}
    for role, profile in role_profiles().items():
        possible = hostile == (SIDE_OF[role] == "negative")
        if "persistence" in profile:
            possible &= traits.persistence > 0
        centre = np.array([profile.get(trait, 0.0) for trait in TRAIT_NAMES])
        table[role] = np.where(possible, np.linalg.norm(values - centre, axis=1), np.inf)
    return pd.DataFrame(table, index=traits.index)


def nearest_roles(traits: pd.DataFrame) -> pd.Series:
    return distances(traits).idxmin(axis=1)
