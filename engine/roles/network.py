"""Who answers or names whom."""

from dataclasses import dataclass

import pandas as pd

from engine.roles.analysis import Analysis

MOST_PEOPLE = 60


@dataclass(frozen=True)
class Network:
    """`links` go from `person` to `at`, with `messages` and `attacks`. `connected` counts everyone."""

    people: pd.DataFrame
    links: pd.DataFrame
    connected: int


def reply_network(analysis: Analysis) -> Network:
    """The best-connected people only: a larger network can't be read."""
    rows = analysis.messages[["person", "at", "attack"]].dropna(subset="at")
    rows = rows[rows.person != rows["at"]]
    links = (
        (rows.attack > 0).groupby([rows.person, rows["at"]]).agg(messages="size", attacks="sum").reset_index()
    )
    degree = pd.concat([links.person, links["at"]]).value_counts()
    kept = degree.index[:MOST_PEOPLE]
    links = links[links.person.isin(kept) & links["at"].isin(kept)]
    kept = kept[kept.isin(links.person) | kept.isin(links["at"])]
    return Network(analysis.people.loc[kept].assign(links=degree), links, len(degree))
