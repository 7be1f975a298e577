"""Offers reports, briefs and the inbox's export as downloads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.download import offer_download
from dashboard.components.language import _, current_language, translator
from dashboard.components.links import button_to
from dashboard.components.screen import Screen
from dashboard.components.text import show_text
from engine.casework.case import list_cases
from engine.casework.inbox import Filters
from engine.casework.picks import Subject
from engine.casework.pictures import has_pictures
from engine.workspace.audit import Action
from engine.workspace.schema import CaseSummary

if TYPE_CHECKING:
    from engine.privacy.pseudonyms import PossibleName

_DOCUMENTS = {"pdf": "PDF", "html": "HTML"}
_LONG_CHAT = 1_000
_MOST_REVIEWED = 100


def offer_report(case: CaseSummary) -> None:
    """Show the way to a case's brief, and the menu that makes its full report."""
    offer_brief_page(case.id)
    popover = st.popover(_("Report"), icon=":material/description:", key="report", on_change="rerun")
    if not popover.open:
        return
    from engine.casework.report.build import case_report, names_to_review

    with popover:
        hidden = st.toggle(_("Hide names in the report"), preferences().pseudonymise, key="report-hidden")
        whole = case.message_count > _LONG_CHAT and st.toggle(_("The whole chat, not an excerpt"))
        pictures = has_pictures(case.id) and st.toggle(
            _("Include the screenshots"),
            disabled=hidden,
            help=_("Screenshots show real names, so a report with names hidden can't have them."),
            key=f"report-pictures-{case.id}-{hidden}",
        )
        review = partial(names_to_review, case.id, whole=whole, translate=translator())
        also = _ask_names(case.id, (case.revision, case.message_count, whole), review) if hidden else []
        make = partial(
            case_report,
            case.id,
            pseudonymise=hidden,
            also_hide=also,
            whole=whole,
            pictures=pictures and not hidden,
            translate=translator(),
            language=current_language(),
        )
        action: Action = "pseudonymised_report" if hidden else "report"
        _buttons(make, f"case-{case.id}", _DOCUMENTS, action, [case.id])


def offer_brief_page(id: str) -> None:
    """Show the button that leads to the brief of a case or a pupil."""
    about = _("Two pages for a meeting")
    button_to(_("Brief"), "brief", {"id": id}, icon=":material/summarize:", key="brief", help=about)


def offer_brief(subject: Subject) -> None:
    """Show the menu that makes a brief, and says what it leaves out."""
    popover = st.popover(
        _("Download"), icon=":material/download:", key="download", type="primary", on_change="rerun"
    )
    if not popover.open:
        return
    from engine.casework.report.build import brief_names_to_review, brief_of, rendered

    with popover:
        notes = st.toggle(_("Include private notes"), key=f"brief-notes-{subject.id}")
        hidden = st.toggle(_("Hide names in the brief"), preferences().pseudonymise, key="brief-hidden")
        review = partial(brief_names_to_review, subject.id, notes=notes, translate=translator())
        basis = subject.summary, subject.picks, len(subject.concerns), notes
        also = _ask_names(subject.id, basis, review) if hidden else []
        write = partial(
            brief_of,
            subject.id,
            notes=notes,
            pseudonymise=hidden,
            also_hide=also,
            translate=translator(),
            language=current_language(),
        )
        case_ids: list[str] = []

        def make(format: Any) -> bytes:
            brief = write()
            case_ids[:] = brief.case_ids
            return rendered(brief.document, format)

        _buttons(
            make, f"brief-{subject.id}", _DOCUMENTS, "pseudonymised_brief" if hidden else "brief", case_ids
        )
        with st.spinner(_("Fitting it on two pages…")):
            show_text(write().left_out, "caption")


def _ask_names(id: str, basis: object, review: Callable[[], Sequence["PossibleName"]]) -> list[str]:
    """Return the further names that the worker wants hidden. They are reviewed anew when the `basis` changes."""
    from engine.privacy.pseudonyms import CAN_MISS

    basis = id, basis, current_language()
    if st.session_state.get("name-review", [None])[0] != basis:
        with st.spinner(_("Looking for names…")):
            st.session_state["name-review"] = basis, review()
    also = _review_names(id, st.session_state["name-review"][1]) + st.multiselect(
        _("Also hide these names"),
        [],
        accept_new_options=True,
        placeholder=_("Type a name and press Enter"),
        key=f"also-hide-{id}",
        persist_state="session",
    )
    st.caption(_(CAN_MISS))
    return also


def _review_names(id: str, possible: Sequence["PossibleName"]) -> list[str]:
    """List what still looks like a name, and return what the worker has ticked to hide."""
    if not possible:
        st.caption(_("Nothing else in this report looks like a name."))
        return []
    st.markdown(f"**{_('These still look like names. Tick those to hide.')}**")
    screen, ticked = Screen({}, replace(preferences(), pseudonymise=False)), []
    with st.container(height=240 if len(possible) > 4 else "content", border=False, gap="xsmall"):
        for one in possible[:_MOST_REVIEWED]:
            # A name is letters, or has a star for a masked one.
            label = one.name.replace("*", r"\*") + (f" ({one.uses})" if one.uses > 1 else "")
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                if st.checkbox(label, key=f"hide-{id}-{one.name}", persist_state="session", width=140):
                    ticked.append(one.name)
                context = screen.html(one.context, offensive=True)
                st.html(f'<q class="up-text up-caption" dir="auto">{context}</q>')
    if len(possible) > _MOST_REVIEWED:
        st.caption(_("Rarer words that aren't listed: {count}").format(count=len(possible) - _MOST_REVIEWED))
    return ticked


def offer_inbox_export(filters: Filters) -> None:
    """Show the menu that exports the cases that fit the filters."""
    popover = st.popover(_("Export"), icon=":material/download:", key="export", on_change="rerun")
    if not popover.open:
        return
    from engine.casework.report.build import export_inbox

    with popover:
        st.caption(_("Every case that fits the search and the filters."))
        hidden = st.toggle(_("Hide names in the export"), preferences().pseudonymise, key="export-hidden")
        cases = list_cases(filters)
        make = partial(export_inbox, cases, pseudonymise=hidden, translate=translator())
        _buttons(
            make,
            f"inbox-{date.today()}",
            {"xlsx": "Excel", "csv": "CSV"},
            "inbox_export",
            [case.id for case in cases],
        )


def _buttons(
    make: Callable[[Any], bytes],
    stem: str,
    formats: dict[Any, str],
    action: Action,
    case_ids: Sequence[str],
) -> None:
    from engine.casework.report.build import MEDIA_TYPES

    with st.container(horizontal=True):
        for suffix, name in formats.items():
            offer_download(
                name,
                partial(make, suffix),
                f"{stem}.{suffix}",
                MEDIA_TYPES[suffix],
                to=["worker"],
                log=(action, lambda: case_ids),
            )
