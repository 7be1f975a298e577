"""Inputs for a batch, and its output as a user would open it."""

import json
import time

import pandas as pd

from tests.builders import make_thread
from tests.cases import thread_file
from tests.tiny_models import CRUEL, KIND

MODEL = ("--model", "svm")


def chats(count, size=20, ids=()):
    lines = KIND + CRUEL
    return [
        make_thread(*(f"{lines[(number + at) % (6 + number % 5)]}{at}" for at in range(size)), id=id)
        for number, id in enumerate([*ids, *(f"t{number}" for number in range(count))])
    ]


def write(path, threads):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(thread_file(*threads))
    return path


def table(out, name):
    return pd.read_parquet(out / name)


def set_aside(out):
    return [json.loads(line) for line in (out / "set_aside.jsonl").read_text(encoding="utf-8").splitlines()]


def parts(out):
    return {file: file.stat().st_mtime_ns for file in out.glob("threads/*")}


def assert_exactly_once(out, threads):
    assert list(table(out, "threads").id) == [thread.id for thread in threads]
    found = list(table(out, "messages")[["thread_id", "id", "text"]].itertuples(index=False, name=None))
    assert found == [(thread.id, one.id, one.text) for thread in threads for one in thread.messages]


def wait_for(condition):
    """The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
