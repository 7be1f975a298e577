"""Shows a case's story: what is new, who is attacked and by whom, the incidents, and whether they have stopped."""

from collections.abc import Iterator, Sequence
from datetime import date

import streamlit as st

from dashboard.components.chips import cue_chips, deadline, meta, new_chip, section, table
from dashboard.components.language import _, say
from dashboard.components.links import link
from dashboard.components.notices import show_notices
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from dashboard.views.casework.case.chart import chart_html
from dashboard.views.casework.case.naming import ask_target
from engine.casework.case import Case, review_lines
from engine.casework.decisions import describe
from engine.casework.markers import describe_marker
from engine.casework.story import Comparison, Incident, Step, Story
from engine.casework.typed_names import told_apart
from engine.threads import Message

_MOST_NAMED, _MOST_LISTED, _MOST_QUOTED = 6, 100, 3
_QUOTE_CHARACTERS, _STEP_CHARACTERS = 120, 60


def show_news(case: Case, screen: Screen) -> None:
    """Say what has arrived since the last decision, quote the worst messages, and lead to them all."""
    # The container is always there, so that a decision doesn't shift and reset the widgets after it.
    place = st.container(key="notices_news")
    summary, worrying = case.summary, [one for one in case.concerns.values() if one.position in case.new]
    since = summary.danger_since
    removal = next(
        (one for one in case.events if one.kind == "target_removed" and since and one.at >= since), None
    )
    news = f"<b>{as_html(say(describe(removal)))}</b>" if removal else ""
    if case.new:
        dangers = sum(one.score.is_dangerous for one in worrying)
        sentences = [
            _("New messages: {count}.").format(count=len(case.new)),
            _("Flagged or with a cue: {count}.").format(count=len(worrying)),
            _("With a sign of danger: {count}.").format(count=dangers) if dangers else "",
        ]
        news += f"<b>{as_html(' '.join(sentences))}</b>"
        news += link(as_html(_("Read the new messages")), "case", id=summary.id, show="new")
    if not news:
        return
    worst = sorted(worrying, key=lambda one: one.score.gravity, reverse=True)[:_MOST_QUOTED]
    quotes = "".join(
        _new_line(case, line.message, screen) for line in review_lines(case, [one.position for one in worst])
    )
    place.html(
        f'<div class="up-news up-{"urgent" if since else "info"}">'
        f'<div class="up-row">{news}{deadline(summary) if since else ""}</div>{quotes}</div>'
    )


def _new_line(case: Case, message: Message, screen: Screen) -> str:
    quote = f'<q dir="auto">{screen.html(message.text, offensive=True, most=_QUOTE_CHARACTERS)}</q>'
    about = meta(screen.name(message.writer), f"{message.time:%Y-%m-%d %H:%M}" if message.time else None)
    opens = link(quote, "case", style="up-quoted", id=case.summary.id, message=message.id)
    return f'<div class="up-clip">{opens} {about}</div>'


def show_story(case: Case, story: Story, screen: Screen) -> None:
    """Show who seems to be attacked, by whom and since when, beside the chart."""
    chart = chart_html(case, story)
    with st.container(border=True, key="card-story"):
        words, picture = st.columns([2, 3], gap="medium") if chart else (st.container(), None)
        with words, st.container(gap="xsmall"):
            st.html(_headline(case, story, screen) + "".join(_facts(case, story, screen)))
            ask_target(case, screen)
            show_notices("target")
        if picture:
            picture.html(chart)


def _headline(case: Case, story: Story, screen: Screen) -> str:
    if story.target is None:
        attacked = _("Someone who isn't named seems to be attacked")
        if not story.incidents or not story.has_one_target:
            attacked = _("No one person was found to be attacked")
        return f'<div class="up-target">{as_html(attacked)}</div>'
    name = _person(case, story.target, screen)
    template = (
        _("Target, named by a worker: {name}") if case.overrules.target else _("Seems to be attacked: {name}")
    )
    return f'<div class="up-target">{as_html(template).format(name=name)}</div>'


def _facts(case: Case, story: Story, screen: Screen) -> Iterator[str]:
    if story.attackers:
        most = list(story.attackers.items())[:_MOST_NAMED]
        names = [
            f'<span class="up-whole">{_person(case, author, screen)} {meta(f"({count})")}</span>'
            for author, count in most
        ]
        if others := len(story.attackers) - len(most):
            names.append(as_html(_("{count} more").format(count=others)))
        yield f"<p>{as_html(_('Attacks by: {names}')).format(names=', '.join(names))}</p>"
    if days := story.days:
        since = _("Since {first}, most recently on {last}. Incidents: {count}.")
        when = since if days[0] != days[-1] else _("All on {first}.")
        yield f"<p>{as_html(when.format(first=days[0], last=days[-1], count=len(story.incidents)))}</p>"
    if gone := story.departure:
        what = say(describe_marker(gone, screen.name, screen.plain))
        yield f"<p>{as_html(what)} {meta(gone.time.date().isoformat() if gone.time else None)}</p>"
    if (named := case.overrules.target) and named.code_names and not screen.hides_names:
        codes = screen.html(", ".join(named.code_names), offensive=True)
        yield f"<p>{as_html(_('Code names: {names}')).format(names=codes)}</p>"


