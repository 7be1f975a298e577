"""Sets scenarios side by side, or adds them up by a tag."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.phrases import N_
from engine.roles.definitions import ROLES, SIDE_OF, SIDES
from engine.roles.figures import Figure, Wording, segments_of, share_of
from engine.roles.small_groups import SMALLEST_GROUP, Bounds, Headcount, by_side, exactly, headcount
from engine.roles.story import ESTIMATED, RANGES


@dataclass(frozen=True)
class Factor:
    """Describes a way to tag scenarios for comparison, with the label of each of its values."""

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
    """Holds a scenario's people by role, and its value for each factor that was tagged."""

    title: str
    people: Mapping[str, int]
    tags: Mapping[str, str]


def comparison(mixes: Sequence[Mix], factor: str | None, wording: Wording, *, for_audience: bool) -> Figure:
    """Build a figure with a row for each scenario or, given a factor, for the sum of those with each value.

    An audience gets sums of what each scenario's own slides tell, so subtracting one row from another tells no more.
    """
    kept = [mix for mix in mixes if not for_audience or sum(mix.people.values()) >= SMALLEST_GROUP]
    counts: dict[str, list[Headcount]] = defaultdict(list)
    for mix in kept:
        counts[_category(mix, factor, wording)].append((headcount if for_audience else _unhidden)(mix.people))
    by_role = all(count.roles for row in counts.values() for count in row)
    hostile = {name: _sum([count.sides["negative"] for count in row]) for name, row in counts.items()}
    totals = {name: _sum([count.total for count in row]) for name, row in counts.items()}
    order = sorted(counts, key=lambda name: -hostile[name].middle / totals[name].middle)

    segments, captions = [], {}
    for name in order:
        segments += segments_of(name, _groups(counts[name], by_role=by_role), wording, totals[name])
        tally = wording.say(
            N_("Hostile: {count} of {total}"),
            count=wording.count(hostile[name]),
            total=wording.count(totals[name]),
        )
        captions[name] = f"{name}\n{tally}"

    headline = wording.say(N_("The mix of roles"))
    if len(order) > 1:
        # The lowest that the first row's share can be must be above the highest that any other's can.
        first, *others = order
        if all(
            hostile[first].low * totals[name].low > hostile[name].high * totals[first].high for name in others
        ):
            share = share_of(hostile[first], totals[first]) or wording.count(hostile[first])
            headline = wording.say(
                N_("The largest hostile share shown: {name} ({share})"), name=first, share=share
            )
    notes = [
        N_("The counts are of participants, or of comments where a file has no authors."),
        *[RANGES] * any(not one.size.is_exact for one in segments),
        *[N_("Scenarios of under five people, which are left out: {left_out}.")] * (len(kept) < len(mixes)),
        ESTIMATED,
        N_("Source: Upstander. Scenarios: {count}."),
    ]
    footnote = " ".join(wording.say(note, count=len(kept), left_out=len(mixes) - len(kept)) for note in notes)
    return Figure(layout="rows", segments=segments, captions=captions, headline=headline, footnote=footnote)


def _groups(counts: Sequence[Headcount], *, by_role: bool) -> dict[str, Bounds]:
    """Add up a row's scenarios. A side that one of them can't divide into roles stays whole for all."""
    whole = [side for side in SIDES if not by_role or any(side in count.roles for count in counts)]
    sizes: dict[str, Bounds] = {side: _sum([count.sides[side] for count in counts]) for side in whole}
    for role in ROLES:
        if SIDE_OF[role] not in whole and (found := [one.roles[role] for one in counts if role in one.roles]):
            sizes[role] = _sum(found)
    return sizes


def _unhidden(people: Mapping[str, int]) -> Headcount:
    sides, roles = (
        {key: exactly(size) for key, size in sizes.items()} for sizes in (by_side(people), people)
    )
    return Headcount(exactly(sum(people.values())), sides, roles)


def _sum(sizes: Sequence[Bounds]) -> Bounds:
    return sum(sizes, exactly(0))


def tag_name(mix: Mix, factor: str) -> str:
    """Return the label of a scenario's tag for one factor, or "Not tagged"."""
    return FACTORS[factor].values.get(mix.tags.get(factor, ""), N_("Not tagged"))


def _category(mix: Mix, factor: str | None, wording: Wording) -> str:
    if factor is None:
        return mix.title
    return f"{wording.say(FACTORS[factor].name)}: {wording.say(tag_name(mix, factor))}"
