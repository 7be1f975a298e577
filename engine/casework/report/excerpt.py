"""Chooses the messages of a long chat that its report prints."""

from collections.abc import Iterable, Iterator

from engine.casework.case import Case

MOST_MESSAGES = 1_000
MOST_CHARACTERS = 300_000
CONTEXT = 2

_OPENING, _ENDING, _OF_WORST_EPISODE = 5, 20, 200


def chosen_positions(case: Case) -> list[int]:
    """Return every message if they fit, and otherwise the most pressing ones with their neighbours, in order."""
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


def _passages(case: Case) -> Iterator[Iterable[int]]:
    """Yield runs of positions, the most important first."""
    messages, scores = case.thread.messages, case.assessment.messages
    positions = {message.id: position for position, message in enumerate(messages)}

    def in_context(position: int) -> list[int]:
        answered = positions.get(messages[position].reply_to or "", position)
        return [position, answered, *range(position - CONTEXT, position + CONTEXT + 1)]

    worst, overruled = case.worst or range(0), case.overrules
    corrected = {positions[id] for id in (*overruled.flags, *overruled.cues) if id in positions}
    pressing = sorted(
        corrected | set(case.concerns),
        key=lambda position: (
            position not in corrected,
            not scores[position].urgent_cues,
            not scores[position].cues,
            position not in worst,
            -(scores[position].abuse or 0),
            position,
        ),
    )
    yield range(_OPENING)
    yield range(len(messages) - _ENDING, len(messages))
    yield from map(in_context, pressing)
    # With no verdict to go by, the latest messages are the likeliest reason for the case.
    yield worst[:_OF_WORST_EPISODE] if worst else reversed(range(len(messages)))