def _person(case: Case, author: str, screen: Screen) -> str:
    return link(f"<bdi>{as_html(screen.name(author))}</bdi>", "person", id=case.people[author])


def show_incidents(case: Case, story: Story, screen: Screen) -> None:
    """List the incidents with the group's removals, leavings and renamings, newest first."""
    rows = [*_event_rows(case, story, screen), *_incident_rows(case, story.incidents[-_MOST_LISTED:], screen)]
    if not rows:
        return
    rows.sort(key=lambda row: row[0] or date.min, reverse=True)
    note = _("Newest first. Each opens in the conversation.")
    if len(story.incidents) > _MOST_LISTED:
        note = _("The newest {shown} of {count}.").format(shown=_MOST_LISTED, count=len(story.incidents))
    with st.container(border=True, key="card-incidents"):
        body = "".join(html for _day, html in rows)
        st.html(f'{section(_("Incidents"), note)}<div class="up-incidents">{body}</div>')


def _incident_rows(
    case: Case, incidents: Sequence[Incident], screen: Screen
) -> Iterator[tuple[date | None, str]]:
    lines = {line.position: line for line in review_lines(case, [one.worst.position for one in incidents])}
    for incident in reversed(incidents):
        first, message = incident.attacks[0], lines[incident.worst.position].message
        others = [author for author in incident.attackers if author != message.writer]
        names = [*map(screen.name, others[:_MOST_NAMED]), *["…"] * (len(others) > _MOST_NAMED)]
        also = _("Also: {names}").format(names=", ".join(names)) if names else None
        new = new_chip(any(one.position in case.new for one in incident.attacks))
        words = screen.html(message.text, offensive=True, most=_QUOTE_CHARACTERS)
        what = (
            f'<q dir="auto">{words}</q> {new}{cue_chips(incident.cues)} '
            f"{meta(screen.name(message.writer), also, _('Attacks: {count}').format(count=len(incident.attacks)))}"
        )
        when = incident.day.isoformat() if incident.day else f"#{first.position + 1}"
        yield incident.day, _row(case, when, what, message.id)


def _event_rows(case: Case, story: Story, screen: Screen) -> Iterator[tuple[date | None, str]]:
    for marker in reversed(story.events[-_MOST_LISTED:]):
        day = marker.time.date() if marker.time else None
        what = as_html(say(describe_marker(marker, screen.name, screen.plain)))
        yield day, _row(case, day.isoformat() if day else "", f"<b>{what}</b>", marker.after)


def _row(case: Case, when: str, html: str, message_id: str | None) -> str:
    opens = message_id or next((line.message.id for line in review_lines(case, [0])), "")
    content = f"<time>{when}</time><span>{html}</span>"
    return link(content, "case", style="up-incident", id=case.summary.id, message=opens)


def show_whether_it_stopped(case: Case, story: Story, screen: Screen) -> None:
    """Compare the incidents before and after a decision or an action."""
    if not (story.steps and story.days):
        return
    steps = story.steps[::-1]
    names = told_apart(_step_name(step, screen) for step in steps)
    with st.container(border=True, key="card-stopped", gap="xsmall"):
        top = st.container(horizontal=True, vertical_alignment="center")
        top.html(section(_("Has it stopped?"), _("Before and after")), width="content")
        chosen = top.selectbox(
            _("Before and after"),
            range(len(steps)),
            index=steps.index(story.telling_step),
            format_func=names.__getitem__,
            label_visibility="collapsed",
            key=f"compared-{case.summary.id}-{hash((*names, case.summary.message_count))}",
        )
        comparison = story.compare(steps[chosen])
        finding, *remarks = map(say, comparison.phrases(story.target and screen.name(story.target)))
        st.html(
            f'<div class="up-finding">{as_html(finding)}</div>'
            f"<p>{as_html(' '.join(remarks))}</p>{_spans(comparison)}"
        )


def _step_name(step: Step, screen: Screen) -> str:
    words = " ".join(screen.plain(step.text).split())
    return (
        f"{step.day} · {say(step.title)} · {words[:_STEP_CHARACTERS]}{'…' * (len(words) > _STEP_CHARACTERS)}"
    )


def _spans(comparison: Comparison) -> str:
    if not (comparison.before and comparison.after):
        return ""
    rows = [
        [
            f'<b>{as_html(name)}</b> <span class="up-whole">{meta(f"{span.first} – {span.last}")}</span>',
            span.days,
            span.incidents,
            f"{span.per_week:.1f}" if span.is_long_enough else "–",
            f"{span.messages:,}",
        ]
        for name, span in ((_("Before"), comparison.before), (_("After"), comparison.after))
    ]
    return table(["", _("Days"), _("Incidents"), _("Per week"), _("All messages")], rows)
