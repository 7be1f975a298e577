"""Role mixes side by side, by scenario or by the factors that the paper found to shape them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from engine.phrases import N_
from engine.roles.definitions import SIDE_OF
from engine.roles.figures import Figure, Wording, percent, with_shares
from engine.roles.story import ESTIMATED, POOLED
from engine.roles.suppression import suppressed


@dataclass(frozen=True)
class Factor:
    name: str
    values: Mapping[str, str]


_YES_OR_NO = {"yes": N_("Yes"), "no": N_("No")}

FACTORS: Mapping[str, Factor] = {
    "topic": Factor(
        N_("Topic"),
        {
            "school": N_("School life"),
            "appearance": N_("Appearance"),
            "relationships": N_("Relationships"),
            "gender": N_("Gender"),
            "sports": N_("Sports"),
            "entertainment": N_("Entertainment"),
            "animals": N_("Animals"),
            "health": N_("Health"),
            "other": N_("Another topic"),
        },
    ),
    "gender": Factor(
        N_("Who the topic draws"),
        {"female": N_("Mostly girls or women"), "male": N_("Mostly boys or men"), "mixed": N_("Mixed")},
    ),
    "intervention": Factor(N_("An authority stepped in"), _YES_OR_NO),
    "morality": Factor(N_("A moral line was seen as crossed"), _YES_OR_NO),
    "fault": Factor(N_("The target was seen as at fault"), _YES_OR_NO),
    "image": Factor(
        N_("The target's image beforehand"),
        {"good": N_("Well regarded"), "poor": N_("Poorly regarded"), "unknown": N_("Little known")},
    ),
}


@dataclass(frozen=True)
class Mix:
    """A scenario's people by role, and its value for each factor that was tagged."""

    title: str
    people: Mapping[str, int]
    tags: Mapping[str, str]


def comparison(mixes: Sequence[Mix], factor: str | None, wording: Wording, *, pooled: bool) -> Figure:
    """A row for each scenario or, given a factor, for each of its values, with its scenarios added up."""
    records = [
        (_category(mix, factor, wording), role, people)
        for mix in mixes
        for role, people in mix.people.items()
    ]
    counts = pd.DataFrame(records, columns=["category", "group", "people"])
    counts = counts.groupby(["category", "group"], sort=False, as_index=False).people.sum()
    table = with_shares(suppressed(counts) if pooled else counts, wording)
    hostile = table.share.where(table.group.map(SIDE_OF) == "negative", 0).groupby(table.category).sum()
    hostile = hostile.sort_values(ascending=False, kind="stable")
    if hostile.any() and len(hostile) > 1:
        template = N_("The largest hostile share shown: {name} ({share})")
        headline = wording.say(template, name=hostile.index[0], share=percent(hostile.iloc[0]))
    else:
        headline = wording.say(N_("The mix of roles"))
    notes = [
        N_("n counts participants, or comments where a file has no authors."),
        *[POOLED] * pooled,
        ESTIMATED,
    ]
    source = wording.say(N_("Source: Upstander. Scenarios: {count}."), count=len(mixes))
    return Figure(
        layout="rows",
        headline=headline,
        footnote=" ".join([*map(wording.say, notes), source]),
        categories=list(hostile.index),
        table=table,
    )


def tag_name(mix: Mix, factor: str) -> str:
    return FACTORS[factor].values.get(mix.tags.get(factor, ""), N_("Not tagged"))


def _category(mix: Mix, factor: str | None, wording: Wording) -> str:
    if factor is None:
        return mix.title
    return f"{wording.say(FACTORS[factor].name)}: {wording.say(tag_name(mix, factor))}"
