"""Writes assessments as the plain records that `score --json` prints and `to_frame` tabulates."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from engine.assessments import Assessment, MessageScore
from engine.threads import Thread

FORMAT_VERSION = 1

_DIGITS = 5


def thread_record(thread: Thread, result: Assessment, *, explained: bool) -> dict[str, Any]:
    """Return a thread's line of `score --json`."""
    name = result.target and thread.name_of(result.target)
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
        "target": result.target,
        "episodes": [_rounded(asdict(episode)) for episode in result.episodes],
        "reasons": [asdict(reason) | {"text": str(reason.about(name))} for reason in result.reasons],
        "messages": [message_record(score, explained) for score in result.messages],
    }


def message_record(score: MessageScore, explained: bool) -> dict[str, Any]:
    """Return a message's part of that line."""
    record = {
        "id": score.id,
        "abuse": _rounded(score.abuse),
        "flagged": score.flagged,
        "cues": _rounded(score.cues),
        "stance": score.stance,
        "aimed_at": score.aimed_at,
        "labels": _rounded(score.labels),
    }
    if explained:
        record["sentences"] = score.sentences and [_rounded(asdict(sentence)) for sentence in score.sentences]
    return record


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_rounded(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
