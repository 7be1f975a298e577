"""The eight plain traits, 0 to 1, in which role profiles are written."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from engine.phrases import N_

TRAIT_NAMES: Mapping[str, str] = {
    "attack": N_("Attacks"),
    "rudeness": N_("Insults and threats"),
    "mockery": N_("Mockery"),
    "persistence": N_("Repeated hostility"),
    "encouragement": N_("Support for others"),
    "sympathy": N_("Sympathy"),
    "reasoning": N_("Reasoning"),
    "reach": N_("Reach"),
}

# From here up a person plainly shows a trait.
CLEAR = 0.4

# Among hundreds of comments the model is bound to misread one.
_MIN_ATTACK_SHARE = 0.1


def message_traits(rows: pd.DataFrame) -> pd.DataFrame:
    attacks = rows.attack > 0
    rude = 0.6 * (rows.insult + rows.extended_insult + rows.menace + rows.cued) + 0.3 * rows.swearing
    audience = rows.likes.fillna(0).clip(lower=0) + 5 * rows.reposts.fillna(0).clip(lower=0)
    peaceful = pd.DataFrame(
        {
            "encouragement": 0.7 * (rows.encouragement + (rows.defends & (rows.sympathy == 0)))
            + 0.15 * rows.good,
            "sympathy": 0.75 * rows.sympathy + 0.2 * rows.sad,
            "reasoning": 0.3 * rows.analysis + (rows.length / 500).clip(upper=0.3),
        }
    )
    return pd.DataFrame(
        {
            "attack": rows.attack,
            "rudeness": rude * attacks,
            "mockery": (0.65 * rows.mockery + 0.5 * (rows.laughter + rows.agreement)) * attacks,
            **peaceful.mul(~attacks, axis=0),
            "reach": np.maximum(0.7 * rows.spreading, np.log10(1 + audience) / 4) * ~attacks,
        }
    ).clip(upper=1)


def person_traits(
    rows: pd.DataFrame, shown: pd.DataFrame, profiles: pd.DataFrame, targets: Collection[str]
) -> pd.DataFrame:
    """`shown` is `message_traits(rows)`. A person's strongest message counts for more than their average."""
    by_person = shown.groupby(rows.person, sort=False)
    traits = 0.7 * by_person.max() + 0.3 * by_person.mean()
    profiles = profiles.reindex(traits.index)

    attacks = rows[rows.attack > 0]
    pointed = attacks.cued | attacks["at"].isin(targets)
    often = attacks.person.value_counts().reindex(traits.index, fill_value=0) / by_person.size()
    hostile = (often >= _MIN_ATTACK_SHARE) | traits.index.isin(attacks.person[pointed])
    threads = attacks.groupby("person").thread.nunique().reindex(traits.index, fill_value=0)
    traits["persistence"] = ((threads > 1) | (profiles.negative_history >= 0.5)).astype(float)
    traits["reach"] = np.fmax(traits.reach, (np.log10(1 + profiles.followers.clip(lower=0)) - 3) / 2.5).clip(
        0, 1
    )

    traits.loc[~hostile, ["attack", "rudeness", "mockery", "persistence"]] = 0.0
    traits.loc[hostile, ["encouragement", "sympathy", "reasoning", "reach"]] = 0.0
    return traits[list(TRAIT_NAMES)]
