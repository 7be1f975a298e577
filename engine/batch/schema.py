"""Turns scored threads into the output's two tables, as docs/batch.md lists them, and back.

The columns are a released format, so they are spelled out here and don't follow the dataclasses by themselves.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import islice
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from engine.assessments import Assessment, Episode, MessageScore, Reason
from engine.batch.ledger import Queued
from engine.scoring.priority import judge
from engine.threads import SEVERITIES, Marker, Message, Profile, Source, Thread

Row = dict[str, Any]

_TEXT, _COUNT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_TIME = {"time": pa.timestamp("us"), "utc_offset": pa.int32()}
_PROFILE = {
    **dict.fromkeys(("name", "gender", "location", "description"), _TEXT),
    **dict.fromkeys(("age", "level", "followers", "following", "posts"), _COUNT),
    **dict.fromkeys(("total_likes", "total_reposts", "total_comments"), _COUNT),
    "verified": _FLAG,
    "history": pa.list_(_TEXT),
}
_SAID = {
    "id": _TEXT,
    "author": _TEXT,
    "text": _TEXT,
    "reply_to": _TEXT,
    "likes": _COUNT,
    "reposts": _COUNT,
    "time_guessed": _FLAG,
    "transcribed": _FLAG,
    "forwarded_from": _TEXT,
}
_REASON = {"code": _TEXT, "params": pa.map_(_TEXT, _COUNT), "message_ids": pa.list_(_TEXT), "text": _TEXT}

THREADS = pa.schema(
    {
        "key": _COUNT,
        "id": _TEXT,
        "title": _TEXT,
        "platform": _TEXT,
        "scenario": _TEXT,
        "message_count": _COUNT,
        "model": _TEXT,
        "language": _TEXT,
        "assessment": _TEXT,
        "severity": _TEXT,
        "probabilities": pa.struct(dict.fromkeys(SEVERITIES, _NUMBER)),
        "priority": _NUMBER,
        "urgent": _FLAG,
        "target": _TEXT,
        "episodes": pa.list_(
            pa.struct({"first": _TEXT, "last": _TEXT, "severity": _TEXT, "priority": _NUMBER})
        ),
        "reasons": pa.list_(pa.struct(_REASON)),
        "known_severity": _TEXT,
        "profiles": pa.list_(pa.struct({"author": _TEXT, **_PROFILE})),
        "markers": pa.list_(
            pa.struct(
                {"kind": _TEXT, "author": _TEXT, **_TIME, "after": _TEXT, "label": _TEXT, "subject": _TEXT}
            )
        ),
        "file": _TEXT,
        "file_hash": _TEXT,
        "reader": _TEXT,
        "place": _COUNT,
        "platform_ids": _FLAG,
        "source": pa.struct(dict.fromkeys(("file", "hash", "reader"), _TEXT)),
    }
)
MESSAGES = pa.schema(
    {
        "thread_key": _COUNT,
        "thread_id": _TEXT,
        "position": _COUNT,
        **_SAID,
        **_TIME,
        "known_abusive": _FLAG,
        "abuse": _NUMBER,
        "flagged": _FLAG,
        "cues": pa.list_(_TEXT),
        "urgent_cues": pa.list_(_TEXT),
        "stance": _TEXT,
        "aimed_at": _TEXT,
        "labels": pa.map_(_TEXT, _NUMBER),
        "behaviours": pa.map_(_TEXT, _NUMBER),
    }
)


def to_tables(scored: Sequence[tuple[Queued, Thread, Assessment]]) -> tuple[pa.Table, pa.Table]:
    """Return the table of threads and the table of messages."""
    threads = [_thread_row(*one) for one in scored]
    messages = [
        _message_row(queued, position, message, score)
        for queued, thread, assessment in scored
        for position, (message, score) in enumerate(zip(thread.messages, assessment.messages, strict=True))
    ]
    return pa.Table.from_pylist(threads, THREADS), pa.Table.from_pylist(messages, MESSAGES)


def from_tables(threads: pa.Table, messages: pa.Table) -> Iterator[tuple[Source, bool, Thread, Assessment]]:
    """Yield each thread with its file and that file's `platform_ids`."""
    rows = (row for batch in messages.to_batches(10_000) for row in batch.to_pylist())
    for row in threads.to_pylist():
        lines = [(_message(one), _score(one)) for one in islice(rows, row["message_count"])]
        if len(lines) != row["message_count"]:
            raise ValueError("messages are missing")
        said, scores = zip(*lines, strict=True)
        file = Source(file=PurePath(row["file"]).name, hash=row["file_hash"], reader=row["reader"])
        thread, assessment = _thread(row, said), _assessment(row, scores)
        # The first release wrote no targets or stances, and its priorities are on another scale.
        yield file, row["platform_ids"], thread, assessment if "target" in row else judge(thread, assessment)


