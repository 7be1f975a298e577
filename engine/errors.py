"""Defines the errors that a user can act on. Each is one sentence that names the cause."""

from engine.phrases import Phrase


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
