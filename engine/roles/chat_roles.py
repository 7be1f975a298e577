"""Gives the members of a chat their roles, from how often they take each stance."""

import numpy as np
import pandas as pd

from engine.assessments import STANCES

# Among hundreds of messages the model is bound to misread one.
MIN_ATTACK_SHARE = 0.1
_PILE_ON = 2


def doubtful_attacks(rows: pd.DataFrame, harmless: np.ndarray) -> pd.Series:
    """Tell which attacks don't show that their author is hostile. `harmless` marks the threads without bullying.

    Those who stand up to a pile-on often do it in one angry line, which the model may take for one more attack.
    So someone's only attack is doubtful once two others have attacked, unless it plainly joins them.
    """
    attacks = rows[rows.attack > 0]
    attackers_so_far = (~attacks.duplicated(["thread", "person"])).groupby(attacks.thread).cumsum()
    only = ~attacks.person.duplicated(keep=False)
    late = only & (attackers_so_far > _PILE_ON) & (attacks.stance == "attack")
    return (rows.defends | harmless | late.reindex(rows.index, fill_value=False)) & (rows.attack > 0)


def stance_counts(rows: pd.DataFrame) -> pd.DataFrame:
    """Return how often each person takes each stance, for those who write in chats alone."""
    own = rows[rows.in_chat.groupby(rows.person, sort=False).transform("all")]
    taken = pd.DataFrame({stance: own.stance == stance for stance in STANCES})
    return taken.groupby(own.person, sort=False).sum()


def hostile_members(rows: pd.DataFrame) -> pd.Series:
    """Tell whether each person of `stance_counts` is on the hostile side.

    One attack is enough if it has an urgent cue or a worker flagged it. Other attacks count unless they are
    doubtful. They must outnumber the person's defending and comforting, and be frequent or aimed at the target.
    """
    counts, attacks = stance_counts(rows), rows[rows.attack > 0]
    people, counted = counts.index, attacks[~attacks.doubtful]
    made = counted.person.value_counts().reindex(people, fill_value=0)
    pointed = people.isin(counted.person[counted.at_target])
    frequent = made >= MIN_ATTACK_SHARE * counts.sum(axis=1)
    certain = people.isin(attacks.person[attacks.cued | attacks.ruled])
    return ((made > counts.defend + counts.comfort) & (frequent | pointed)) | certain


def chat_roles(rows: pd.DataFrame, traits: pd.DataFrame) -> pd.Series:
    """Return the role of each person of `stance_counts`, which is the first here that fits."""
    counts = stance_counts(rows)
    own = traits.loc[counts.index]
    hit_back = (rows.defends & (rows.attack > 0)).groupby(rows.person).sum()[counts.index]
    hostile, objections = own.attack > 0, counts.defend + counts.protest + hit_back
    rules = {
        "fueling_bystander": hostile & (counts["join"] > counts.attack),
        "purposeful_perpetrator": hostile & (own.persistence > 0),
        "zealous_perpetrator": hostile & (own.rudeness > 0),
        "controlled_perpetrator": hostile,
        "sympathetic_bystander": counts.comfort > objections,
        "encouraging_bystander": objections > 0,
    }
    roles = np.select(list(rules.values()), list(rules), "conforming_bystander")
    return pd.Series(roles, index=counts.index, dtype=object)
