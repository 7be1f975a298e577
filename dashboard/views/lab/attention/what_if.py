"""Lets the user edit or drop messages in a copy of a thread, and shows how the scores change."""

import pandas as pd
import streamlit as st

from dashboard.components.chips import chip, cue_chips, meta, table
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from dashboard.views.lab.attention.exports import offer
from dashboard.views.lab.attention.source import (
    can_read,
    choose_model,
    choose_rival,
    grade_row,
    may_show_text,
    show_limits,
    stance_chip,
)
from engine.assessments import MessageScore
from engine.lab.explain import inspect, what_if
from engine.lab.explain.inspect import Excerpt, Inspection
from engine.lab.explain.what_if import Edit, Outcome
from engine.threads import Thread


def show_what_if(excerpt: Excerpt, screen: Screen) -> None:
    """Show the editor beside two models' verdicts on the copy, and offer both as files."""
    thread = excerpt.thread
    editor, verdicts = st.columns([3, 2], gap="medium")
    with editor:
        edit = _edit(thread, screen) if may_show_text(screen) else Edit()
    with verdicts:
        with st.container(border=True, key="card-first"):
            first = choose_model(excerpt)
            outcomes = _show_change(first, edit, screen)
        with st.container(border=True, key="card-second"):
            second = choose_rival(first)
            if second.model == first.model:
                st.caption("Choose a second model to see whether it moves the same way.")
            else:
                outcomes += _show_change(second, edit, screen)
        if edit and outcomes:
            offer(what_if.export_of(thread, edit, outcomes, plain=screen.plain, name=screen.name), thread)


def _edit(thread: Thread, screen: Screen) -> Edit:
    """Show the editor with this thread's edit so far, which is kept while another tab or thread is open."""
    edits, about = st.session_state.setdefault("attention-edits", {}), hash(thread.messages)
    earlier, written = edits.get(about, Edit()), [screen.plain(message.text) for message in thread.messages]
    places = range(len(written))
    st.caption("Double-click a message to rewrite it, or untick it. This is a copy: the case never changes.")
    rows = st.data_editor(
        pd.DataFrame(
            {
                "Number": [at + 1 for at in places],
                "Keep": [at not in earlier.dropped for at in places],
                "Message": [
                    screen.plain(earlier.texts[at]) if at in earlier.texts else written[at] for at in places
                ],
            }
        ),
        column_config={
            "Number": st.column_config.NumberColumn("", width=36, disabled=True, pinned=True),
            "Keep": st.column_config.CheckboxColumn(width=70, pinned=True),
            "Message": st.column_config.TextColumn(max_chars=inspect.LONGEST_MESSAGE),
        },
        hide_index=True,
        height="content" if len(written) < 14 else 530,
        key=f"edits-{about}-{screen.is_open}-{st.session_state.get('attention-undone', 0)}",
    )
    edits[about] = Edit(
        {at: text for at, text in enumerate(rows["Message"].fillna("")) if text != written[at]},
        frozenset(at for at, is_kept in enumerate(rows["Keep"]) if not is_kept),
    )
    st.button("Undo all", icon=":material/undo:", disabled=not edits[about], on_click=_undo, args=[about])
    return edits[about]


def _undo(about: int) -> None:
    st.session_state["attention-edits"].pop(about, None)
    st.session_state["attention-undone"] = st.session_state.get("attention-undone", 0) + 1


def _show_change(before: Inspection, edit: Edit, screen: Screen) -> list[Outcome]:
    """Show and return what the edit does, unless the model can't read the thread."""
    if not can_read(before):
        return []
    rows, others = [["As written", grade_row(before.result)]], ""
    with st.spinner("Reading…"):
        outcome = what_if.outcome_of(edit, before)
    after = outcome.after
    if edit and after.readable:
        rows += [["Edited", grade_row(after.result)]] * bool(after.result.probabilities)
        rows += _message_rows(outcome, edit.rewritten, screen)
        if moved := _message_rows(outcome, outcome.moved, screen):
            others = "<b>Other messages whose verdict changed</b>" + table([], moved)
        elif before.reads_conversation:
            others = meta("No other message's verdict changed.")
    st.html(f'<div class="up-change">{_headline(before, after)}{table([], rows)}{others}</div>')
    if can_read(after):
        show_limits(after, outcome.unread)
    return [outcome]


def _message_rows(outcome: Outcome, positions: list[int], screen: Screen) -> list[list[str]]:
    return [
        [
            f"Message {at + 1}",
            f'<div class="up-row">{meta("was")}{was}</div><div class="up-row">{meta("now")}{now}</div>',
        ]
        for at in positions
        for was, now in [[_score(score, screen) for score in outcome.scores(at)]]
        if was
    ]


def _headline(before: Inspection, after: Inspection) -> str:
    old, new = before.expected_grade, after.expected_grade
    if old is None:
        return ""
    move = f" → {new:.2f} ({new - old:+.3f})" if new is not None and after.thread != before.thread else ""
    scale = meta("expected grade, from 0 (none) to 3 (serious)")
    return f'<div class="up-row"><span class="up-grade">{as_html(f"{old:.2f}{move}")}</span>{scale}</div>'


def _score(score: MessageScore, screen: Screen) -> str:
    """Return a message's verdict as HTML, which is empty from a model that only grades threads."""
    tone = "medium" if score.flagged else "plain"
    chips = (chip(f"{name} {chance:.0%}", tone) for name, chance in what_if.probabilities_of(score).items())
    return "".join(chips) + stance_chip(score, screen) + cue_chips(score.cues or ())
