"""Locates the bundled weights, word lists and demo files."""

from pathlib import Path

_ENGINE = Path(__file__).parent
_CHECKOUT = _ENGINE.parent

IN_CHECKOUT = (_CHECKOUT / "pyproject.toml").exists()
ASSETS = _CHECKOUT / "assets" if IN_CHECKOUT else _ENGINE / "_assets"
