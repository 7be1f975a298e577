"""Shows what the rest of a chat does to one message's verdict."""

from functools import partial

import streamlit as st

from dashboard.components.chips import chip, cue_chips, meta, table
from dashboard.components.screen import Screen
from dashboard.views.lab.attention.source import message_label, stance_chip
from dashboard.views.lab.controls import kept
from engine.lab.explain.context import Context
from engine.lab.explain.inspect import Inspection


def show_context(inspection: Inspection, output: str | None, screen: Screen) -> Context:
    """Show and return the context of a chosen message, which at first is the one that it changes most."""
    with st.container(border=True, key="card-context"):
        st.html(f"<b>A message in its context</b> {meta(inspection.title)}")
        position = kept(
            st.selectbox,
            "Message",
            range(len(inspection.thread.messages)),
            inspection.most_revised(),
            key=f"attention-context-{hash(inspection.thread.messages)}",
            # A list can't blur its words.
            format_func=(lambda at: str(at + 1))
            if screen.blurs
            else partial(message_label, inspection, screen),
        )
        with st.spinner("Dropping each other message in turn…"):
            context = inspection.context(position, output)
        verdict = context.verdict
        chips = (
            chip(f"{context.output} by its own words {context.own_words:.0%}")
            + chip(f"in context {context.in_context:.0%}", "medium" if verdict.flagged else "plain")
            + stance_chip(verdict, screen)
            + cue_chips(verdict.cues or ())
        )
        rows = [
            [
                f"<b>{at + 1}</b>",
                _quoted(inspection, at, screen),
                f"{100 * effect:+.1f} points",
                f"{context.in_context - effect:z.0%}",
            ]
            for at, effect in context.effects.items()
        ]
        others = (
            table(["", "The other messages that change it most", "Adds", "Without it"], rows)
            if rows
            else meta("Dropping any one other message changes this score by less than half a point.")
        )
        st.html(
            f'<div class="up-context"><div>{_quoted(inspection, position, screen)}</div>'
            f'<div class="up-row">{chips}</div>{others}</div>'
        )
    return context


def _quoted(inspection: Inspection, position: int, screen: Screen) -> str:
    message, score = inspection.thread.messages[position], inspection.result.messages[position]
    author = meta(screen.name(message.author)) if message.author else ""
    return f'{author} <span dir="auto">{screen.html(message.text, offensive=bool(score.flagged), most=300)}</span>'
