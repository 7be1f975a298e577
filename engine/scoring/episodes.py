"""Cuts a long thread into episodes, so that one bad evening isn't lost in a year of homework questions."""

from collections.abc import Sequence
from itertools import pairwise

from engine.threads import Message, Thread, instant, is_crowd

# A crowd's comments are graded whole, as the training threads were. In a chat the same people keep writing.
_LONGEST_FOR_CROWD = 400
_SHORTEST, _LONGEST_FOR_CHAT = 8, 60
# A model that reads messages in context needs more of it, and isn't misled by the calm around a flare-up.
_SHORTEST_IN_CONTEXT, _LONGEST_IN_CONTEXT = 70, 120
_PAUSE_SECONDS = 6 * 3600
# A flare-up is three flagged messages or more, with few others between them.
_FLARE_UP, _CALM_BETWEEN, _MARGIN = 3, 4, 2


def cut_episodes(thread: Thread, flagged: Sequence[bool], *, in_context: bool = False) -> list[range]:
    """Return ranges that cover all the thread's messages, in order."""
    messages, is_chat = thread.messages, not is_crowd(thread)
    shortest, longest = (
        (_SHORTEST_IN_CONTEXT, _LONGEST_IN_CONTEXT) if in_context else (_SHORTEST, _LONGEST_FOR_CHAT)
    )
    longest = longest if is_chat else _LONGEST_FOR_CROWD
    if len(messages) <= longest:
        return [range(len(messages))]

    pauses = [0.0, *(_pause(before, after) for before, after in pairwise(messages))]
    wanted = {index for index, pause in enumerate(pauses) if is_chat and pause >= _PAUSE_SECONDS}
    for flare_up in _flare_ups(flagged) if is_chat else ():
        wanted -= set(flare_up)
        wanted |= {flare_up.start, flare_up.stop}

    cuts = [0]
    for cut in (*sorted(cut for cut in wanted if cut <= len(messages) - shortest), len(messages)):
        while cut - cuts[-1] > longest:
            places = range(cuts[-1] + longest // 2, min(cuts[-1] + longest, cut - longest // 2) + 1)
            cuts.append(max(reversed(places), key=pauses.__getitem__))
        if cut - cuts[-1] >= shortest or cut == len(messages):
            cuts.append(cut)
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _pause(before: Message, after: Message) -> float:
    return instant(after.time) - instant(before.time) if before.time and after.time else 0.0


def _flare_ups(flagged: Sequence[bool]) -> list[range]:
    groups: list[list[int]] = []
    for index in (index for index, flag in enumerate(flagged) if flag):
        if not groups or index - groups[-1][-1] - 1 > _CALM_BETWEEN:
            groups.append([])
        groups[-1].append(index)
    return [
        range(max(group[0] - _MARGIN, 0), group[-1] + _MARGIN + 1)
        for group in groups
        if len(group) >= _FLARE_UP
    ]
