"""The participant features that are clustered: the paper's 17 continuous and 4 categorical, and ours.

What a file doesn't say stays NaN, since Gower's distance skips it. Counts are on a log scale, or one
celebrity's followers would flatten everybody else's.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.roles.lexicon import EMOTIONS, PRONOUNS
from engine.roles.messages import People
from engine.roles.signals import ReadThread
from engine.roles.traits import CLEAR

CATEGORICAL = ("polarity", "emotion", "gender", "verified", "manner")

_PROFILE_COUNTS = ("posts", "followers", "following", "total_likes", "total_reposts", "total_comments")
_PROFILE_FIELDS = ("name", "gender", "verified", "level", *_PROFILE_COUNTS)
_WORD_COUNTS = {
    "core_insults": ["insult"],
    "extended_insults": ["extended_insult"],
    "pronouns": list(PRONOUNS),
    "race_words": ["race"],
    "gender_words": ["gender"],
    "appearance_words": ["appearance"],
}


def profile_table(threads: Sequence[ReadThread], people: People) -> pd.DataFrame:
    """What the sources say of each person; of merged aliases, the first that says it."""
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
    """A row for each person of `traits`, which `profiles` is aligned with."""
    columns = [*EMOTIONS, *(column for group in _WORD_COUNTS.values() for column in group)]
    by_person = rows.groupby("person", sort=False)
    words = by_person[columns].mean()
    warm = words.happy + words.good
    cold = words[["anger", "sad", "fear", "disgust", "insult", "extended_insult"]].sum(axis=1)
    sentiment = (warm - cold) / (warm + cold + 1)
    emotions = words[list(EMOTIONS)]
    manners = traits.drop(columns="persistence")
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
            "manner": manners.idxmax(axis=1).where(manners.max(axis=1) >= CLEAR, "plain"),
        },
        index=traits.index,
    )
