"""Who abuses whom in an episode: many against one, or two against each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.text import fold, words
from engine.threads import Message, Thread

_LARGEST_CAST = 60


@dataclass(frozen=True)
class Dynamics:
    """`aimed` are the flagged messages that answer or name one person who doesn't hit back in kind."""

    abusers: int
    quarrel: bool
    aimed: tuple[Message, ...]

    @property
    def against_one(self) -> int:
        return len({message.author for message in self.aimed})


def find_dynamics(thread: Thread, episode: range, flagged: Sequence[Message]) -> Dynamics:
    abuse_by = Counter(message.author for message in flagged if message.author)
    leaders = [count for _, count in abuse_by.most_common(2)]
    quarrel = (
        len(leaders) == 2 and leaders[1] >= max(2, leaders[0] / 3) and sum(leaders) >= 0.8 * len(flagged)
    )
    if quarrel or len(abuse_by) < 2:
        return Dynamics(len(abuse_by), quarrel, ())

    messages = thread.messages[episode.start : episode.stop]
    author_of = {message.id: message.author for message in messages}
    cast = list(dict.fromkeys(message.author for message in messages if message.author))
    names = {author: fold(thread.name_of(author)) for author in cast} if len(cast) <= _LARGEST_CAST else {}
    aimed_at: dict[str, list[Message]] = {}
    for message in flagged:
        answered = author_of.get(message.reply_to or "")
        for target in dict.fromkeys([answered, *_named(message.text, names)]):
            if target and message.author not in (target, None):
                aimed_at.setdefault(target, []).append(message)
    one_sided = [aimed for target, aimed in aimed_at.items() if 2 * abuse_by[target] <= len(aimed)]
    aimed = max(one_sided, key=lambda aimed: len({message.author for message in aimed}), default=[])
    return Dynamics(len(abuse_by), False, tuple(aimed))


def _named(text: str, names: dict[str, str]) -> list[str]:
    """A name in an alphabet counts only as a whole word, so that Al isn't found in "always"."""
    folded = fold(text)
    found = [author for author, name in names.items() if len(name) > 1 and name in folded]
    forms = (
        f" {' '.join(word.form for word in words(text, 'en'))} "
        if any(_is_latin(names[one]) for one in found)
        else ""
    )
    return [author for author in found if not _is_latin(names[author]) or f" {names[author]} " in forms]


def _is_latin(name: str) -> bool:
    return name.replace(" ", "").isalnum() and max(name) < "\u2000"
