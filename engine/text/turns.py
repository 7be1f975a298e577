"""Reads a thread's structure: who wrote each message, when, and whom it answers or names."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.text.mentions import Mentions, Named
from engine.threads import Thread, instant, is_crowd


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A message's place in its thread. `answered` is the author of the message `reply_to`.

    A forward has no `author`. `other` is the other person in a chat of two, and `time` is in seconds.
    """

    id: str
    author: str | None
    time: float | None
    reply_to: str | None
    answered: str | None
    named: Named
    other: str | None

    @property
    def addressee(self) -> str | None:
        """The person whom the message is plainly for, without reading what it says."""
        return self.answered or next(iter(self.named.surely), self.other)


def turns_of(thread: Thread, places: Iterable[int] | None = None) -> list[Turn]:
    """Return a turn for each of the thread's messages, or for those at `places`."""
    author_of = {message.id: message.author for message in thread.messages}
    authors = [author for author in dict.fromkeys(author_of.values()) if author]
    mentions = Mentions({author: thread.name_of(author) for author in authors}, crowd=is_crowd(thread))
    other = dict(zip(authors, reversed(authors), strict=True)) if len(authors) == 2 else {}
    return [
        Turn(
            id=message.id,
            author=message.writer,
            time=instant(message.time) if message.time else None,
            reply_to=message.reply_to,
            answered=answered if answered != message.writer else None,
            named=mentions.find(message.text, message.writer) if authors else Named(),
            other=other.get(message.writer or ""),
        )
        for message in (thread.messages if places is None else (thread.messages[at] for at in places))
        for answered in [author_of.get(message.reply_to or "")]
    ]
