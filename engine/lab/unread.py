"""Finds the messages that a model didn't read, so that no figure passes over them in silence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from engine.assessments import Assessment
from engine.models.base import Prepared, Scored, Unread, prepare_thread
from engine.models.card import Card
from engine.scoring.pipeline import foreign_places
from engine.threads import Thread

WHY_UNREAD: Mapping[Unread, str] = {
    "cut_short": "past the length that the model reads",
    "unknown_tokens": "mostly outside the model's vocabulary",
    "language": "in a language that the model doesn't know",
    "not_assessed": "not assessed",
    "no_answer": "without a prediction",
}


@dataclass(frozen=True, kw_only=True)
class UnreadItem:
    """A thread or message that a model didn't read whole. `messages` are the ids of a thread's unread ones."""

    id: str
    why: Unread
    messages: Sequence[str] = ()


def unread_places(
    card: Card, messages: Sequence[Prepared], result: Assessment, scores: Sequence[Scored] = ()
) -> dict[int, Unread]:
    """Return why the model didn't read each message that it didn't, by its place.

    Where several episodes were cut short, which of their messages were lost isn't known.
    """
    if result.validity == "not_assessed":
        return dict.fromkeys(range(len(messages)), "not_assessed")
    places: dict[int, Unread] = {at: one.unread for at, one in enumerate(scores) if one.unread}
    for reason in result.reasons:
        if reason.code == "unread_messages":
            places |= dict.fromkeys(foreign_places(card, messages), "language")
        elif reason.code == "cut_short" and len(result.episodes) == 1:
            # The reason names the first message if that was cut, and only counts the last ones.
            first = len(reason.message_ids)
            last = range(len(messages) + first - reason.params["count"], len(messages))
            places |= dict.fromkeys([*range(first), *last], "cut_short")
    return dict(sorted(places.items()))


def unread_in(card: Card, thread: Thread, result: Assessment) -> list[UnreadItem]:
    """Return an entry for each cause that kept the model from reading all of a thread."""
    if result.validity == "not_assessed":
        return [UnreadItem(id=thread.id, why="not_assessed")]
    codes = {reason.code for reason in result.reasons} & {"cut_short", "unread_messages"}
    places = unread_places(card, prepare_thread(thread), result) if codes else {}
    groups = by_cause((thread.messages[at].id, why) for at, why in places.items())
    if "cut_short" in codes:
        groups.setdefault("cut_short", [])
    return [UnreadItem(id=thread.id, why=why, messages=ids) for why, ids in groups.items()]


def by_cause(unread: Iterable[tuple[str, Unread]]) -> dict[Unread, list[str]]:
    """Group ids by why they weren't read."""
    groups: dict[Unread, list[str]] = {}
    for id, why in unread:
        groups.setdefault(why, []).append(id)
    return groups


def unread_lines(model: str, unread: Iterable[UnreadItem], items: str) -> list[str]:
    """Return a line for each cause, which names the first few of the `items` that the model didn't read."""
    groups = by_cause((one.id, one.why) for one in unread)
    return [
        f"Not read in full by {model} ({WHY_UNREAD[why]}): {items} {first_few(ids)}."
        for why, ids in groups.items()
    ]


def first_few(ids: Sequence[str], most: int = 10) -> str:
    """Return the first ids, and how many more there are."""
    return ", ".join(ids[:most]) + f" and {len(ids) - most:,} more" * (len(ids) > most)
