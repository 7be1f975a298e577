"""The cues with their quotations and, for an urgent case, the organisation's checklist and contacts."""

import streamlit as st

from dashboard.components.chips import cue_chips, meta, section
from dashboard.components.language import _
from dashboard.components.links import link
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.services import review
from engine.services.review import Review
from engine.workspace.settings import Preferences
from engine.workspace.standings import Concern

_QUOTES = 4
_QUOTE_CHARACTERS = 200


def usual_checklist() -> str:
    return "\n".join(
        [
            _("Read the quoted messages in their context."),
            _("If a life may be at risk, call the emergency services now."),
            _("Tell your safeguarding lead today."),
            _("Log what you did on this page."),
        ]
    )


def show_cues(case: Review, screen: Screen, chosen: Preferences) -> None:
    cued = sorted((each for each in case.concerns.values() if each.cues), key=lambda each: not each.urgent)
    if not cued:
        return
    urgent = case.summary.urgent
    title = _("Urgent: someone may be in danger") if urgent else _("Possible warning signs")
    tone = "urgent" if urgent else "medium"
    more = ""
    if len(cued) > _QUOTES:
        label = _("Show all: {count}").format(count=len(cued))
        more = f'<div class="up-cue">{link(as_html(label), "case", id=case.summary.id, show="cues")}</div>'
    quotes = f'<div>{section(title, tone=tone)}<div class="up-cues">{_quotes(case, cued, screen)}{more}</div></div>'
    st.html(f'<div class="up-alarm up-{tone}">{quotes}{_steps(chosen) if urgent else ""}</div>')


def _quotes(case: Review, cued: list[Concern], screen: Screen) -> str:
    # One of each kind comes first, so that many threats don't push out one cry for help.
    firsts = {concern.cues: concern.position for concern in reversed(cued)}.values()
    positions = sorted((concern.position for concern in cued), key=lambda each: each not in firsts)
    html = ""
    for line in sorted(
        review.lines(case, positions[:_QUOTES]), key=lambda line: positions.index(line.position)
    ):
        message = line.message
        quote = f'<q dir="auto">{screen.html(message.text, offensive=True, most=_QUOTE_CHARACTERS)}</q>'
        context = link(quote, "case", style="up-quoted", id=case.summary.id, message=message.id)
        html += f"""<div class="up-cue">
            <div class="up-row">{cue_chips(case.concerns[line.position].cues)}</div>
            <div>{context} {meta(screen.name(message.author))}</div>
        </div>"""
    return html


def _steps(chosen: Preferences) -> str:
    steps = (chosen.checklist or usual_checklist()).splitlines()
    items = "".join(f"<li>{as_html(step)}</li>" for step in steps if step.strip())
    contacts = as_html(chosen.contacts) or link(as_html(_("Add your contacts in Settings")), "settings")
    return (
        f"<div>{section(_('What to do'), tone='plain')}<ol>{items}</ol>"
        f'{section(_("Who to call"), tone="plain")}<div class="up-text">{contacts}</div></div>'
    )
