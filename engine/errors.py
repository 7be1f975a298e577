"""The errors that a user can act on. Each is one sentence that names the cause."""

from engine.phrases import Phrase


class UpstanderError(Exception):
    """Shown to the user as it is: a command exits 2, a page shows it in the interface's language."""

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
    """Long work holds the workspace for now."""


class AccessError(UpstanderError):
    """An account may not do that."""
