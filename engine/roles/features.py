"""Computes each participant's features and traits, and matches them to the role profiles.

What a file doesn't say stays NaN, since Gower's distance skips it. Counts are on a log scale, or one
celebrity's followers would flatten everybody else's.
"""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from engine.assets import ASSETS
from engine.phrases import N_
from engine.roles.chat_roles import MIN_ATTACK_SHARE, chat_roles, hostile_members
from engine.roles.definitions import SIDE_OF
from engine.roles.lexicon import EMOTIONS, PRONOUNS
from engine.roles.messages import People
from engine.roles.signals import ReadThread

TRAIT_NAMES: Mapping[str, str] = {
    "attack": N_("Attacks"),
    "rudeness": N_("Insults and threats"),
    "mockery": N_("Mockery"),
    "persistence": N_("Repeated hostility"),
    "encouragement": N_("Support for others"),
    "sympathy": N_("Sympathy"),
    "reasoning": N_("Reasoning"),
    "expectation": N_("Hopes and demands"),
    "reach": N_("Reach"),
}

_HOSTILE_TRAITS = ["attack", "rudeness", "mockery", "persistence"]


def message_traits(rows: pd.DataFrame) -> pd.DataFrame:
    """Return how strongly each message shows each trait: by its stance in a chat, and its behaviours in a crowd."""
    attacks = rows.attack > 0
    audience = rows.likes.fillna(0).clip(lower=0) + 5 * rows.reposts.fillna(0).clip(lower=0)
    in_crowd = pd.DataFrame(
        {
            "attack": rows.attack,
            "rudeness": np.maximum(rows.insult, rows.cued) * attacks,
            "mockery": rows.sneer * attacks,
            "encouragement": rows.encourage * ~attacks,
            "sympathy": rows.sympathise * ~attacks,
            "reasoning": rows.analyse * ~attacks,
            "expectation": rows.expect * ~attacks,
            "reach": np.maximum(rows.spread, _loudness(audience, 1, 4)) * ~attacks,
        }
    )
    rude = 0.6 * (rows.listed_insult + rows.extended_insult + rows.menace + rows.cued) + 0.3 * rows.swearing
    in_chat = pd.DataFrame(
        {
            "attack": rows.attack,
            "rudeness": rude.clip(upper=1) * attacks,
            "mockery": rows.stance == "join",
            "encouragement": rows.stance.isin(["defend", "protest"]) | (rows.defends & attacks),
            "sympathy": rows.stance == "comfort",
        },
        dtype=float,
    )
    return in_crowd.mask(rows.in_chat, in_chat.reindex(columns=in_crowd.columns, fill_value=0.0), axis=0)


def _loudness(count: pd.Series, least: float, most: float) -> pd.Series:
    """Scale a count to between 0 and 1, which it reaches at these powers of ten."""
    return ((np.log10(1 + count.clip(lower=0)) - least) / (most - least)).clip(0, 1)


def person_traits(
    rows: pd.DataFrame, shown: pd.DataFrame, profiles: pd.DataFrame, targets: Collection[str]
) -> pd.DataFrame:
    """Return each person's traits, in which their strongest message counts for more than their average.

    `shown` is `message_traits(rows)`.
    """
    by_person = shown.groupby(rows.person, sort=False)
    traits = 0.7 * by_person.max() + 0.3 * by_person.mean()
    profiles = profiles.reindex(traits.index)

    attacks = rows[rows.attack > 0]
    pointed = attacks.cued | attacks["at"].isin(targets)
    often = attacks.person.value_counts().reindex(traits.index, fill_value=0) / by_person.size()
    hostile = (often >= MIN_ATTACK_SHARE) | traits.index.isin(attacks.person[pointed])
    hostile.update(hostile_members(rows))
    threads = attacks.groupby("person").thread.nunique().reindex(traits.index, fill_value=0)
    traits["persistence"] = ((threads > 1) | (profiles.negative_history >= 0.5)).astype(float)
    traits["reach"] = np.fmax(traits.reach, _loudness(profiles.followers, 3, 5.5))

    traits.loc[~hostile, _HOSTILE_TRAITS] = 0.0
    traits.loc[hostile, traits.columns.difference(_HOSTILE_TRAITS)] = 0.0
    return traits[list(TRAIT_NAMES)]


