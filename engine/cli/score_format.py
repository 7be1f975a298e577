"""What `upstander score` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from engine.assessments import Assessment, MessageScore
from engine.threads import FORMAT_VERSION, Thread

_DIGITS = 5


def to_record(result: Assessment, *, explained: bool) -> dict[str, Any]:
    return {
        "id": result.id,
        "format_version": FORMAT_VERSION,
        "model": result.model,
        "language": result.language,
        "assessment": result.validity,
        "severity": result.severity,
        "probabilities": _rounded(result.probabilities),
        "priority": _rounded(result.priority),
        "urgent": result.urgent,
        "episodes": [_rounded(asdict(episode)) for episode in result.episodes],
        "reasons": [asdict(reason) | {"text": str(reason.phrase)} for reason in result.reasons],
        "messages": [_message(score, explained) for score in result.messages],
    }


def to_table(
    threads: Sequence[Thread], results: Sequence[Assessment], *, explained: bool
) -> tuple[list[str], list[list[object]]]:
    """Most urgent first, and the threads that weren't assessed at the end."""
    rows = []
    for thread, result in sorted(
        zip(threads, results, strict=True), key=lambda pair: -(pair[1].priority or -1)
    ):
        only_labels = not result.severity and result.validity != "not_assessed"
        row: list[object] = [
            thread.title or thread.id,
            (result.severity or ("not graded" if only_labels else "not assessed"))
            + " (unvalidated)" * (result.validity == "unvalidated"),
            None if result.priority is None else f"{result.priority:.2f}" + " urgent" * result.urgent,
            " ".join([*[_label_counts(result)] * only_labels, *(str(one.phrase) for one in result.reasons)]),
        ]
        rows.append([*row, _strongest_words(thread, result)] if explained else row)
    return ["Thread", "Severity", "Priority", "Why", *["Strongest words"] * explained], rows


def _message(score: MessageScore, explained: bool) -> dict[str, Any]:
    record = {
        "id": score.id,
        "abuse": _rounded(score.abuse),
        "flagged": score.flagged,
        "cues": score.cues,
        "labels": _rounded(score.labels),
    }
    if explained:
        record["sentences"] = score.sentences and [_rounded(asdict(sentence)) for sentence in score.sentences]
    return record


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


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_rounded(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
