"""Finds pupils by any of their names, on their own page and beside the inbox's search."""

import streamlit as st

from dashboard.components.account import preferences
from dashboard.components.chips import meta, section
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.text import as_html
from engine.casework.platforms import platform_name
from engine.casework.pupils import MOST_FOUND, FoundPupil, attacked_lately, find_pupils

_NAMES_SHOWN, _BESIDE_INBOX = 6, 5


def show_search() -> None:
    """Ask for a name and list who has it. Until then, list those who seem to be attacked in open cases."""
    if preferences().pseudonymise:
        st.info(_("Switch off “Hide names” to search, or open a case and click a name."))
        return
    label = _("Find a pupil by any name, nickname or account")
    name = st.text_input(label, key="pupil-search", icon=":material/search:", persist_state="session").strip()
    found = find_pupils(name) if name else attacked_lately()
    if not found:
        st.caption(_("Nobody has that name.") if name else _("Or open a case and click a name."))
        return
    heading = "" if name else section(_("Seem to be attacked in open cases"))
    st.html(heading + "".join(f'<div class="up-event">{pupil_html(pupil)}</div>' for pupil in found))
    if len(found) == MOST_FOUND:
        st.caption(_("There may be more. Type more of the name to find them."))


def show_matching_pupils(search: str) -> None:
    """Link to the records of the pupils whom the inbox's search names."""
    place = st.container(key="notices_pupils")
    if preferences().pseudonymise or not (found := find_pupils(search)[:_BESIDE_INBOX]):
        return
    links = "".join(
        f"<span>{_record_link(pupil)} {meta(platform_name(pupil.case.platform))}</span>" for pupil in found
    )
    place.html(f'<div class="up-row">{meta(_("Pupils with this name:"))}{links}</div>')


def pupil_html(pupil: FoundPupil) -> str:
    """Return the HTML of a link to a record, with what tells it from a namesake's."""
    case = pupil.case
    about = meta(
        case.group,
        platform_name(case.platform),
        case.label,
        _("Cases: {count}").format(count=pupil.case_count),
    )
    names = meta(*pupil.names[1:_NAMES_SHOWN])
    return (
        f'<div class="up-clip"><b>{_record_link(pupil)}</b> {names}</div><div class="up-clip">{about}</div>'
    )


def _record_link(pupil: FoundPupil) -> str:
    return link(f"<bdi>{as_html(pupil.names[0])}</bdi>", "person", id=pupil.person)
