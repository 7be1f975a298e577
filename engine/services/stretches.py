"""The stretches that the Attention page reads: an episode of a case, typed lines, or an edited copy of either."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from engine.errors import InputError
from engine.services.cases import load_case
from engine.services.pseudonymised import for_the_lab
from engine.threads import Message, Thread

TYPED = "typed"
MOST_LINES = 400
MOST_TYPED_CHARACTERS = 20_000
# Occlusion scores a message once for each of its words, so its cost grows with the square of this.
LONGEST_MESSAGE = 2_000


def typed_thread(text: str) -> Thread:
    """One message a line."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) > MOST_LINES:
        raise InputError("Type at most {most} lines here; add a longer chat as a file.", most=MOST_LINES)
    return Thread(
        id=TYPED, messages=tuple(Message(id=f"m{at + 1}", text=line) for at, line in enumerate(lines))
    )


def stored_episodes(case_id: str) -> tuple[list[Thread], int]:
    """Each episode of a case as a thread of its own, and the number of the worst."""
    case = load_case(case_id)
    thread, episodes = for_the_lab(case.thread), case.assessment.episodes
    if not episodes:
        return [replace(thread, messages=thread.messages[:MOST_LINES])], 0
    place = {message.id: position for position, message in enumerate(case.thread.messages)}
    parts = [
        replace(thread, messages=thread.messages[place[one.first] : place[one.last] + 1]) for one in episodes
    ]
    return parts, episodes.index(case.assessment.worst_episode)


def shortened(thread: Thread) -> tuple[Thread, int]:
    """A copy with no message longer than `LONGEST_MESSAGE`, and how many were cut."""
    texts = {at: one.text for at, one in enumerate(thread.messages) if len(one.text) > LONGEST_MESSAGE}
    return edited(thread, texts), len(texts)


def edited(thread: Thread, texts: Mapping[int, str], dropped: Collection[int] = ()) -> Thread:
    """A copy with new `texts`, cut at `LONGEST_MESSAGE`, and without the `dropped` messages. Both go by position."""
    messages = (
        replace(message, text=texts[at][:LONGEST_MESSAGE]) if at in texts else message
        for at, message in enumerate(thread.messages)
        if at not in dropped
    )
    return replace(thread, messages=tuple(messages))
