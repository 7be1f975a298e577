"""Lets a worker merge a case with another, undo a merge, or split a case in two."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action
from dashboard.components.chips import meta, section
from dashboard.components.fields import ask_page
from dashboard.components.language import _, local_time
from dashboard.components.links import go_to, link
from dashboard.components.notices import notify
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from dashboard.views.casework.imports import ask_about_repeats, merge_action
from engine.casework import merging
from engine.casework.case import Case, load_case, review_lines
from engine.phrases import N_, Phrase
from engine.workspace.merges import Merge

_PAGE = 200
_LONGEST = 200


def ask_about_duplicates(case: Case) -> None:
    """Ask whether this case is the same conversation as another, and open the case that a merge leaves."""
    ask_about_repeats([case.summary.id], place="page", current=case.summary.id, after_merging=_open)


def _open(case_id: str) -> None:
    go_to("case", id=case_id)


def show_merging(case: Case, screen: Screen) -> None:
    """Show the merges that can be undone, and the controls that merge and split the case."""
    separated = {event.value for event in case.events if event.kind in ("unmerged", "split") and event.value}
    # The container is always there, so that undoing a merge doesn't shift the controls after it.
    with st.container(key="notices_merges"):
        if others := [one for one in merging.current_ids(separated) if one != case.summary.id]:
            links = " · ".join(link(as_html(_("Case {id}").format(id=one)), "case", id=one) for one in others)
            st.html(f"{as_html(_('Separated from this case:'))} {links}")
        for merge in merging.undoable_merges(case.summary.id):
            _offer_undoing(case.summary.id, merge, screen)
    _offer_splitting(case, screen)
    _offer_merging(case.summary.id)


def _offer_undoing(case_id: str, merge: Merge, screen: Screen) -> None:
    def undo() -> None:
        other = merging.undo_merge(case_id, merge.id, who=worker())
        notify("page", Phrase(N_("The merge is undone. The other part is case {id}."), {"id": other}))

    what = as_html(_("Case {id}").format(id=merge.other_id)) if merge.other_id else screen.html(merge.file)
    facts = meta(
        _("Merged {time}").format(time=local_time(merge.at)),
        _("New messages: {count}").format(count=f"{merge.added:,}"),
    )
    with st.container(border=True, key=f"card-merge-{merge.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(f'<div class="up-text"><b>{what}</b></div>{facts}')
            Action("unmerge", undo, on=merge.id, busy=_("Separating and grading again…")).button(
                _("Undo this merge")
            )
        # The other phone's names for people are not among those that can be hidden.
        if merge.aliases and screen.is_open:
            template = _("“{alias}” there is {name} here.")
            names = (template.format(alias=a, name=screen.name(b)) for a, b in merge.aliases.items())
            st.html(f'<div class="up-text up-caption">{as_html(" ".join(names))}</div>')


def _offer_merging(case_id: str) -> None:
    with st.container(border=True, key="card-merge-other"):
        st.html(section(_("Merge with another case")))
        other = st.text_input(_("The other case's id"), width=220, key=f"other-{case_id}").strip().lower()
        if other not in merging.current_ids([other]) or other == case_id:
            st.caption(
                _("No other case has this id.") if other else _("It is under the title of that case's page.")
            )
            return
        st.html(link(as_html(_("Open the other case")), "case", id=other))
        merge_action(case_id, other, place="page", then=_open).button(_("Merge them"))


def _offer_splitting(case: Case, screen: Screen) -> None:
    summary = case.summary
    if summary.message_count < 2:
        return
    # The controls name the case's size, so that a choice never outlives the lines that it was made among.
    key = f"split-{summary.id}-{summary.message_count}"
    with st.container(border=True, key="card-split"):
        st.html(section(_("Split this case")))
        st.caption(_("Tick the messages that belong to another conversation. Notes and decisions stay here."))
        place = st.container()
        positions = range(summary.message_count)[ask_page(summary.message_count, _PAGE, key=f"{key}-page")]
        ticked = place.dataframe(
            _rows(case, positions, screen),
            height=min(len(positions), 8) * 33 + 36,
            row_height=33,
            hide_index=True,
            column_config={
                "author": st.column_config.TextColumn(_("Author"), width=110),
                "time": st.column_config.TextColumn(_("Time"), width=130),
                "text": st.column_config.TextColumn(_("Message")),
            },
            on_select="rerun",
            selection_mode="multi-row",
            key=f"{key}-{positions.start}",
        ).selection.rows
        chosen = {positions[row] for row in ticked}
        if st.checkbox(_("Also every message after the last ticked one"), key=f"{key}-rest") and chosen:
            chosen |= set(range(max(chosen), summary.message_count))
        label = _("Move to a new case (messages: {count})").format(count=f"{len(chosen):,}")
        split = Action(
            "split", partial(_split, summary.id, chosen), on=key, busy=_("Separating and grading again…")
        )
        split.button_below_fields(label, disabled=not 0 < len(chosen) < summary.message_count)


def _split(case_id: str, positions: Collection[int]) -> None:
    messages = load_case(case_id).thread.messages
    ids = [message.id for position, message in enumerate(messages) if position in positions]
    new = merging.split_case(case_id, ids, who=worker())
    notify("page", Phrase(N_("Those messages are now case {id}."), {"id": new}))


def _rows(case: Case, positions: range, screen: Screen) -> list[dict[str, str]]:
    """Return the table's rows. A table can't blur words, so it leaves out those that would be blurred."""
    return [
        {
            "author": screen.name(line.message.author),
            "time": f"{line.message.time:%Y-%m-%d %H:%M}" if line.message.time else "",
            "text": _("(hidden)")
            if screen.blurs and line.score.is_worrying
            else screen.plain(line.message.text)[:_LONGEST],
        }
        for line in review_lines(case, positions)
    ]
