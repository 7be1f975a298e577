"""Figures in large type for a projector, and their downloads."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st
from wcwidth import wcswidth

from dashboard.components.download import offer_download
from dashboard.components.language import _
from dashboard.components.text import as_html
from dashboard.views.roles.drawing import ink
from engine.export import decks
from engine.roles.charts import FILE_WRITERS, figure_chart
from engine.roles.figures import Figure, Wording
from engine.roles.slides import story_deck
from engine.roles.story import Story
from engine.workspace.accounts import KIND_NAMES

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_LISTENER = "listener-stage"
_USUAL_HEIGHT = 420
# A headline that is wider than this many letters needs smaller type to leave room for the buttons.
_LONG_HEADLINE = 85
_SECONDS_A_FRAME = 1.6
_DATE_OR_RANGE = re.compile(r"[(（]?\d[\d%]*(?:[-–]\d[\d%]*)+[)）]?")
_FORMATS = {"png": "image/png", "svg": "image/svg+xml", "csv": "text/csv"}


def offer_full_screen() -> None:
    """Show the button that presents in full screen, and add the script that reports the height."""
    st.button(_("Full screen"), icon=":material/fullscreen:", shortcut="F", key="full-screen")
    st.components.v2.component("stage", js=_SCRIPT)(
        key=_LISTENER, data=_reported_height(), on_height_change=lambda: None
    )


def show_slides(story: Story, key: str) -> None:
    """Show one slide, with the buttons that turn the slides and download them."""
    figures = story.figures
    index = st.session_state[key] = min(st.session_state.get(key, 0), len(figures) - 1)
    _show_large(figures[index], story.wording)
    with st.container(horizontal=True, horizontal_alignment="center"):
        back, forward = (partial(st.session_state.update, {key: index + step}) for step in (-1, 1))
        turning = st.container(horizontal=True, vertical_alignment="center", width="content")
        turning.button(
            _("Previous"), shortcut="Left", disabled=index == 0, on_click=back, key="previous-slide"
        )
        turning.text(f"{index + 1} / {len(figures)}")
        is_last = index == len(figures) - 1
        turning.button(_("Next"), shortcut="Right", disabled=is_last, on_click=forward, key="next-slide")
        # The browser's first report reruns the page, and a click that crosses a rerun asks for a file that is gone.
        waiting = _reported_height() is None
        offer_downloads(
            figures[index], story.wording, partial(story_deck, story), disabled=waiting, alignment="right"
        )


def show_player(story: Story, key: str) -> None:
    """Show the time player, which steps through the messages over time."""
    frames = story.frames
    if len(frames) < 2:
        st.info(_("The time player needs messages in at least two time steps."))
        return
    playing = st.session_state.get(f"playing-{key}", False)
    st.session_state["frame-is-new"] = True

    @st.fragment(run_every=_SECONDS_A_FRAME if playing else None)
    def frame() -> None:
        advance = playing and not st.session_state.pop("frame-is-new", False)
        st.session_state[key] = (st.session_state.get(key, 0) + advance) % len(frames)
        _show_large(frames[st.session_state[key]], story.wording, frames)
        controls = st.container(horizontal=True, vertical_alignment="center", gap="large")
        if controls.toggle(_("Play"), key=f"playing-{key}") != playing:
            # Only a run of the whole page starts or stops the clock.
            st.rerun()
        controls.select_slider(
            _("Time"),
            range(len(frames)),
            format_func=lambda index: frames[index].segments[0].category,
            key=key,
            label_visibility="collapsed",
        )

    frame()


def offer_downloads(
    figure: Figure,
    words: Wording,
    deck: Callable[[], bytes],
    *,
    disabled: bool = False,
    alignment: Literal["left", "right"] = "left",
) -> None:
    """Offer the PowerPoint deck, and the current chart in each format."""
    offer = partial(offer_download, to=KIND_NAMES, disabled=disabled)
    with st.container(horizontal=True, horizontal_alignment=alignment, key="downloads"):
        offer(_("PowerPoint deck"), deck, "roles.pptx", decks.MEDIA_TYPE)
        for kind, mime in _FORMATS.items():
            write = partial(FILE_WRITERS[kind], figure, words)
            about = _("This chart as {format}").format(format=kind.upper())
            offer(kind.upper(), write, f"roles.{kind}", mime, help=about)


def _reported_height() -> int | None:
    """What the browser last said there is room for."""
    return st.session_state.get(_LISTENER, {}).get("height")


def _unbroken(text: str) -> str:
    """Return text as HTML in which no line ends inside a date or a range."""
    return _DATE_OR_RANGE.sub(r'<span class="up-whole">\g<0></span>', as_html(text))


def _show_large(figure: Figure, words: Wording, frames: Sequence[Figure] = ()) -> None:
    style = "up-headline up-long" if wcswidth(figure.headline) > _LONG_HEADLINE else "up-headline"
    st.html(f'<div class="{style}" role="heading" aria-level="2">{_unbroken(figure.headline)}</div>')
    height = _reported_height() or _USUAL_HEIGHT
    chart = figure_chart(figure, words, type_size=10 + height // 40, ink=ink(), frames=frames)
    st.altair_chart(chart, height=height, width="stretch", alt=figure.headline)
    st.html(f'<div class="up-footnote">{_unbroken(figure.footnote)}</div>')
