"""Shows a set's labels and its raters' agreement, and lets its owner use, share and delete it."""

from functools import partial

import streamlit as st

from dashboard.components.account import logged_name, preferences, require
from dashboard.components.actions import Action
from dashboard.components.download import offer_download
from dashboard.components.notices import notify
from dashboard.components.text import show_text
from dashboard.navigation import page_file
from dashboard.views.lab.figures import show_table
from dashboard.views.lab.label.choosing import offer_sorting
from engine.lab.evaluation.results import Cell
from engine.lab.labelling import results, sets
from engine.lab.labelling.results import Tally
from engine.lab.labelling.sets import LabellingSet


def show_results(chosen: LabellingSet) -> None:
    """Show the tab for agreement and use."""
    account = require("researcher")
    tally = results.tally_of(chosen.id, account)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show_agreement(tally)
    with right:
        if chosen.belongs_to(account):
            _offer_use(chosen, has_labels=bool(tally.labels()))
            _offer_upkeep(chosen)
        else:
            st.caption("The account that made this set can train on it, download it, share it and delete it.")


def _show_agreement(tally: Tally) -> None:
    st.subheader("Labels", anchor=False)
    counts = tally.counts()
    row: list[Cell] = [counts["abusive"], counts["harmless"], counts["unsure"], counts[None]]
    show_table((["Abusive", "Not abusive", "Can't tell", "To settle"], [row]))
    st.caption("A message has a label once it is settled, or if every rater who could tell says the same.")
    st.subheader("Agreement", anchor=False)
    rows: list[list[Cell]] = [
        [" and ".join(one.raters), one.same.count, str(one.kappa or "Undefined"), str(one.same)]
        for one in tally.agreements()
    ]
    if not rows:
        st.caption("No two raters have labelled the same message yet.")
        return
    show_table((["Raters", "Messages", "Cohen's kappa", "Same answer"], rows))
    st.caption(
        "On their own answers before settling, where both could tell, with 95% intervals over messages. The hardest "
        "messages come first, so until the set is finished this may understate their agreement on all of it."
    )


def _offer_use(chosen: LabellingSet, *, has_labels: bool) -> None:
    st.subheader("Use the labels", anchor=False)
    for tab, label in (("train", "Train a model on them"), ("adapt", "Adapt the bundled model to them")):
        st.page_link(
            page_file("train"),
            query_params={"tab": tab, "set": chosen.id},
            label=label,
            icon=":material/arrow_forward:",
            disabled=not has_labels,
        )
    account = require("researcher")
    files = {
        "Every answer (CSV)": ("csv", lambda: results.answers_csv(chosen.id, account)),
        "Labelled threads": ("jsonl", lambda: results.labelled_source(chosen.id, account).content),
    }
    with st.container(horizontal=True):
        for label, (suffix, make) in files.items():
            offer_download(
                label,
                make,
                f"{chosen.id}.{suffix}",
                to=["researcher"],
                log=("training_export", partial(sets.logged_ids, chosen.id)),
                disabled=not has_labels,
            )


def _offer_upkeep(chosen: LabellingSet) -> None:
    account = require("researcher")
    who = logged_name(account)
    st.subheader("This set", anchor=False)
    if account.name:
        key = f"label-shared-{chosen.id}"

        def share() -> None:
            sets.share(chosen.id, st.session_state[key], account, who=who)

        st.multiselect(
            "Other raters",
            chosen.shared_with,
            chosen.shared_with,
            accept_new_options=True,
            placeholder="Type a researcher's sign-in address",
            key=key,
            on_change=Action("share-set", share, on=chosen.id, by=["researcher"]).start,
        )
    if chosen.sorted_by and not sets.is_sorted_by_the_inbox_model(chosen):
        show_text(f"It was sorted by {chosen.sorted_by}, which the inbox no longer uses.", "caption")
        offer_sorting(chosen, "Sort it by the inbox's model")
    if days := preferences().retention_days:
        st.caption(
            f"The retention period deletes it once nobody has changed it for this many days: {days:,}."
        )

    def delete() -> None:
        notify("page", *sets.delete(chosen.id, account, who=who).phrases, style="info")

    with st.popover("Delete", icon=":material/delete:", key=f"deleting-{chosen.id}"):
        st.caption(
            "Its messages, every rater's labels and the runs on it go for good. Cases and models stay."
        )
        deleting = Action(
            "delete-set",
            delete,
            on=chosen.id,
            then=lambda _: st.query_params.pop("set", None),
            by=["researcher"],
        )
        deleting.button("Delete this set")
