"""Holds an edit to a copy of a thread, and exports it with what it does to each model's verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import altair as alt

from engine.assessments import MessageScore
from engine.export.images import drawn, inline
from engine.lab.evaluation.charts import ACCENT, OTHER, Figure, figure_sheet
from engine.lab.explain.charts import Export, unread_notes, unread_records
from engine.lab.explain.context import changed_verdicts
from engine.lab.explain.inspect import Inspection, edited
from engine.models.base import ABUSE, Unread
from engine.threads import Thread

_WRITTEN, _EDITED = "As written", "Edited"
_MOST_QUOTED = 300


@dataclass(frozen=True)
class Edit:
    """Holds the new `texts` of some messages, and the `dropped` ones. Both go by position."""

    texts: Mapping[int, str] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.texts or self.dropped)

    @property
    def rewritten(self) -> list[int]:
        return sorted(self.texts.keys() - self.dropped)


@dataclass(frozen=True)
class Outcome:
    """Holds one model's reading of a thread before and after an edit."""

    edit: Edit
    before: Inspection
    after: Inspection

    @property
    def moved(self) -> list[int]:
        """Return the positions of the untouched messages whose verdict changed."""
        changed = changed_verdicts(self.before.result, self.after.result) if self.after.readable else []
        return [at for at in changed if at not in self.edit.rewritten]

    @property
    def unread(self) -> dict[int, Unread]:
        """Return what the model didn't read of the edited copy, by the positions in the original."""
        kept = [at for at in range(len(self.before.thread.messages)) if at not in self.edit.dropped]
        return {kept[place]: why for place, why in self.after.unread.items()}

    def scores(self, position: int) -> tuple[MessageScore, MessageScore]:
        """Return the scores before and after of a message that is kept."""
        place = position - sum(gone < position for gone in self.edit.dropped)
        return self.before.result.messages[position], self.after.result.messages[place]


def outcome_of(edit: Edit, before: Inspection) -> Outcome:
    """Score the edited copy with the same model."""
    return Outcome(edit, before, before.on(edited(before.thread, edit.texts, edit.dropped)).read())


def probabilities_of(score: MessageScore) -> Mapping[str, float]:
    """Return a message's abuse or, from a model without it, its labels."""
    return (score.labels or {}) if score.abuse is None else {ABUSE: score.abuse}


def export_of(
    thread: Thread,
    edit: Edit,
    outcomes: Sequence[Outcome],
    *,
    plain: Callable[[str], str],
    name: Callable[[str], str],
) -> Export:
    """Export an edit and its outcomes. `plain` hides what a text must not show, and `name` calls an author."""
    edits = [
        {
            "number": at + 1,
            "was": plain(thread.messages[at].text),
            "now": None if at in edit.dropped else plain(edit.texts[at]),
        }
        for at in sorted({*edit.texts, *edit.dropped})
    ]
    return Export(
        "what-if",
        lambda: figure_sheet(list(map(_figure, outcomes)), [*map(_told, edits), *_limits(outcomes)]),
        lambda: {"edits": edits, "models": [_record(outcome, name) for outcome in outcomes]},
    )


def _record(outcome: Outcome, name: Callable[[str], str]) -> dict[str, Any]:
    def verdict(own: Inspection, unread: Mapping[int, Unread]) -> dict[str, Any]:
        return {
            "severity": own.result.severity,
            "probabilities": own.result.probabilities,
            "expected_grade": own.expected_grade,
            "unread": unread_records(unread),
        }

    def scored(score: MessageScore) -> dict[str, Any]:
        shown = {key: getattr(score, key) for key in ("abuse", "flagged", "cues", "stance", "labels")}
        return shown | {"aimed_at": score.aimed_at and name(score.aimed_at)}

    old, new = outcome.before.expected_grade, outcome.after.expected_grade
    return {
        **outcome.before.identity,
        "before": verdict(outcome.before, outcome.before.unread),
        "after": verdict(outcome.after, outcome.unread),
        "change": None if old is None or new is None else new - old,
        "messages": [
            {"number": at + 1, "before": scored(was), "after": scored(now)}
            for at in sorted([*outcome.edit.rewritten, *outcome.moved])
            for was, now in [outcome.scores(at)]
        ],
    }


def _figure(outcome: Outcome) -> Figure:
    """Draw each grade's probability, and each changed message's, before and after."""
    rows: list[dict[str, Any]] = []
    for side, (when, own) in enumerate(((_WRITTEN, outcome.before), (_EDITED, outcome.after))):
        values = {f"grade {grade}": value for grade, value in (own.result.probabilities or {}).items()}
        for at in sorted([*outcome.edit.rewritten, *outcome.moved]):
            shown = probabilities_of(outcome.scores(at)[side])
            values |= {drawn(f"message {at + 1}: {label}"): value for label, value in shown.items()}
        rows += ({"what": what, "when": when, "value": value} for what, value in values.items())
    base = alt.Chart(inline(rows)).encode(
        alt.X("value:Q", title="Probability").scale(domain=[0, 1]), alt.Y("what:N", title=None, sort=None)
    )
    sides = alt.Scale(domain=[_WRITTEN, _EDITED], range=[OTHER, ACCENT])
    points = base.mark_point(size=90, filled=True, opacity=0.9).encode(
        alt.Color("when:N", title=None, scale=sides),
        alt.Shape("when:N", title=None).scale(domain=sides.domain),
    )
    old, new = outcome.before.expected_grade, outcome.after.expected_grade
    move = "" if old is None or new is None else f": expected grade {old:.2f} to {new:.2f} ({new - old:+.3f})"
    chart = base.mark_line(color="gray").encode(detail="what:N") + points
    return Figure(outcome.before.title + move, chart, 420, 26 * max(len({row["what"] for row in rows}), 1))


def _told(edit: Mapping[str, Any]) -> str:
    was, now = (
        text and text[:_MOST_QUOTED] + "…" * (len(text) > _MOST_QUOTED) for text in (edit["was"], edit["now"])
    )
    return f"Message {edit['number']}, “{was}”, " + (
        "is dropped." if now is None else f"is rewritten as “{now}”."
    )


def _limits(outcomes: Sequence[Outcome]) -> list[str]:
    return [
        f"{own.before.title}, {when.lower()}. {note}"
        for own in outcomes
        for when, unread in ((_WRITTEN, own.before.unread), (_EDITED, own.unread))
        for note in unread_notes(unread)
    ]
