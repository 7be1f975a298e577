"""Describes a chart of roles or messages and its words, for the screen, pictures and slides alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from engine.assessments import role_name
from engine.phrases import N_, Translate
from engine.roles.definitions import COLOURS, GROUP_NAMES, ROLES
from engine.roles.small_groups import FEW, Bounds, exactly

# "bars" has one bar for each group. The others have, for each category: its groups side by side in "columns", on top
# of each other in "stacks", one group's share in "shares", and all groups' shares in "rows".
Layout = Literal["bars", "columns", "stacks", "shares", "rows"]

MESSAGE_KINDS: Mapping[str, str] = {
    "hostile": N_("Hostile messages"),
    "defending": N_("Defending messages"),
    "other": N_("Other messages"),
    "unread": N_("Not assessed"),
}
_COLOURS = {
    **COLOURS,
    "hostile": COLOURS["negative"],
    "defending": COLOURS["positive"],
    "other": "#C4C4C4",
    "unread": "#9A6BD1",
}
# Each side comes before its roles, which it may stand for.
_STACKING = [*dict.fromkeys(key for role in ROLES for key in (ROLES[role].side, role)), *MESSAGE_KINDS]


def percent(share: float) -> str:
    """Write a share as a whole percentage. Some are never rounded to none, nor most to all."""
    written = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(written, written) if 0 < share < 1 else written


def share_of(part: Bounds, total: Bounds) -> str:
    """Write a share or its range. A small group has none, and nor has any part of an inexact or empty total."""
    if part == FEW or not (total.is_exact and total.low):
        return ""
    return "–".join(dict.fromkeys(percent(count / total.low) for count in (part.low, part.high)))


@dataclass(frozen=True)
class Wording:
    """Holds the interface's language, the names that people gave to roles, and whether the roles are a chat's."""

    translate: Translate = N_
    renamed: Mapping[str, str] = field(default_factory=dict)
    language: str = "en"
    in_chat: bool = False

    def say(self, template: str, /, **params: object) -> str:
        return self.translate(template).format(**params)

    def name(self, group: str) -> str:
        """Return the label of a role, a side or a kind of message."""
        if group in ROLES:
            return self.renamed.get(group) or self.translate(role_name(group, in_chat=self.in_chat))
        return self.translate(MESSAGE_KINDS.get(group) or GROUP_NAMES[group])

    def count(self, size: Bounds) -> str:
        if size == FEW:
            return self.translate(N_("fewer than five"))
        return f"{size.low:,}" if size.is_exact else f"{size.low:,}–{size.high:,}"

    def count_and_share(self, size: Bounds, total: Bounds) -> str:
        share = share_of(size, total)
        return f"{self.count(size)} ({share})" if share else self.count(size)


@dataclass(frozen=True)
class Segment:
    """Describes one group's part of a category. A size that isn't exact is drawn at its middle."""

    category: str
    group: str
    label: str
    size: Bounds
    total: Bounds

    @property
    def colour(self) -> str:
        return _COLOURS[self.group]


def segments_of(
    category: str, sizes: Mapping[str, Bounds], wording: Wording, total: Bounds | None = None
) -> list[Segment]:
    """Return a category's segments in stacking order. Without a `total`, it is the sum of the sizes."""
    total = total or sum(sizes.values(), exactly(0))
    return [Segment(category, key, wording.name(key), sizes[key], total) for key in _STACKING if key in sizes]


def exact_segments(category: str, counts: Mapping[str, int], wording: Wording) -> list[Segment]:
    """Return a category's segments with nothing hidden."""
    return segments_of(category, {group: exactly(count) for group, count in counts.items()}, wording)


# A segment of a stack that is thinner than this has no room for its label.
_SMALLEST_LABELLED = 0.06


@dataclass(frozen=True, kw_only=True)
class Figure:
    """Describes one chart. `captions` say how the axis shows a category, where that is more than its name."""

    layout: Layout
    segments: Sequence[Segment]
    headline: str = ""
    footnote: str = ""
    captions: Mapping[str, str] = field(default_factory=dict)

    @property
    def categories(self) -> dict[str, str]:
        """Return each category's caption, in order."""
        return {one.category: self.captions.get(one.category, one.category) for one in self.segments}

    @property
    def groups(self) -> dict[str, Segment]:
        """Return a segment of each group that occurs, in stacking order."""
        found = {one.group: one for one in self.segments}
        return {group: found[group] for group in _STACKING if group in found}

    def lengths(self) -> list[float]:
        """Return how long each segment is drawn: a count, or a share of its category."""
        if self.layout == "shares":
            return [one.size.middle / (one.total.middle or 1) for one in self.segments]
        sizes = [one.size.middle for one in self.segments]
        if self.layout != "rows":
            return sizes
        sums = self._sums(sizes)
        return [size / (sums[one.category] or 1) for one, size in zip(self.segments, sizes, strict=True)]

    def marks(self, wording: Wording) -> list[str]:
        """Return what is written on each segment."""
        if self.layout == "bars" or (self.layout == "columns" and len(self.categories) <= 2):
            return [wording.count_and_share(one.size, one.total) for one in self.segments]
        if self.layout == "columns":
            return [wording.count(one.size) if one.size.high else "" for one in self.segments]
        if self.layout == "shares":
            return [share_of(one.size, one.total) for one in self.segments]
        lengths = self.lengths()
        room = _SMALLEST_LABELLED * max(self._sums(lengths).values())
        return [
            self._short_mark(one, wording) if length and length >= room else ""
            for one, length in zip(self.segments, lengths, strict=True)
        ]

    def _short_mark(self, segment: Segment, wording: Wording) -> str:
        if segment.size == FEW:
            return f"<{FEW.high + 1}"
        share = share_of(segment.size, segment.total) if self.layout == "rows" else ""
        return share or wording.count(segment.size)

    def _sums(self, lengths: Iterable[float]) -> dict[str, float]:
        sums = dict.fromkeys(self.categories, 0.0)
        for one, length in zip(self.segments, lengths, strict=True):
            sums[one.category] += length
        return sums


def with_denominators(segments: Iterable[Segment], wording: Wording) -> dict[str, str]:
    """Return captions that give each category's total, for a chart whose shares hide it."""
    return {one.category: f"{one.category}\n(n={wording.count(one.total)})" for one in segments}


def exact_figure(layout: Layout, counts: pd.DataFrame, wording: Wording) -> Figure:
    """Build a figure of `people` by `category` and `role` with no group hidden, for a worker's own screen."""
    segments = [
        segment
        for category, rows in counts.groupby("category", sort=False)
        for segment in exact_segments(category, dict(zip(rows.role, rows.people, strict=True)), wording)
    ]
    return Figure(layout=layout, segments=segments, captions=with_denominators(segments, wording))
