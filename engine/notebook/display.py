"""Draws an assessment in a notebook, as HTML that loads nothing and runs nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from engine.assessments import CUE_NAMES, GRADE_NAMES, Assessment, MessageScore, shown_grade
from engine.threads import Message, Thread

_MOST_MESSAGES, _MOST_THREADS, _MOST_CHARACTERS = 200, 10, 2000
_AMBER = "226,150,30"
_CELL = "text-align:start;vertical-align:top;padding:.2em .6em;white-space:pre-wrap;overflow-wrap:anywhere"


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownAssessment(Assessment):
    """One thread's result, with the `thread` itself. In a notebook it draws its messages and their attention.

    It has the fields of `upstander score --json`, where `validity` is called `assessment`. `scored_by` is the
    `model` that `score` was given.
    """

    thread: Thread | None = field(default=None, compare=False, repr=False)
    scored_by: str | None = field(default=None, compare=False, repr=False)

    def _repr_html_(self) -> str:
        scores, thread = self._weighed().messages, self.thread or Thread(id=self.id, messages=())
        pairs = list(zip(thread.messages, scores, strict=False))
        rows = "".join(_row(thread, *pair) for pair in pairs[:_MOST_MESSAGES])
        notes = [str(reason.about(self.target and thread.name_of(self.target))) for reason in self.reasons]
        notes += ["The shade is each word's attention."] * any(score.sentences for score in scores)
        notes += [f"The first {_MOST_MESSAGES} of {len(pairs):,} messages."] * (len(pairs) > _MOST_MESSAGES)
        is_graded = self.severity or self.validity == "not_assessed"
        grade = GRADE_NAMES[shown_grade(self.severity, self.cues)] if is_graded else "Not graded"
        about = " · ".join([thread.title or self.id, self.model])
        # Without these classes, Jupyter would typeset whatever stands between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="margin-bottom:1em">'
            f"<div><b>{grade}{', urgent' * self.urgent}</b> <small>{escape(about)}</small></div>"
            f"<table>{rows}</table><small>{escape(' '.join(notes))}</small></div>"
        )

    def _weighed(self) -> Assessment:
        """Return the assessment with its words' weights, which are worked out only when they are to be shown."""
        if not self.thread or any(score.sentences for score in self.messages):
            return self
        from engine.lab.outside_models import open_any_model
        from engine.scoring.pipeline import assess_with, version_of

        saved = open_any_model(self.scored_by)
        if not saved.entry.attention or version_of(saved.card) != self.model:
            return self
        return next(assess_with(saved, [self.thread], detail="attention"))


class ShownAssessments(list[ShownAssessment]):
    """A list of assessments, which in a notebook draws its first few."""

    def _repr_html_(self) -> str:
        more = f"<small>The first {_MOST_THREADS} of {len(self):,} assessments.</small>"
        return "".join(one._repr_html_() for one in self[:_MOST_THREADS]) + more * (len(self) > _MOST_THREADS)


def _row(thread: Thread, message: Message, score: MessageScore) -> str:
    labels = (score.labels or {}) if score.abuse is None else {"abuse": score.abuse}
    verdict = [f"{label} {probability:.0%}" for label, probability in labels.items()]
    verdict += ["flagged"] * bool(score.flagged) + [CUE_NAMES[cue].lower() for cue in score.cues or ()]
    author = thread.name_of(message.author) if message.author else ""
    cells = (
        escape(author),
        "".join(_words(message.text, score)),
        f"<small>{escape(', '.join(verdict))}</small>",
    )
    return "<tr>" + "".join(f'<td dir="auto" style="{_CELL}">{cell}</td>' for cell in cells) + "</tr>"


def _words(text: str, score: MessageScore) -> Iterator[str]:
    position = 0
    for word in (word for sentence in score.sentences or () for word in sentence.words):
        # One written character, such as ½, can be read as two words.
        if position <= word.start and word.end <= _MOST_CHARACTERS:
            tip = f"attention {word.attention:.2f}"
            tip += "" if word.attribution is None else f", attribution {word.attribution:+.2f}"
            shade = f"background-color:rgba({_AMBER},{0.75 * word.attention:.2f});border-radius:.2em"
            yield escape(text[position : word.start])
            yield f'<span title="{tip}" style="{shade}">{escape(text[word.start : word.end])}</span>'
            position = word.end
    yield escape(text[position:_MOST_CHARACTERS]) + "…" * (len(text) > _MOST_CHARACTERS)
