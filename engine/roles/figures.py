"""A chart's content apart from its drawing, so that the screen, the images and the slides agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from engine.phrases import N_, Translate
from engine.roles.definitions import GROUP_NAMES

# One bar for each group; a column of people, or of shares, for each category; a row of shares for each.
Layout = Literal["bars", "counts", "shares", "rows"]


@dataclass(frozen=True)
class Wording:
    """The interface's language, and the names that people gave to roles."""

    translate: Translate = N_
    renamed: Mapping[str, str] = field(default_factory=dict)
    language: str = "en"

    def say(self, template: str, /, **params: object) -> str:
        return self.translate(template).format(**params)

    def name(self, group: str) -> str:
        return self.renamed.get(group) or self.translate(GROUP_NAMES[group])


@dataclass(frozen=True, kw_only=True)
class Figure:
    """`table` has a row for each `category` and `group`, with its `label`, `people`, `total` and `share`.

    `categories` gives their order.
    """

    layout: Layout
    headline: str
    footnote: str
    categories: Sequence[str]
    table: pd.DataFrame

    @property
    def groups(self) -> dict[str, str]:
        """The label of each group that occurs, in stacking order."""
        labels = dict(zip(self.table.group, self.table.label, strict=True))
        return {group: labels[group] for group in GROUP_NAMES if group in labels}

    @property
    def captions(self) -> dict[str, str]:
        """Each category as its axis shows it, with the denominator wherever shares hide that."""
        totals = (
            {} if self.layout == "counts" else dict(zip(self.table.category, self.table.total, strict=True))
        )
        return {name: f"{name}\n(n={totals[name]:,})" if name in totals else name for name in self.categories}


def with_shares(counts: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    """A figure's table from the `people` in each `category` and `group`."""
    total = counts.groupby("category").people.transform("sum")
    return counts[["category", "group", "people"]].assign(
        label=counts.group.map(wording.name), total=total, share=counts.people / total
    )


def exact_figure(layout: Layout, counts: pd.DataFrame, wording: Wording) -> Figure:
    """For a worker's own screen: `people` by `category` and `role`, with no group hidden."""
    table = with_shares(counts.rename(columns={"role": "group"}), wording)
    return Figure(
        layout=layout, headline="", footnote="", categories=list(table.category.unique()), table=table
    )


def percent(share: float) -> str:
    return f"{share:.0%}"
