"""Upstander's public Python interface. Everything else under `engine` may change between releases."""

from collections.abc import Sequence
from pathlib import Path

from engine.assessments import Assessment
from engine.errors import UpstanderError
from engine.threads import Message, Thread

__all__ = ["Assessment", "Message", "Thread", "UpstanderError", "read", "score"]


def read(*files: str | Path, encoding: str | None = None) -> list[Thread]:
    """Read the threads in any supported files, such as `read("class chat.txt")`.

    `encoding` names the text encoding of a file whose own can't be told.
    """
    from engine.readers import ReadOptions
    from engine.workspace.files import read_files, threads_in

    return threads_in(read_files(files, ReadOptions(encoding=encoding)))


def score(threads: Sequence[Thread], *, model: str | None = None, explain: bool = False) -> list[Assessment]:
    """Return one assessment per thread, as in `score(read("class chat.txt"))[0].severity`. Nothing is stored.

    `model` is a bundled model's name or a trained model's folder. `explain` adds each word's attention and
    attribution.
    """
    from engine.scoring.pipeline import assess

    return list(assess(threads, model=model, detail="attribution" if explain else "scores"))
