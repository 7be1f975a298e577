"""Stores what the machine said of a case, always with the model that said it."""

import json
from dataclasses import asdict, replace
from typing import Any, cast

from sqlalchemy import Connection, Row, and_, select

from engine.assessments import Assessment, Cue, Episode, MessageScore, Reason, SentenceWeight, WordWeight
from engine.workspace.tables import grades, messages, scores

SCORED_MESSAGES = messages.join(
    scores, and_(scores.c.case_id == messages.c.case_id, scores.c.position == messages.c.position)
)


def save_assessment(db: Connection, case_id: str, assessment: Assessment) -> None:
    values = {
        "case_id": case_id,
        "model": assessment.model,
        "language": assessment.language,
        "validity": assessment.validity,
        "severity": assessment.severity,
        "priority": assessment.priority,
        "urgent": assessment.urgent,
        "probabilities": assessment.probabilities,
        "episodes": [asdict(episode) for episode in assessment.episodes],
        "reasons": [asdict(reason) for reason in assessment.reasons],
    }
    db.execute(grades.insert().prefix_with("OR REPLACE"), values)
    db.execute(scores.delete().where(scores.c.case_id == case_id))
    if assessment.messages:
        db.execute(
            scores.insert(), [_score_values(case_id, *each) for each in enumerate(assessment.messages)]
        )


def load_grade(db: Connection, case_id: str) -> Assessment:
    """The assessment without its messages, which is quick however long the thread."""
    row = db.execute(grades.select().where(grades.c.case_id == case_id)).one()
    return Assessment(
        id=case_id,
        model=row.model,
        language=row.language,
        validity=row.validity,
        messages=(),
        severity=row.severity,
        probabilities=row.probabilities,
        priority=row.priority,
        urgent=row.urgent,
        episodes=tuple(Episode(**episode) for episode in row.episodes),
        reasons=tuple(Reason(**each | {"message_ids": tuple(each["message_ids"])}) for each in row.reasons),
    )


def load_assessment(db: Connection, case_id: str) -> Assessment:
    query = select(messages.c.id, scores).select_from(SCORED_MESSAGES).where(messages.c.case_id == case_id)
    rows = db.execute(query.order_by(messages.c.position))
    return replace(load_grade(db, case_id), messages=tuple(map(score_from, rows)))


def score_from(row: Row[Any]) -> MessageScore:
    labels, sentences = json.loads(row.weights)
    return MessageScore(
        id=row.id,
        abuse=row.abuse,
        flagged=row.flagged,
        cues=None if row.cues is None else cues_from(row.cues),
        urgent_cues=cues_from(row.urgent_cues),
        labels=labels,
        sentences=None if sentences is None else tuple(_sentence_from(*each) for each in sentences),
    )


def cues_from(stored: str) -> tuple[Cue, ...]:
    return cast(tuple[Cue, ...], tuple(stored.split()))


def _score_values(case_id: str, position: int, score: MessageScore) -> dict[str, object]:
    labels = score.labels and {name: _short(value) for name, value in score.labels.items()}
    sentences = score.sentences and [_sentence_values(sentence) for sentence in score.sentences]
    return {
        "case_id": case_id,
        "position": position,
        "abuse": score.abuse,
        "flagged": score.flagged,
        "cues": None if score.cues is None else " ".join(score.cues),
        "urgent_cues": " ".join(score.urgent_cues),
        "weights": json.dumps([labels, sentences], separators=(",", ":")),
    }


def _sentence_values(sentence: SentenceWeight) -> list[object]:
    words = [(word.start, word.end, _short(word.attention)) for word in sentence.words]
    return [sentence.start, sentence.end, _short(sentence.attention), words]


def _sentence_from(start: int, end: int, attention: float, words: list[list[Any]]) -> SentenceWeight:
    weights = tuple(WordWeight(start=first, end=last, attention=weight) for first, last, weight in words)
    return SentenceWeight(start=start, end=end, attention=attention, words=weights)


def _short(weight: float) -> float:
    """Three significant digits: weights outnumber words, and full precision would triple the file."""
    return float(f"{weight:.3g}")
