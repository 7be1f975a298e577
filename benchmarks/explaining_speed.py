"""`score --explain` on a post with 50 comments, from the start of the process to its end."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.results import publish
from benchmarks.scoring_speed import command, write
from engine.lab.data.corpora import sccd, toxic_spans
from engine.scoring.pipeline import model_version
from engine.threads import Message, Thread

MESSAGES = 51


def main() -> None:
    """Time the explanations of an English and a Chinese thread, and publish the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    comments = (
        Message(id=str(at), text=one.text) for at, one in enumerate(toxic_spans(data).test[:MESSAGES])
    )
    # The peak is that of the largest child so far, so Chinese, which also loads a dictionary, comes last.
    threads = {
        "english": Thread(id="english", messages=tuple(comments)),
        "chinese": next(thread for thread in sccd(data) if len(thread.messages) == MESSAGES),
    }
    figures: dict[str, object] = {"version": model_version()}
    with tempfile.TemporaryDirectory() as folder:
        for name, thread in threads.items():
            characters = sum(len(message.text) for message in thread.messages)
            file = write(Path(folder) / f"{name}.jsonl", [thread])
            before = processor_seconds()
            measured = command(file, "--explain")
            used = round(processor_seconds() - before, 1)
            figures[name] = {"characters": characters, "processor_seconds": used} | measured
    publish("explaining_speed", figures)


def processor_seconds() -> float:
    """Of the commands that have ended."""
    return os.times().children_user + os.times().children_system


if __name__ == "__main__":
    main()
