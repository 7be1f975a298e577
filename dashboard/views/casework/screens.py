"""Shows text and people from several cases on one page."""

from collections.abc import Iterable

from dashboard.components.account import log_view
from dashboard.components.screen import Screen
from engine.casework.pupils import PupilRecord, Setting, setting_of
from engine.workspace.settings import Preferences


class CaseScreens:
    """Holds a screen for each case that a page shows. Only those cases are loaded, and logged as seen."""

    def __init__(self, chosen: Preferences) -> None:
        self.chosen = chosen
        self._screens: dict[str, Screen] = {}

    def load(self, case_ids: Iterable[str], positions: Iterable[tuple[str, int]] = ()) -> Setting:
        """Load some cases and messages in order to show them."""
        setting = setting_of(case_ids, positions)
        log_view(setting.cases, "quotations")
        for case_id in setting.names.keys() - self._screens.keys():
            self._screens[case_id] = Screen(setting.names[case_id], self.chosen)
        return setting

    def screen(self, case_id: str) -> Screen:
        """Return the screen for the messages and people of a case that was loaded."""
        return self._screens[case_id]

    def name_of(self, record: PupilRecord) -> str:
        """Return a pupil's name, or while names are hidden their pseudonym in their first case."""
        first = record.appearances[0]
        self.load([first.case_id])
        return self.screen(first.case_id).name(first.author) if self.chosen.pseudonymise else record.name

    def typed(self, texts: Iterable[str]) -> Screen:
        """Return the screen for these titles and notes, which may name people of any case."""
        return Screen({}, self.chosen, typed=list(texts))
