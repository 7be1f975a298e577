"""Who abuses whom in an episode: many against one, or two against each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.threads import Message, Thread
from engine.triage.mentions import Mentions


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
    mentions = Mentions({author: thread.name_of(author) for author in author_of.values() if author})
    aimed_at: dict[str, list[Message]] = {}
    for message in flagged:
        if message.author is not None:
            for target in mentions.targets(message, author_of.get(message.reply_to or "")):
                aimed_at.setdefault(target, []).append(message)
    one_sided = [aimed for target, aimed in aimed_at.items() if 2 * abuse_by[target] <= len(aimed)]
    aimed = max(one_sided, key=lambda aimed: len({message.author for message in aimed}), default=[])
    return Dynamics(len(abuse_by), False, tuple(aimed))
