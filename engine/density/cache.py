"""Keeps finished steps on disk, so that text is parsed once and a stopped study goes on."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from engine.errors import InputError

_RELEASE = version("upstander")


@dataclass(frozen=True)
class Step:
    """`seconds` is the processor time that it first took."""

    value: Any
    seconds: float


@dataclass(frozen=True)
class Cache:
    """Without a `folder` nothing is kept. Steps found in `earlier` folders are copied, as those may be deleted."""

    folder: Path | None = None
    earlier: Sequence[Path] = ()

    def step(self, inputs: object, work: Callable[[], Any]) -> Step:
        """`inputs` are all that the result depends on. Both must fit in JSON."""
        name = f"{fingerprint([_RELEASE, inputs])}.json"
        if self.folder and (step := _read(self.folder / name)):
            return step
        step = next(filter(None, (_read(folder / name) for folder in self.earlier)), None) or _timed(work)
        if self.folder:
            _write(step, self.folder / name)
        return step


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _timed(work: Callable[[], Any]) -> Step:
    started = time.process_time()
    return Step(work(), time.process_time() - started)


def _read(file: Path) -> Step | None:
    """A file that was cut short counts as missing."""
    try:
        return Step(*json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return None


def _write(step: Step, file: Path) -> None:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(json.dumps([step.value, step.seconds]), encoding="ascii")
    except OSError as error:
        raise InputError(
            "{folder} can't be used as a cache: {cause}.", folder=file.parent, cause=error.strerror
        ) from None
