"""Writes a scenario's participants as the plain records of `roles --json` and of `engine.roles`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from engine.roles.analysis import Analysis
from engine.roles.definitions import TARGET
from engine.threads import Thread


def participant_records(analysis: Analysis, threads: Sequence[Thread]) -> list[dict[str, Any]]:
    """Return each participant's suggested role, with the messages that it rests on."""
    evidence = defaultdict(list)
    for person, key, message_id in analysis.evidence().itertuples(index=False):
        evidence[person].append((threads[int(key)].id, message_id))
    return [
        {
            "author": row.author if isinstance(row.author, str) else None,
            "name": row.name if isinstance(row.name, str) else None,
            "role": row.role,
            "side": row.side,
            "target": row.role == TARGET,
            "evidence": [message_id for _, message_id in evidence[row.Index]],
            "evidence_threads": [thread_id for thread_id, _ in evidence[row.Index]],
            "messages": row.messages,
            "attacks": row.attacks,
            "cluster": row.cluster if row.cluster >= 0 else None,
        }
        for row in analysis.people.itertuples()
    ]
