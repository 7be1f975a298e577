"""Figures in large type for a projector, and their downloads."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from dashboard.components.download import offer_download
from dashboard.components.language import _
from dashboard.components.text import as_html
from dashboard.views.roles.drawing import ink
from engine.roles.charts import figure_chart
from engine.roles.slides import export_figure
from engine.roles.story import Figure, Wording
from engine.workspace.accounts import KIND_NAMES

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_LISTENER = "listener-stage"
_USUAL_HEIGHT = 420
_SECONDS_A_FRAME = 1.6
_FORMATS = {"png": "image/png", "svg": "image/svg+xml", "csv": "text/csv"}
_POWERPOINT = "application/vnd.openxmlformats-officedocument.presentationml.presentation"


def offer_full_screen() -> None:
    """Show the button that presents in full screen, and add the script that reports the height."""
    st.button(_("Full screen"), icon=":material/fullscreen:", shortcut="F", key="full-screen")
    st.components.v2.component("stage", js=_SCRIPT)(
        key=_LISTENER, data=_reported_height(), on_height_change=lambda: None
    )


def show_slides(figures: Sequence[Figure], words: Wording, key: str) -> Figure:
    """Returns the figure that is on show."""
    index = st.session_state[key] = min(st.session_state.get(key, 0), len(figures) - 1)
    _show_large(figures[index], words)
    with st.container(horizontal=True, horizontal_alignment="center", vertical_alignment="center"):
        back, forward = (partial(st.session_state.update, {key: index + step}) for step in (-1, 1))
        st.button(_("Previous"), shortcut="Left", disabled=index == 0, on_click=back, key="previous-slide")
        st.text(f"{index + 1} / {len(figures)}")
        st.button(
            _("Next"),
            shortcut="Right",
            disabled=index == len(figures) - 1,
            on_click=forward,
            key="next-slide",
        )
    return figures[index]


def show_player(frames: Sequence[Figure], words: Wording, key: str) -> None:
    """Show the time player, which steps through the role mix over time."""
    if len(frames) < 2:
        st.info(_("The time player needs at least two time steps with five or more people in each."))
        return
    playing = st.session_state.get(f"playing-{key}", False)
    st.session_state["frame-is-new"] = True

    @st.fragment(run_every=_SECONDS_A_FRAME if playing else None)
    def frame() -> None:
        advance = playing and not st.session_state.pop("frame-is-new", False)
        st.session_state[key] = (st.session_state.get(key, 0) + advance) % len(frames)
        _show_large(frames[st.session_state[key]], words, frames)
        controls = st.container(horizontal=True, vertical_alignment="center", gap="large")
        if controls.toggle(_("Play"), key=f"playing-{key}") != playing:
            # Only a run of the whole page starts or stops the clock.
            st.rerun()
        controls.select_slider(
            _("Time"),
            range(len(frames)),
            format_func=lambda index: frames[index].categories[0],
            key=key,
            label_visibility="collapsed",
        )

    frame()


def offer_downloads(figure: Figure, words: Wording, deck: Callable[[], bytes]) -> None:
    """Offer the PowerPoint deck, and the current chart in each format."""
    # The browser's first report reruns the page, and a click that crosses a rerun asks for a file that is gone.
    offer = partial(offer_download, to=KIND_NAMES, disabled=_reported_height() is None)
    with st.container(horizontal=True, key="downloads"):
        offer(_("PowerPoint deck"), deck, "roles.pptx", _POWERPOINT)
        for kind, mime in _FORMATS.items():
            label = _("This chart as {format}").format(format=kind.upper())
            offer(label, partial(export_figure, figure, kind, words), f"roles.{kind}", mime, icon=None)


def _reported_height() -> int | None:
    """What the browser last said there is room for."""
    return st.session_state.get(_LISTENER, {}).get("height")


def _show_large(figure: Figure, words: Wording, frames: Sequence[Figure] = ()) -> None:
    st.html(f'<div class="up-headline" role="heading" aria-level="2">{as_html(figure.headline)}</div>')
    height = _reported_height() or _USUAL_HEIGHT
    chart = figure_chart(figure, words, type_size=10 + height // 40, ink=ink(), frames=frames)
    st.altair_chart(chart, height=height, width="stretch", alt=figure.headline)
    st.html(f'<div class="up-footnote">{as_html(figure.footnote)}</div>')
