"""A scenario's messages, each linked to its place in its case."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import streamlit as st

from dashboard.components.account import log_view, preferences
from dashboard.components.chips import meta
from dashboard.components.fields import ask_page
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.roles.definitions import COLOURS
from engine.roles.figures import Wording
from engine.roles.scenarios import Scenario

_PAGE = 25
_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class View:
    """A scenario as this worker sees it: in their language, with names hidden if they prefer."""

    scenario: Scenario
    words: Wording

    @cached_property
    def screen(self) -> Screen:
        typed = [
            *(event.label for event in self.scenario.events),
            *(case.label for case in self.scenario.cases),
        ]
        return Screen(self._names, preferences(), typed=typed)

    @cached_property
    def _names(self) -> dict[str, str]:
        """Everyone's name, with those of the targets who never write."""
        names = self.scenario.analysis.people["name"].dropna().to_dict()
        return names | {
            one.person: one.name for one in self.scenario.targets.values() if one.person not in names
        }

    def name(self, person: str) -> str:
        """Plain text."""
        return self.screen.name(person if person in self._names else None)

    def labels(self, people: Iterable[str]) -> dict[str, str]:
        """Names for a list to choose from, with namesakes numbered."""
        seen: Counter[str] = Counter()
        labels = {}
        for person in people:
            name = self.name(person)
            seen[name] += 1
            labels[person] = name if seen[name] == 1 else f"{name} ({seen[name]})"
        return labels

    def key(self, widget: str) -> str:
        """A widget's key, so that its value doesn't carry over to another scenario."""
        return f"{widget}-{self.scenario.name}"


def show_messages(view: View, rows: pd.DataFrame, key: str) -> None:
    """`rows` are from the analysis's messages, in the order to show."""
    body = st.container()
    page = ask_page(len(rows), _PAGE, key=view.key(f"{key}-{len(rows)}"))
    shown = rows.iloc[page]
    log_view(list(shown.thread), "quotations")
    quotes = "".join(_quote(view, row) for _index, row in shown.iterrows())
    body.html(f'<div class="up-quotes">{quotes}</div>')


def _quote(view: View, row: pd.Series) -> str:
    colour = COLOURS[view.scenario.analysis.people.role[row.person]]
    when = None if pd.isna(row.time) else f"{row.time:%Y-%m-%d %H:%M}"
    source = link(as_html(_("Open in its thread")), "case", style="up-meta", id=row.thread, message=row.id)
    text = view.screen.html(row.text, offensive=row.flagged or row.attack > 0, most=_LONGEST_QUOTE)
    return (
        f'<div class="up-message" style="--role:{colour}"><div class="up-row">'
        f"{meta(view.name(row.person), when)}{source}</div>"
        f'<div class="up-text" dir="auto">{text}</div></div>'
    )
