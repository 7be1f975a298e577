"""Defines the errors that a user can act on. Each is one sentence that names the cause."""

import os
import re
import sys
from collections.abc import Mapping

from engine.assets import IN_CHECKOUT
from engine.phrases import Phrase

# An error names the option that would mend it in brackets, as in "choose one (--column text=HEADING)".
_OPTION = re.compile(r" \((--[a-z-]+)(?: [^()]*)?\)")


def naming_controls(text: str, controls: Mapping[str, str]) -> str:
    """Return an error's words with a page's or a function's own `controls` in place of the command's flags."""
    return _OPTION.sub(lambda found: f" ({controls[found[1]]})" if found[1] in controls else "", text)


def install_line(extra: str) -> str:
    """Return the command that adds an extra. After a launcher, a bare pip would install into another Python."""
    if launcher := os.environ.get("UPSTANDER_LAUNCHER"):
        return f"{launcher} install {extra}"
    if IN_CHECKOUT:
        return f'pip install -c constraints.txt -e ".[{extra}]"'
    # This Python already has Upstander, so its pip adds only the extra's packages.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} -m pip install "upstander[{extra}]"'


class UpstanderError(Exception):
    """Carries a sentence for the user: a command prints it and exits 2, and a page translates it."""

    def __init__(self, template: str, /, **params: object) -> None:
        super().__init__(template)
        self.phrase = Phrase(template, params)

    def __str__(self) -> str:
        return str(self.phrase)


class InputError(UpstanderError):
    """A file, option or typed value can't be used."""


class ModelError(UpstanderError):
    """A model can't be found, loaded or trained."""


class WorkspaceError(UpstanderError):
    """The workspace can't be opened or changed."""


class BusyError(WorkspaceError):
    """The workspace is locked for now by long work."""


class AccessError(UpstanderError):
    """The account is not allowed to do what it asked for."""
