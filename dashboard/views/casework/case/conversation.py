"""Shows the conversation a page at a time, with a way to correct each message."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

import streamlit as st

from dashboard.components.account import worker
from dashboard.components.actions import Action, finish_actions
from dashboard.components.chips import meta
from dashboard.components.fields import ask_page
from dashboard.components.language import _, labels
from dashboard.components.links import go_to, link, visit
from dashboard.components.notices import show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import as_html, show_text
from dashboard.components.unsaved import UnsavedText
from dashboard.views.casework.messages import divider, marker_html, message_html, model_verdict
from engine.assessments import CUE_NAMES, CUES
from engine.casework import decisions
from engine.casework.case import Case, positions_of, review_lines, search
from engine.models.vietnamese.normalize import is_vietnamese, normalise
from engine.text.mentions import CodeNames
from engine.workspace.standings import Line


def offer_readings(case: Case, lines: Sequence[Line], screen: Screen) -> dict[int, str]:
    """Offer standard spelling, and return it by position for the messages that it changes."""
    if case.summary.language != "vi" and not any(is_vietnamese(line.message.text) for line in lines):
        return {}
    hint = _("Shows Vietnamese short forms and teen spelling written out, under each message.")
    if not st.toggle(_("Standard spelling"), key="standard-spelling", help=hint):
        return {}
    # Names are hidden first: respelled, one might no longer be found.
    texts = [screen.plain(line.message.text) for line in lines]
    readings = normalise(texts, names=list(case.names.values()))
    return {line.position: one.text for line, one in zip(lines, readings, strict=True) if one.changes}


PAGE = 100


def show_conversation(case: Case, screen: Screen) -> None:
    """Show one page of the messages, with the controls that search and filter them."""
    # A link that is followed starts the controls afresh.
    key = f"{case.summary.id}-{visit()}"
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        words = st.text_input(
            _("Find in this conversation"),
            placeholder=_("Find in this conversation"),
            icon=":material/search:",
            label_visibility="collapsed",
            key=f"find-{key}",
        )
        worrying_only = st.toggle(_("Flagged only"), key=f"flagged-{key}", disabled=not case.concerns)
        if case.worst and case.concerns and st.button(_("Worst episode"), shortcut="W", key="worst"):
            (line,) = review_lines(case, [case.worst_position or case.worst.start])
            go_to("case", id=case.summary.id, message=line.message.id)

    positions = _chosen(case, screen, words.strip(), worrying_only)
    whole = len(positions) == case.summary.message_count
    focus = _focus(case, positions, searching=bool(words.strip()))
    if not whole:
        st.caption(
            _("Messages shown: {shown} of {count}").format(
                shown=len(positions), count=case.summary.message_count
            )
        )
    box = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(_legend(case))
        first = bisect_left(positions, focus or 0) // PAGE + 1
        listing = f"page-{key}-{hash((words, worrying_only))}"
        page = ask_page(len(positions), PAGE, default=first, max_visible_pages=5, key=listing)
    lines = review_lines(case, positions[page])
    with controls:
        readings = offer_readings(case, lines, screen)
    opening = (
        [marker for marker in case.thread.markers if marker.after is None] if whole and not page.start else []
    )
    body = "".join(
        [
            *(marker_html(each, screen) for each in opening),
            *_rows(case, lines, readings, screen, focus, whole),
        ]
    )
    if whole and lines:
        earlier, later = _links_beyond(case, lines)
        body = earlier + body + later
    marks = f'lang="{case.summary.language}" data-case="{case.summary.id}" data-visit="{visit()}"'
    box.html(f'<div class="up-conversation" {marks}>{body or divider(_("No messages."))}</div>')


def _chosen(case: Case, screen: Screen, words: str, worrying_only: bool) -> Sequence[int]:
    if words:
        return [each for each in search(case, words) if not worrying_only or each in case.concerns]
    if worrying_only:
        return list(case.concerns)
    shown = st.query_params.get("show")
    reason = next((reason for reason in case.assessment.reasons if reason.code == shown), None)
    if shown == "new" and case.new:
        _say_what_is_shown(case, _("New since the last decision"))
        return sorted(case.new)
    if not (reason or shown == "cues"):
        return range(case.summary.message_count)
    _say_what_is_shown(
        case, screen.reason(reason, case.assessment.target) if reason else _("Possible warning signs")
    )
    if reason:
        return sorted(positions_of(case, reason.message_ids).values())
    return [position for position, concern in case.concerns.items() if concern.score.cues]


def _say_what_is_shown(case: Case, about: str) -> None:
    back = link(as_html(_("Show the whole conversation")), "case", id=case.summary.id)
    st.html(f'<div class="up-text up-info">{as_html(about)} {back}</div>')


def _focus(case: Case, positions: Sequence[int], *, searching: bool) -> int | None:
    message_id = st.query_params.get("message", "")
    asked = positions_of(case, [message_id]).get(message_id)
    if asked is None:
        return case.opening_position if len(positions) == case.summary.message_count else None
    if searching:
        return asked if asked in positions else None
    # A correction may have taken the message off this list, and reading then goes on at the next.
    return next(iter(positions[bisect_left(positions, asked) :]), None)


def _links_beyond(case: Case, lines: Sequence[Line]) -> tuple[str, str]:
    """Return links to the nearest worrying messages on earlier and on later pages."""

    def to(nearest: Sequence[int], label: str) -> str:
        return "".join(
            link(as_html(label), "case", style="up-beyond", id=case.summary.id, message=line.message.id)
            for line in review_lines(case, nearest)
        )

    worrying = list(case.concerns)
    earlier = worrying[: bisect_left(worrying, lines[0].position)]
    later = worrying[bisect_right(worrying, lines[-1].position) :]
    return to(earlier[-1:], _("Earlier flagged messages")), to(later[:1], _("Later flagged messages"))


def _rows(
    case: Case,
    lines: Sequence[Line],
    readings: Mapping[int, str],
    screen: Screen,
    focus: int | None,
    whole: bool,
) -> Iterator[str]:
    cited = {
        id for reason in case.assessment.reasons if reason.code == "hostile_tone" for id in reason.message_ids
    }
    several_episodes = whole and len(case.assessment.episodes) > 1 and case.concerns
    code_names = CodeNames(case.overrules.target.code_names if case.overrules.target else ())
    day = None
    for line in lines:
        message = line.message
        if several_episodes and case.worst and line.position == case.worst.start:
            yield divider(_("The worst episode starts here"), "serious")
        is_new = line.position in case.new
        if whole and is_new and line.position - 1 not in case.new:
            yield divider(_("New since the last decision"), "info")
        if message.time and message.time.date() != day:
            day = message.time.date()
            yield divider(day.isoformat())
        here = {"id": case.summary.id, "message": message.id}
        author = as_html(screen.name(message.author))
        if message.author is not None:
            author = link(author, "person", style="up-author", id=case.people[message.author])
        context = "" if whole else link(as_html(_("Show in context")), "case", **here)
        change = as_html(_("Change flag or cues"))
        yield message_html(
            line,
            screen,
            author=author,
            actions=context + link(change, "case", style="up-correct up-in-place", **here, correct="1"),
            cited=message.id in cited,
            focus=line.position == focus,
            reading=readings.get(line.position),
            new=is_new,
            coded=message.id not in case.overrules.flags and bool(code_names.spans(message.text)),
        )
        if whole or st.query_params.get("show") == "new":
            yield from (marker_html(marker, screen) for marker in line.markers)


def _legend(case: Case) -> str:
    if not case.concerns:
        return meta()
    sentence = f'<span class="up-sentence">{as_html(_("Sentences"))}</span>'
    word = f'<mark class="up-word">{as_html(_("Words"))}</mark>'
    return f'<div class="up-row up-small">{meta(_("What the model weighed most:"))}{sentence}{word}</div>'


_QUOTE_CHARACTERS = 600


def offer_correction(case: Case, screen: Screen) -> None:
    """Show the correction dialog while the address says `correct`."""
    if "correct" not in st.query_params:
        return
    positions = positions_of(case, [st.query_params.get("message", "")])
    for line in review_lines(case, positions.values()):
        st.dialog(_("Change flag or cues"), on_dismiss=_close)(_form)(case, line, screen)


def _form(case: Case, line: Line, screen: Screen) -> None:
    # A click in a dialog reruns the dialog alone, which would leave the page and its revision stale.
    if finish_actions("dialog"):
        st.rerun()
    was_flagged, had = bool(line.score.flagged), line.score.cues or ()
    words = screen.html(line.message.text, offensive=line.score.is_worrying, most=_QUOTE_CHARACTERS)
    st.html(f'<q class="up-text" dir="auto">{words}</q>')
    show_text(model_verdict(line), "caption")
    key = f"{case.summary.id}-{line.position}"
    reason = UnsavedText(f"correction-{line.position}", case.summary.id)

    def save() -> None:
        flagged, cues = st.session_state[f"abusive-{key}"], st.session_state[f"cues-{key}"]
        # What the worker left alone is not their verdict, and must not become a training label.
        decisions.overrule_message(
            case.summary.id,
            line.message.id,
            flagged=None if flagged == was_flagged else flagged,
            cues=None if set(cues) == set(had) else cues,
            reason=reason.read(),
            who=worker(),
            seen=case.summary.revision,
        )
        reason.clear()

    saving = Action(
        "correct",
        save,
        on=(case.summary.id, line.message.id),
        then=lambda _done: _close(),
        errors="correction",
        saves_typing=True,
    )
    with st.form("correction", border=False):
        st.toggle(_("The author abuses someone"), was_flagged, key=f"abusive-{key}")
        names = labels(CUE_NAMES)
        st.pills(_("Cues"), CUES, selection_mode="multi", default=had, format_func=names, key=f"cues-{key}")
        st.text_input(_("Why? (optional)"), **reason.options)
        saving.submit_button(_("Save correction"), type="primary")
    show_notices("correction")


def _close() -> None:
    st.query_params.pop("correct", None)
