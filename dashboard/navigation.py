"""Lists the pages, and which kinds of account may open each."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from dashboard.components.language import _
from engine.phrases import N_
from engine.workspace.accounts import KIND_NAMES, Account, Kind


@dataclass(frozen=True)
class PageEntry:
    """Describes a page. One that isn't `listed` is reached by links alone."""

    feature: str
    name: str
    title: str
    icon: str
    listed: bool = True

    @property
    def file(self) -> str:
        """Return the path of the page's script."""
        return f"views/{self.feature}/{self.name}/page.py"

    @property
    def url_path(self) -> str:
        """Return the page's address, which is empty for the inbox."""
        return "" if self.name == "inbox" else self.name.replace("_", "-")


@dataclass(frozen=True)
class PageGroup:
    """Groups pages under one heading of the sidebar, for the `kinds` of account that may open them."""

    title: str
    kinds: Collection[Kind]
    views: list[PageEntry]


SECTIONS = [
    PageGroup(
        N_("Triage"),
        ["worker"],
        [
            PageEntry("casework", "inbox", N_("Inbox"), "inbox"),
            PageEntry("casework", "case", N_("Case"), "forum", listed=False),
            PageEntry("casework", "brief", N_("Brief"), "summarize", listed=False),
            PageEntry("casework", "person", N_("Pupils"), "person_search"),
            PageEntry("casework", "add", N_("Add threads"), "upload_file"),
            PageEntry("casework", "settings", N_("Settings"), "settings"),
        ],
    ),
    PageGroup(
        N_("Caseload"), list(KIND_NAMES), [PageEntry("casework", "overview", N_("Overview"), "monitoring")]
    ),
    PageGroup(
        N_("Roles"),
        list(KIND_NAMES),
        [
            PageEntry("roles", "scenario", N_("Scenario"), "groups"),
            PageEntry("roles", "scenarios", N_("Compare scenarios"), "compare_arrows"),
            PageEntry("roles", "present", N_("Present"), "co_present"),
        ],
    ),
    PageGroup(
        N_("Research"),
        ["researcher"],
        [
            PageEntry("lab", "attention", N_("Attention"), "highlight"),
            PageEntry("lab", "compare", N_("Compare models"), "leaderboard"),
            PageEntry("lab", "label", N_("Label"), "rule"),
            PageEntry("lab", "train", N_("Train"), "model_training"),
            PageEntry("lab", "text_lab", N_("Text lab"), "science"),
            PageEntry("lab", "clustering", N_("Clustering"), "scatter_plot"),
        ],
    ),
]


def navigation(account: Account | None) -> st.Page:
    """Draw the sidebar's links and return the page that was asked for.

    Every page is registered for everyone, so that a link to a closed one is refused and not lost.
    """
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


def page_file(name: str) -> str:
    """Return a page's script, as `st.switch_page` and `st.page_link` take it."""
    return {view.name: view.file for section in SECTIONS for view in section.views}[name]


def kinds_for(page: st.Page) -> Collection[Kind]:
    """Return the kinds of account that may open a page."""
    return next(each.kinds for each in SECTIONS if any(view.url_path == page.url_path for view in each.views))


def first_page(account: Account) -> str:
    """Return the page on which an account without an inbox starts."""
    return page_file("attention" if "researcher" in account.kinds else "scenario")


class PageEnded(Exception):
    """Tells the entry script that a page has nothing more to draw."""


def end_page() -> NoReturn:
    """End the page here.

    After `st.stop`, Streamlit would keep the dialogs and fragments of the page before. A late click would then run
    one, which sends what it held and leaves the window blank.
    """
    raise PageEnded
