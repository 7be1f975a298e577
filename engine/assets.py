"""Locates the bundled weights, word lists and demo files."""

from pathlib import Path

_ENGINE = Path(__file__).parent
_CHECKOUT = _ENGINE.parent

ASSETS = _CHECKOUT / "assets" if (_CHECKOUT / "pyproject.toml").exists() else _ENGINE / "_assets"
