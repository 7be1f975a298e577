"""Upstander's public Python interface. Everything else under `engine` may change between releases."""

from collections.abc import Sequence
from pathlib import Path

from engine.assessments import Assessment
from engine.errors import UpstanderError
from engine.threads import Message, Thread

__all__ = ["Assessment", "Message", "Thread", "UpstanderError", "read", "score"]


def read(*files: str | Path, encoding: str | None = None) -> list[Thread]:
    """The threads in any supported files."""
    from engine.readers import ReadOptions
    from engine.workspace.files import read_files, threads_in

    return threads_in(read_files(files, ReadOptions(encoding=encoding)))


def score(threads: Sequence[Thread], *, model: str | None = None, explain: bool = False) -> list[Assessment]:
    """One assessment per thread, by a bundled model's name or a trained model's folder. Nothing is stored."""
    from engine.scoring.pipeline import assess

    return list(assess(threads, model=model, detail="attribution" if explain else "scores"))