CATEGORICAL = ("polarity", "emotion", "gender", "verified", "manner")
# A person's strongest trait is their manner from here up.
_FAINT = 0.2

_PROFILE_COUNTS = ("posts", "followers", "following", "total_likes", "total_reposts", "total_comments")
_PROFILE_FIELDS = ("name", "gender", "verified", "level", *_PROFILE_COUNTS)
_WORD_COUNTS = {
    "core_insults": ["listed_insult"],
    "extended_insults": ["extended_insult"],
    "pronouns": list(PRONOUNS),
    "race_words": ["race"],
    "gender_words": ["gender"],
    "appearance_words": ["appearance"],
}


def profile_table(threads: Sequence[ReadThread], people: People) -> pd.DataFrame:
    """Return what the sources say of each person; of merged aliases, the first that says it."""
    records = [
        (
            persons[author],
            read.negative_history.get(author),
            *(getattr(profile, name) for name in _PROFILE_FIELDS),
        )
        for read in threads
        for persons in [people[read.key]]
        for author, profile in read.thread.profiles.items()
        if author in persons
    ]
    table = pd.DataFrame(records, columns=["person", "negative_history", *_PROFILE_FIELDS], dtype=object)
    numbers = dict.fromkeys(("negative_history", "level", *_PROFILE_COUNTS), float)
    return table.astype(numbers).groupby("person", sort=False).first()


def participant_features(rows: pd.DataFrame, profiles: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each person of `traits`, which `profiles` is aligned with."""
    columns = [*EMOTIONS, *(column for group in _WORD_COUNTS.values() for column in group)]
    by_person = rows.groupby("person", sort=False)
    words = by_person[columns].mean()
    warm = words.happy + words.good
    cold = words[["anger", "sad", "fear", "disgust", "listed_insult", "extended_insult"]].sum(axis=1)
    sentiment = (warm - cold) / (warm + cold + 1)
    emotions = words[list(EMOTIONS)]
    manners = traits.drop(columns=["attack", "persistence"])
    return pd.DataFrame(
        {
            **{name: np.log1p(words[group].sum(axis=1)) for name, group in _WORD_COUNTS.items()},
            "sentiment_score": sentiment,
            "polarity": np.sign(sentiment).map({-1: "negative", 0: "neutral", 1: "positive"}),
            "emotion": emotions.idxmax(axis=1).where(emotions.max(axis=1) > 0),
            "gender": profiles.gender,
            "verified": profiles.verified.map({True: "yes", False: "no"}),
            "level": profiles.level,
            **{name: np.log1p(profiles[name].clip(lower=0)) for name in _PROFILE_COUNTS},
            "negative_history": profiles.negative_history,
            "likes": np.log1p(by_person.likes.sum(min_count=1).clip(lower=0)),
            "answers_received": np.log1p(rows["at"].value_counts().reindex(traits.index, fill_value=0)),
            "abuse": by_person.abuse.mean(),
            "addresses_others": by_person["at"].count() / by_person.size(),
            **traits,
            "manner": manners.idxmax(axis=1).where(manners.max(axis=1) >= _FAINT, "plain"),
        },
        index=traits.index,
    )


@cache
def role_profiles() -> Mapping[str, Mapping[str, float]]:
    """Load the typical traits of each role."""
    return tomllib.loads((ASSETS / "roles" / "profiles.toml").read_text(encoding="utf-8"))


def distances(traits: pd.DataFrame) -> pd.DataFrame:
    """Return how far each row lies from each role, and infinitely far from those it can't have.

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
    """Return the role whose profile is nearest to each row of traits."""
    return distances(traits).idxmin(axis=1)


def own_roles(rows: pd.DataFrame, traits: pd.DataFrame) -> pd.Series:
    """Return each person's role without clustering: by stances in a chat, and else by the nearest profile."""
    return chat_roles(rows, traits).reindex(traits.index).fillna(nearest_roles(traits))
