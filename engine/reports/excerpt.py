"""Chooses what to print of a chat that is too long to print whole."""

from collections.abc import Iterable, Iterator

from engine.reports.casefile import CaseFile

MOST_MESSAGES = 1_000
MOST_CHARACTERS = 300_000
CONTEXT = 2

_OPENING, _ENDING, _OF_WORST_EPISODE = 5, 20, 200


def chosen_positions(case: CaseFile) -> list[int]:
    """Every message if they fit, and otherwise the most pressing ones with their neighbours, in order."""
    sizes = [len(message.text) for message in case.thread.messages]
    if len(sizes) <= MOST_MESSAGES and sum(sizes) <= MOST_CHARACTERS:
        return list(range(len(sizes)))
    chosen: set[int] = set()
    room = MOST_CHARACTERS
    for passage in _passages(case):
        for position in passage:
            if 0 <= position < len(sizes) and position not in chosen and sizes[position] <= room:
                chosen.add(position)
                room -= sizes[position]
                if len(chosen) == MOST_MESSAGES:
                    return sorted(chosen)
    return sorted(chosen)


def _passages(case: CaseFile) -> Iterator[Iterable[int]]:
    """The most important first."""
    messages, scores = case.thread.messages, case.assessment.messages
    positions = {message.id: position for position, message in enumerate(messages)}

    def in_context(position: int) -> list[int]:
        answered = positions.get(messages[position].reply_to or "", position)
        return [position, answered, *range(position - CONTEXT, position + CONTEXT + 1)]

    episode = case.assessment.worst_episode
    worst = range(positions[episode.first], positions[episode.last] + 1) if episode else range(0)
    corrected = {positions[id] for id in (*case.flags, *case.cues) if id in positions}
    pressing = sorted(
        corrected | set(filter(case.is_worrying, range(len(messages)))),
        key=lambda position: (
            position not in corrected,
            not scores[position].urgent_cues,
            not case.cues_at(position),
            position not in worst,
            -(scores[position].abuse or 0),
            position,
        ),
    )
    yield range(_OPENING)
    yield range(len(messages) - _ENDING, len(messages))
    yield from map(in_context, pressing)
    # With no verdict to go by, the latest messages are the likeliest reason for the case.
    yield worst[:_OF_WORST_EPISODE] if episode else reversed(range(len(messages)))
