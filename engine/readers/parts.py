"""A thread that several files each hold a part of, such as a post and its comments."""

from dataclasses import replace

from engine.threads import Thread, instant


def are_parts(first: Thread, second: Thread) -> bool:
    return {message.id for message in first.messages}.isdisjoint(message.id for message in second.messages)


def joined(first: Thread, second: Thread) -> Thread:
    messages = first.messages + second.messages
    if all(message.time for message in messages):
        messages = tuple(sorted(messages, key=lambda message: instant(message.time) if message.time else 0))
    return replace(
        first,
        messages=tuple(sorted(messages, key=lambda message: message.id != first.id)),
        title=first.title or second.title,
        profiles={**second.profiles, **first.profiles},
        markers=first.markers + second.markers,
    )
