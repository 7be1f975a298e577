"""Defines the callback through which long work tells a page, a command or a job how far it has come."""

from dataclasses import dataclass
from typing import Protocol


class Progress(Protocol):
    """Is told that `done` of `total` is finished, in units that the work chooses.

    `total` is 0 while it isn't known. `note` names the current stage, for work that has several.
    """

    def __call__(self, done: float, total: float, note: str = "", /) -> None: ...


def part_of(progress: Progress, start: float, end: float, whole: float, note: str = "") -> Progress:
    """Return the callback for a stage that takes `progress` from `start` to `end`, out of `whole`."""

    def report(done: float, total: float, _note: str = "") -> None:
        progress(start + (end - start) * done / (total or 1), whole, note)

    return report


@dataclass
class StepCounter:
    """Adds up the steps that several functions finish, and reports their sum to `progress`."""

    progress: Progress | None = None
    total: int = 0
    done: int = 0

    def advance(self, count: int) -> None:
        """Report that `count` more steps are finished."""
        if self.progress:
            self.done += count
            self.progress(self.done, self.total)


UNCOUNTED = StepCounter()
