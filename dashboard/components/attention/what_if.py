"""Edit a word or drop a message, and see each model's grade move."""

import pandas as pd
import streamlit as st

from dashboard.components.attention.models import can_read, choose_model, choose_rival, grade_row, show_limits
from dashboard.components.attention.source import may_show_text
from dashboard.components.chips import chip, cue_chips, meta, table
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.assessments import MessageScore
from engine.services import stretches
from engine.services.inspecting import Inspection
from engine.threads import Thread


def show_what_if(thread: Thread, screen: Screen) -> None:
    editor, outcome = st.columns(2, gap="medium")
    with editor:
        texts, dropped = _edit(thread, screen) if may_show_text(screen) else ({}, set())
    changed = stretches.edited(thread, texts, dropped)
    with outcome:
        with st.container(border=True, key="card-first"):
            first = choose_model(thread)
            _show_change(first, changed, sorted(texts.keys() - dropped))
        with st.container(border=True, key="card-second"):
            second = choose_rival(first)
            if second.model == first.model:
                st.caption("Choose a second model to see whether it moves the same way.")
            else:
                _show_change(second, changed, sorted(texts.keys() - dropped))


def _edit(thread: Thread, screen: Screen) -> tuple[dict[int, str], set[int]]:
    """The new texts and the dropped messages, by position."""
    shown = [screen.plain(message.text) for message in thread.messages]
    st.caption("Double-click a message to rewrite it, or untick it. This is a copy: the case never changes.")
    rows = st.data_editor(
        pd.DataFrame({"Number": range(1, len(shown) + 1), "Keep": True, "Message": shown}),
        column_config={
            "Number": st.column_config.NumberColumn("", width=36, disabled=True, pinned=True),
            "Keep": st.column_config.CheckboxColumn(width=70, pinned=True),
            "Message": st.column_config.TextColumn(max_chars=stretches.LONGEST_MESSAGE),
        },
        hide_index=True,
        height="content" if len(shown) < 14 else 530,
        key=f"edits-{hash(thread.messages)}-{st.session_state.get('attention-undone', 0)}",
    )
    texts = {at: text for at, text in enumerate(rows["Message"].fillna("")) if text != shown[at]}
    dropped = {at for at, kept in enumerate(rows["Keep"]) if not kept}
    st.button("Undo all", icon=":material/undo:", disabled=not (texts or dropped), on_click=_undo)
    return texts, dropped


def _undo() -> None:
    st.session_state["attention-undone"] = st.session_state.get("attention-undone", 0) + 1


def _show_change(before: Inspection, changed: Thread, rewritten: list[int]) -> None:
    if not can_read(before):
        return
    rows = [["As written", grade_row(before.result)]]
    with st.spinner("Reading…"):
        after = before.on(changed).read()
    if changed != before.thread and after.readable:
        rows.append(["Edited", grade_row(after.result)])
        scores = {score.id: score for score in after.result.messages}
        rows += [
            [f"Message {at + 1}", f'<div class="up-row">{was}→{_score(scores[old.id])}</div>']
            for at in rewritten
            if (was := _score(old := before.result.messages[at]))
        ]
    st.html(f'<div class="up-change">{_headline(before, after)}{table([], rows)}</div>')
    if can_read(after):
        show_limits(after.result)


def _headline(before: Inspection, after: Inspection) -> str:
    old, new = before.expected_grade, after.expected_grade
    if old is None:
        return ""
    move = f" → {new:.2f} ({new - old:+.3f})" if new is not None and after.thread != before.thread else ""
    scale = meta("expected grade, from 0 (none) to 3 (serious)")
    return f'<div class="up-row"><span class="up-grade">{as_html(f"{old:.2f}{move}")}</span>{scale}</div>'


def _score(score: MessageScore) -> str:
    """Its abuse or else its labels, of which a model that only grades threads has neither."""
    chances = (score.labels or {}) if score.abuse is None else {"abuse": score.abuse}
    tone = "medium" if score.flagged else "plain"
    chips = (chip(f"{name} {chance:.0%}", tone) for name, chance in chances.items())
    return "".join(chips) + cue_chips(score.cues or ())
