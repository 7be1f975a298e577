"""The conversation in order, a page at a time. The address says where it opens and what it shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

import streamlit as st

from dashboard.components.case.readings import offer_readings
from dashboard.components.chips import meta
from dashboard.components.fields import ask_page
from dashboard.components.language import _, say
from dashboard.components.links import go_to, link, visit
from dashboard.components.messages import divider, marker_html, message_html
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.services import review
from engine.services.review import Review
from engine.workspace.conversation import Line

PAGE = 100


def show_conversation(case: Review, screen: Screen) -> None:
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
            go_to("case", id=case.summary.id)

    positions = _chosen(case, words.strip(), worrying_only)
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
    lines = review.lines(case, positions[page])
    with controls:
        readings = offer_readings(case, lines, screen)
    opening = [marker for marker in case.markers if marker.after is None] if whole and not page.start else []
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


def _chosen(case: Review, words: str, worrying_only: bool) -> Sequence[int]:
    if words:
        return [each for each in review.search(case, words) if not worrying_only or each in case.concerns]
    if worrying_only:
        return list(case.concerns)
    shown = st.query_params.get("show")
    reason = next((reason for reason in case.grade.reasons if reason.code == shown), None)
    if not (reason or shown == "cues"):
        return range(case.summary.message_count)
    about = say(reason.phrase) if reason else _("Possible warning signs")
    back = link(as_html(_("Show the whole conversation")), "case", id=case.summary.id)
    st.html(f'<div class="up-text up-info">{as_html(about)} {back}</div>')
    if reason:
        return sorted(review.positions_of(case, reason.message_ids).values())
    return [position for position, concern in case.concerns.items() if concern.cues]


def _focus(case: Review, positions: Sequence[int], *, searching: bool) -> int | None:
    message_id = st.query_params.get("message", "")
    asked = review.positions_of(case, [message_id]).get(message_id)
    if asked is None:
        return case.opening_position if len(positions) == case.summary.message_count else None
    if searching:
        return asked if asked in positions else None
    # A correction may have taken the message off this list, and reading then goes on at the next.
    return next(iter(positions[bisect_left(positions, asked) :]), None)


def _links_beyond(case: Review, lines: Sequence[Line]) -> tuple[str, str]:
    """To the nearest worrying messages on earlier and on later pages."""

    def to(nearest: Sequence[int], label: str) -> str:
        return "".join(
            link(as_html(label), "case", style="up-beyond", id=case.summary.id, message=line.message.id)
            for line in review.lines(case, nearest)
        )

    worrying = list(case.concerns)
    earlier = worrying[: bisect_left(worrying, lines[0].position)]
    later = worrying[bisect_right(worrying, lines[-1].position) :]
    return to(earlier[-1:], _("Earlier flagged messages")), to(later[:1], _("Later flagged messages"))


def _rows(
    case: Review,
    lines: Sequence[Line],
    readings: Mapping[int, str],
    screen: Screen,
    focus: int | None,
    whole: bool,
) -> Iterator[str]:
    cited = {
        id for reason in case.grade.reasons if reason.code == "hostile_tone" for id in reason.message_ids
    }
    several_episodes = whole and len(case.grade.episodes) > 1 and case.concerns
    day = None
    for line in lines:
        message = line.message
        if several_episodes and case.worst and line.position == case.worst.start:
            yield divider(_("The worst episode starts here"), "serious")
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
            case.concerns.get(line.position),
            screen,
            author=author,
            actions=context + link(change, "case", style="up-correct up-in-place", **here, correct="1"),
            cited=message.id in cited,
            focus=line.position == focus,
            reading=readings.get(line.position),
        )
        if whole:
            yield from (marker_html(marker, screen) for marker in line.markers)


def _legend(case: Review) -> str:
    if not case.concerns:
        return meta()
    sentence = f'<span class="up-sentence">{as_html(_("Sentences"))}</span>'
    word = f'<mark class="up-word">{as_html(_("Words"))}</mark>'
    return f'<div class="up-row up-small">{meta(_("What the model weighed most:"))}{sentence}{word}</div>'
