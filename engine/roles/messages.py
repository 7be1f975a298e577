"""A scenario as one table with a row for each message. Everything after this is vectorised."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo
from itertools import chain

import numpy as np
import pandas as pd

from engine.roles.chat_rules import chat_stances
from engine.roles.lexicon import word_lists
from engine.roles.signals import ReadThread, Signal
from engine.roles.stance import Cast, Stance, crowd_stances

# By thread key, the person behind each author. Merged aliases share a person.
People = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class MessageTable:
    """Times in `rows` are on the wall clock of `zone`, or as written when no time has an offset."""

    rows: pd.DataFrame
    targets: frozenset[str]
    zone: tzinfo | None


def message_table(threads: Sequence[ReadThread], people: People, chosen: Collection[str]) -> MessageTable:
    """`chosen` are the targets that a worker set, who replace the guess in each thread that they wrote in."""
    speakers: list[str] = []
    stances: list[Stance] = []
    targets = set(chosen)
    for read in threads:
        cast = _cast(read, people[read.key])
        found, aimed_at = (chat_stances if read.is_chat else crowd_stances)(read, cast, chosen)
        speakers += cast.speakers
        stances += found
        targets |= aimed_at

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
            "flagged": np.array([signal.flagged for signal in signals], dtype=bool),
            "cued": np.array([bool({*signal.score.urgent_cues} - {"self_harm"}) for signal in signals], bool),
            "attack": np.array(list(map(_attack, signals, stances)), dtype=float),
            "defends": np.array([stance.defends for stance in stances], dtype=bool),
            "at": _objects([stance.at for stance in stances]),
        }
    )
    return MessageTable(
        rows.join(_word_counts([signal.groups for signal in signals])), frozenset(targets), zone
    )


def comment_key(thread_key: str, message_id: str) -> str:
    """A comment without an author stands for a person of its own."""
    return f"{thread_key}/{message_id}"


def _cast(read: ReadThread, people: Mapping[str, str]) -> Cast:
    return Cast(
        speakers=[
            people[message.author] if message.author else comment_key(read.key, message.id)
            for message in read.thread.messages
        ],
        named=[tuple(people[author] for author in signal.named) for signal in read.signals],
    )


def _attack(signal: Signal, stance: Stance) -> float:
    return stance.attack if signal.ruling is None else float(signal.ruling)


def _objects(values: Sequence[str | None]) -> pd.Series:
    """A column that shares its strings with the threads instead of copying them."""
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