def _thread_row(queued: Queued, thread: Thread, assessment: Assessment) -> Row:
    name = assessment.target and thread.name_of(assessment.target)
    return {
        "key": queued.key,
        "id": thread.id,
        "title": thread.title,
        "platform": thread.platform,
        "scenario": thread.scenario,
        "message_count": len(thread.messages),
        "model": assessment.model,
        "language": assessment.language,
        "assessment": assessment.validity,
        "severity": assessment.severity,
        "probabilities": assessment.probabilities,
        "priority": assessment.priority,
        "urgent": assessment.urgent,
        "target": assessment.target,
        "episodes": [asdict(episode) for episode in assessment.episodes],
        "reasons": [asdict(reason) | {"text": str(reason.about(name))} for reason in assessment.reasons],
        "known_severity": thread.severity,
        "profiles": [{"author": author} | asdict(profile) for author, profile in thread.profiles.items()],
        "markers": [asdict(marker) | _time_columns(marker.time) for marker in thread.markers],
        "file": queued.file,
        "file_hash": queued.hash,
        "reader": queued.reader,
        "place": queued.place,
        "platform_ids": bool(queued.platform_ids),
        "source": thread.source and asdict(thread.source),
    }


def _message_row(queued: Queued, position: int, message: Message, score: MessageScore) -> Row:
    return {
        "thread_key": queued.key,
        "thread_id": queued.id,
        "position": position,
        **{name: getattr(message, name) for name in _SAID},
        **_time_columns(message.time),
        "known_abusive": message.abusive,
        "abuse": score.abuse,
        "flagged": score.flagged,
        "cues": score.cues,
        "urgent_cues": score.urgent_cues,
        "stance": score.stance,
        "aimed_at": score.aimed_at,
        "labels": score.labels,
        "behaviours": score.behaviours,
    }


def _time_columns(time: datetime | None) -> Row:
    """Split a time from its offset, since one column can't hold several offsets, nor times without one."""
    offset = time.utcoffset() if time else None
    return {
        "time": time and time.replace(tzinfo=None),
        "utc_offset": None if offset is None else int(offset.total_seconds()),
    }


def _thread(row: Row, messages: tuple[Message, ...]) -> Thread:
    return Thread(
        id=row["id"],
        messages=messages,
        title=row["title"],
        platform=row["platform"],
        scenario=row["scenario"],
        severity=row["known_severity"],
        profiles={one["author"]: _profile(one) for one in row["profiles"]},
        markers=tuple(
            Marker(
                kind=one["kind"],
                author=one["author"],
                time=_time(one),
                after=one["after"],
                label=one["label"],
                subject=one.get("subject"),
            )
            for one in row["markers"]
        ),
        source=row["source"] and Source(**row["source"]),
    )


def _profile(row: Row) -> Profile:
    values: Row = {name: row[name] for name in _PROFILE} | {"history": tuple(row["history"])}
    return Profile(**values)


def _assessment(row: Row, scores: tuple[MessageScore, ...]) -> Assessment:
    return Assessment(
        id=row["id"],
        model=row["model"],
        language=row["language"],
        validity=row["assessment"],
        messages=scores,
        severity=row["severity"],
        probabilities=row["probabilities"],
        priority=row["priority"],
        urgent=row["urgent"],
        target=row.get("target"),
        episodes=tuple(Episode(**episode) for episode in row["episodes"]),
        reasons=tuple(
            Reason(code=one["code"], params=dict(one["params"]), message_ids=tuple(one["message_ids"]))
            for one in row["reasons"]
        ),
    )


def _message(row: Row) -> Message:
    said: Row = {name: row.get(name) for name in _SAID}
    return Message(**said, time=_time(row), abusive=row["known_abusive"])


def _score(row: Row) -> MessageScore:
    return MessageScore(
        id=row["id"],
        abuse=row["abuse"],
        flagged=row["flagged"],
        cues=None if row["cues"] is None else tuple(row["cues"]),
        urgent_cues=tuple(row["urgent_cues"]),
        stance=row.get("stance"),
        aimed_at=row.get("aimed_at"),
        labels=_by_name(row["labels"]),
        behaviours=_by_name(row.get("behaviours")),
    )


def _by_name(pairs: Sequence[tuple[str, float]] | None) -> dict[str, float] | None:
    return None if pairs is None else {sys.intern(name): value for name, value in pairs}


def _time(row: Row) -> datetime | None:
    return row["time"] if row["utc_offset"] is None else row["time"].replace(tzinfo=_zone(row["utc_offset"]))


@cache
def _zone(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))
