"""The pages, and which kinds of account may open each."""

from collections.abc import Collection
from dataclasses import dataclass

import streamlit as st

from dashboard.components.language import _
from engine.phrases import N_
from engine.services.sign_in import KIND_NAMES, Account, Kind


@dataclass(frozen=True)
class View:
    """A file in `views/`. One that isn't `listed` is reached by links alone."""

    name: str
    title: str
    icon: str
    listed: bool = True

    @property
    def file(self) -> str:
        return f"views/{self.name}.py"

    @property
    def url_path(self) -> str:
        return "" if self.name == "inbox" else self.name.replace("_", "-")


@dataclass(frozen=True)
class Section:
    title: str
    kinds: Collection[Kind]
    views: list[View]


SECTIONS = [
    Section(
        N_("Triage"),
        ["worker"],
        [
            View("inbox", N_("Inbox"), "inbox"),
            View("case", N_("Case"), "forum", listed=False),
            View("person", N_("Person"), "person", listed=False),
            View("add", N_("Add threads"), "upload_file"),
        ],
    ),
    Section(
        N_("Roles"),
        list(KIND_NAMES),
        [
            View("scenario", N_("Scenario"), "groups"),
            View("scenarios", N_("Compare scenarios"), "compare_arrows"),
            View("present", N_("Present"), "co_present"),
        ],
    ),
    Section(
        N_("Research"),
        ["researcher"],
        [
            View("attention", N_("Attention"), "highlight"),
            View("compare", N_("Compare models"), "leaderboard"),
            View("train", N_("Train"), "model_training"),
            View("text_lab", N_("Text lab"), "science"),
            View("clustering", N_("Clustering"), "scatter_plot"),
        ],
    ),
    Section(N_("Workspace"), ["worker"], [View("settings", N_("Settings"), "settings")]),
]


def navigation(account: Account | None) -> st.Page:
    """Every page is registered for everyone, so that a link to a closed one is refused and not lost."""
    kinds = account.kinds if account else frozenset()
    pages = {
        _(section.title): [
            st.Page(
                view.file,
                title=_(view.title),
                icon=f":material/{view.icon}:",
                url_path=view.url_path or None,
                default=not view.url_path,
                visibility="visible" if view.listed and kinds.intersection(section.kinds) else "hidden",
            )
            for view in section.views
        ]
        for section in SECTIONS
    }
    return st.navigation(pages, position="sidebar" if kinds else "hidden", expanded=True)


def kinds_for(page: st.Page) -> Collection[Kind]:
    return next(each.kinds for each in SECTIONS if any(view.url_path == page.url_path for view in each.views))


def first_page(account: Account) -> str:
    """Where someone starts who has no inbox."""
    return "views/attention.py" if "researcher" in account.kinds else "views/scenario.py"
