"""The turning points that people add to a scenario."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class KeyEvent:
    """`time` is on the scenario's own wall clock, without an offset."""

    time: datetime
    label: str
