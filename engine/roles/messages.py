"""Turns a scenario into one table with a row for each message, so that all later steps are vectorised."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo
from itertools import chain

import numpy as np
import pandas as pd

from engine.assessments import BEHAVIOURS
from engine.roles.chat_roles import doubtful_attacks
from engine.roles.conduct import Cast, Conduct, chat_conduct, crowd_conduct
from engine.roles.lexicon import word_lists
from engine.roles.signals import ReadThread, Signal

# By thread key, the person behind each author. Merged aliases share a person.
People = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class MessageTable:
    """Holds a scenario's messages and targets.

    Times are on the wall clock of `zone`, or as written if there is none.
    """

    rows: pd.DataFrame
    targets: frozenset[str]
    zone: tzinfo | None


def message_table(threads: Sequence[ReadThread], people: People) -> MessageTable:
    """Build the table. Each thread's target is its assessment's."""
    speakers: list[str] = []
    conducts: list[Conduct] = []
    at_target: list[bool] = []
    attacked: list[str | None] = []
    targets: set[str] = set()
    for read in threads:
        cast = _cast(read, people[read.key])
        found = (chat_conduct if read.is_chat else crowd_conduct)(read, cast)
        speakers += cast.speakers
        conducts += found
        scores = (signal.score for signal in read.signals)
        attacked += (cast.people.get(one.aimed_at or "") if one.flagged else None for one in scores)
        own_targets = {cast.people[read.target]} if read.target else set()
        targets |= own_targets
        # Where no member is the target, a message that is aimed at no member may be aimed at an absent one.
        at_target += (conduct.at in own_targets if own_targets else not conduct.at for conduct in found)

    signals = [signal for read in threads for signal in read.signals]
    messages = [signal.message for signal in signals]
    sizes = [len(read.signals) for read in threads]
    offsets = (message.time.utcoffset() for message in messages if message.time)
    zone = next((timezone(offset) for offset in offsets if offset is not None), None)
    rows = pd.DataFrame(
        {
            "thread": np.repeat(np.array([read.key for read in threads], dtype=object), sizes),
            "in_chat": np.repeat(np.array([read.is_chat for read in threads], dtype=bool), sizes),
            "id": _objects([message.id for message in messages]),
            "person": _objects(speakers),
            "author": _objects([message.author for message in messages]),
            "text": _objects([message.text for message in messages]),
            "time": pd.to_datetime([_wall_clock(message.time, zone) for message in messages]).as_unit("us"),
            "length": np.array([len(message.text.encode(errors="replace")) for message in messages]),
            "likes": np.array([message.likes for message in messages], dtype=float),
            "reposts": np.array([message.reposts for message in messages], dtype=float),
            "abuse": np.array([signal.score.abuse for signal in signals], dtype=float),
            "flagged": np.array([bool(signal.score.flagged) for signal in signals], dtype=bool),
            "cued": np.array([bool({*signal.score.urgent_cues} - {"self_harm"}) for signal in signals], bool),
            "ruled": np.array([signal.ruling is not None for signal in signals], dtype=bool),
            "stance": _objects([signal.score.stance for signal in signals]),
            "attack": np.array(list(map(_attack, signals, conducts)), dtype=float),
            "defends": np.array([conduct.defends for conduct in conducts], dtype=bool),
            "at": _objects([conduct.at for conduct in conducts]),
            # Whom the case counts the message against, which follows a named target in a crowd too.
            "attacked": _objects(attacked),
            "at_target": np.array(at_target, dtype=bool),
        }
    )
    harmless = np.repeat(np.array([read.severity == "none" for read in threads], dtype=bool), sizes)
    rows["doubtful"] = doubtful_attacks(rows, harmless)
    behaviours = pd.DataFrame([signal.score.behaviours or {} for signal in signals], columns=list(BEHAVIOURS))
    words = _word_counts([signal.groups for signal in signals]).rename(columns={"insult": "listed_insult"})
    return MessageTable(rows.join([behaviours.astype(float).fillna(0.0), words]), frozenset(targets), zone)


def comment_key(thread_key: str, message_id: str) -> str:
    """Return the key of a comment without an author, which stands for a person of its own."""
    return f"{thread_key}/{message_id}"


def _cast(read: ReadThread, people: Mapping[str, str]) -> Cast:
    return Cast(
        people=people,
        speakers=[
            people[message.author] if message.author else comment_key(read.key, message.id)
            for message in read.thread.messages
        ],
        named=[tuple(people[author] for author in signal.named) for signal in read.signals],
    )


def _attack(signal: Signal, conduct: Conduct) -> float:
    return conduct.attack if signal.ruling is None else float(signal.ruling)


def _objects(values: Sequence[str | None]) -> pd.Series:
    """Return a column that shares its strings with the threads instead of copying them."""
    return pd.Series(values, dtype=object)


def _wall_clock(time: datetime | None, zone: tzinfo | None) -> datetime | None:
    return time.astimezone(zone).replace(tzinfo=None) if time and time.tzinfo else time


def _word_counts(groups: Sequence[tuple[str, ...]]) -> pd.DataFrame:
    names = [*word_lists("en"), "extended_insult"]
    columns = pd.Index(names).get_indexer(pd.Index(list(chain.from_iterable(groups)), dtype=object))
    rows = np.repeat(np.arange(len(groups)), [len(found) for found in groups])
    counts = np.zeros((len(groups), len(names)), dtype=np.int32)
    np.add.at(counts, (rows[columns >= 0], columns[columns >= 0]), 1)
    return pd.DataFrame(counts, columns=names)
