"""Formats assessments as the table that `upstander score` prints."""

from collections import Counter
from collections.abc import Sequence

from engine.assessments import GRADE_NAMES, Assessment, ShownGrade, shown_grade
from engine.threads import SEVERITIES, Thread
from engine.workspace.titles import default_title


def grade_cell(grade: ShownGrade) -> str:
    """Word a grade for a command's table, where a plain severity keeps the name that it has in JSON."""
    return grade if grade in SEVERITIES else GRADE_NAMES[grade].lower()


def to_table(
    threads: Sequence[Thread], results: Sequence[Assessment], *, explained: bool
) -> tuple[list[str], list[list[object]]]:
    """Return the headings and rows: the most urgent first, and last the threads that weren't assessed."""
    rows = []
    for thread, result in sorted(
        zip(threads, results, strict=True), key=lambda pair: -(pair[1].priority or -1)
    ):
        only_labels = not result.severity and result.validity != "not_assessed"
        name = result.target and thread.name_of(result.target)
        row: list[object] = [
            thread.title or default_title(thread.source.file if thread.source else "", thread.id),
            ("not graded" if only_labels else grade_cell(shown_grade(result.severity, result.cues)))
            + " (unvalidated)" * (result.validity == "unvalidated"),
            None if result.priority is None else f"{result.priority:.2f}" + " urgent" * result.urgent,
            name,
            " ".join(
                [*[_label_counts(result)] * only_labels, *(str(one.about(name)) for one in result.reasons)]
            ),
        ]
        rows.append([*row, _strongest_words(thread, result)] if explained else row)
    return ["Thread", "Severity", "Priority", "Seems attacked", "Why", *["Strongest words"] * explained], rows


def _label_counts(result: Assessment) -> str:
    counts: Counter[str] = Counter()
    for score in result.messages:
        chances = {**(score.labels or {}), **({} if score.abuse is None else {"abuse": score.abuse})}
        counts.update({label: int(chance >= 0.5) for label, chance in chances.items()})
    listed = ", ".join(f"{label} {count}" for label, count in counts.items())
    return f"This model only labels messages. Likelier than not, of {len(result.messages)}: {listed}."


def _strongest_words(thread: Thread, result: Assessment) -> str:
    pushes = [
        (word.attribution or 0.0, message.text[word.start : word.end])
        for message, score in zip(thread.messages, result.messages, strict=True)
        if score.flagged
        for sentence in score.sentences or ()
        for word in sentence.words
    ]
    return ", ".join(list(dict.fromkeys(word for push, word in sorted(pushes, reverse=True) if push > 0))[:5])
