"""Chooses the set and the rater, and makes a new set from a file or from copies of cases."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.components.account import logged_name, preferences, require
from dashboard.components.actions import Action
from dashboard.components.notices import show_notices
from dashboard.components.own_jobs import show_progress
from dashboard.components.receipts import show_receipt
from dashboard.components.text import show_text
from dashboard.views.lab.controls import case_label, kept, show_refusal
from dashboard.views.lab.source import loaded, upload_threads
from engine.casework.case import list_cases
from engine.errors import UpstanderError
from engine.lab.labelling import sets
from engine.lab.labelling.rating import raters_of
from engine.lab.labelling.sets import LabellingSet
from engine.privacy.pseudonyms import CAN_MISS
from engine.readers.receipt import Skip

_NEW = "new"
_FILE, _CASES = "A file", "Copies of stored cases"


def choose_set(row: DeltaGenerator) -> LabellingSet | None:
    """Return the set in the page's address, or else the newest. None stands for a new one."""
    found = {one.id: one for one in sets.sets_of(require("researcher"))}
    names = {id: one.title for id, one in found.items()} | {_NEW: "A new set…"}
    wanted = st.query_params.get("set") or next(iter(names))
    if wanted not in names:
        st.info("That set has been deleted, or is not shared with your account.")
        wanted = _NEW
    if found:
        # Otherwise a set that is made meanwhile would take this one's place.
        if "set" not in st.query_params:
            st.query_params["set"] = wanted
        _in_address(
            partial(row.selectbox, "Set", names, format_func=names.__getitem__, width=420), "set", wanted
        )
    return found.get(wanted)


def choose_rater(row: DeltaGenerator, chosen: LabellingSet) -> str:
    """Return who is rating: the account, or without sign-in the name that is chosen here."""
    account = require("researcher")
    if account.name:
        return account.name
    known, usual = raters_of(chosen.id, account), logged_name(account)
    typed = " ".join(st.query_params.get("rater", "").split()) or usual
    rater = next((name for name in known if name.casefold() == typed.casefold()), typed)
    field = partial(
        row.selectbox,
        "Rater",
        list(dict.fromkeys([rater, *known, usual])),
        accept_new_options=True,
        help="A second rater types their own name here. Nobody is shown another's answers while labelling.",
        width=280,
    )
    _in_address(field, "rater", rater)
    return rater


def _in_address(field: Callable[..., object], name: str, value: str) -> None:
    """Draw a field whose value lives in the page's address, where a reload, Back and each tab find their own."""
    key = f"label-{name}"
    st.session_state[key] = value
    field(key=key, on_change=lambda: st.query_params.update({name: st.session_state[key] or ""}))


def is_sorted(chosen: LabellingSet) -> bool:
    """Tell whether the set has been put in order, and otherwise show how far that has got."""
    if chosen.sorted_by is None:
        offer_sorting(chosen, "Sort the messages")
    return chosen.sorted_by is not None


def offer_sorting(chosen: LabellingSet, label: str) -> None:
    """Show the progress of sorting the set, or else the button that starts it."""
    job = sets.sorting_of(chosen.id)
    if job and job.active:
        show_progress(job.id, "Finding the messages that the model is least sure of.")
        return
    if job and job.state == "failed":
        show_text(job.note, "error")
    start = partial(sets.start_sorting, chosen.id, require("researcher"))
    Action("sort-set", start, on=chosen.id, by=["researcher"]).button(label, icon=":material/sort:")


def show_new_set() -> None:
    """Ask for the messages and the name of a new set, and offer to make it."""
    left, right = st.columns(2, gap="large")
    with right, st.container(border=True, key="card-labelling-guide"):
        st.markdown(
            f"""
            **Your own labels teach a model your pupils' words.**

            - Each message is shown in its conversation, and takes one key. Those that the model is least sure of
              come first.
            - A second rater labels the same messages blind, and the page gives their agreement.
            - The labels feed Train and Adapt. They never change a case.
            - The set is stored in the workspace with names and contact details replaced. {CAN_MISS}
            """
        )
    with left:
        kind = kept(
            st.segmented_control, "Messages from", [_FILE, _CASES], _FILE, key="label-from", required=True
        )
        try:
            make = _from_file() if kind == _FILE else _from_cases()
        except UpstanderError as error:
            show_refusal(error)
            make = None
        name = st.text_input(
            "Name",
            placeholder="For example: Year 8, spring",
            max_chars=sets.LONGEST_NAME,
            key="label-name",
            persist_state="page",
        )

        def start() -> str:
            assert make
            account = require("researcher")
            set_id = make(name, account=account, who=logged_name(account))
            sets.start_sorting(set_id, account)
            return set_id

        making = Action(
            "make-set",
            start,
            on=None,
            then=lambda set_id: st.query_params.update(set=set_id),
            errors="new-set",
            busy="Replacing names…",
            by=["researcher"],
        )
        making.button_below_fields("Make the set", type="primary", disabled=make is None)
        show_notices("new-set")


def _from_file() -> Callable[..., str] | None:
    source = upload_threads("A chat export or a sheet of messages", key="label-file")
    if source is None:
        return None
    data = loaded(source, "label-data")
    if data.receipt:
        skipped: dict[Skip, int] = {
            why: count for why, count in data.receipt.skipped.items() if why != Skip.UNLABELLED
        }
        show_receipt(replace(data.receipt, skipped=skipped))
    return partial(sets.make_set, originals=data.threads)


def _from_cases() -> Callable[..., str] | None:
    cases, chosen = {case.id: case for case in list_cases()}, preferences()
    if not cases:
        st.info("No thread is stored yet.")
        return None
    case_ids = kept(
        st.multiselect,
        "Cases",
        cases,
        [],
        key="label-cases",
        format_func=lambda id: case_label(cases[id], chosen),
        placeholder=f"All {len(cases):,}",
    ) or list(cases)
    count = sum(cases[id].message_count for id in case_ids)
    st.caption(f"Messages: {count:,}. Deleting a case also deletes its copy, with the labels on it.")
    return partial(sets.copy_cases, case_ids=case_ids)
