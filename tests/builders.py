"""Small builders for the threads that tests need."""

from datetime import datetime, timedelta

from engine.threads import Message, Thread

START = datetime(2024, 3, 9, 21, 0)


def make_thread(*texts, id="t1", authors=None, minutes=None, **fields):
    """Messages m1, m2… a minute apart, each by another author unless `authors` or `minutes` say otherwise."""
    messages = tuple(
        Message(
            id=f"m{index + 1}",
            text=text,
            author=authors[index] if authors else f"a{index + 1}",
            time=START + timedelta(minutes=minutes[index] if minutes else index),
        )
        for index, text in enumerate(texts)
    )
    return Thread(id=id, messages=messages, **fields)
