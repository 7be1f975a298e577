"""Moves and removes files that another program may have open, which Windows refuses until they are closed.

A virus scanner or the search index opens each new file for a moment, so a refusal is often over in a second.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 5 if sys.platform == "win32" else 0


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder. A file replaces the one at `target`."""
    _patiently(lambda: source.replace(target))


def remove(path: Path) -> None:
    """Remove a file, if it is there."""
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(change: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.05)
