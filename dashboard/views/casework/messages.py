"""Renders one message, or one marker, as HTML."""

from datetime import datetime

from dashboard.components.chips import chip, cue_chips, meta, new_chip
from dashboard.components.language import _, say
from dashboard.components.screen import Screen
from dashboard.components.text import as_html
from engine.assessments import CUE_NAMES
from engine.casework.markers import describe_marker, is_event
from engine.scoring.highlights import Highlights, highlights
from engine.threads import Marker, Message
from engine.workspace.standings import Line

_ANSWERED_CHARACTERS = 80


def message_html(
    line: Line,
    screen: Screen,
    *,
    author: str,
    actions: str,
    cited: bool = False,
    focus: bool = False,
    reading: str | None = None,
    new: bool = False,
    coded: bool = False,
) -> str:
    """Return a message with its verdicts. `author` and `actions` are HTML.

    A `cited` message is highlighted even if it has no flag. `reading` is its text in standard spelling. A `new`
    one arrived since the last decision, and a `coded` one has a code name of the target.
    """
    message, worrying = line.message, line.score.is_worrying
    guessed = _("Time guessed") if message.time_guessed else None
    transcribed = chip(_("Transcribed, may hold errors")) if message.transcribed else ""
    notes = new_chip(new) + _forwarded(message, screen) + transcribed
    answers = ""
    if line.answers:
        words = screen.html(line.answers.text, offensive=True, most=_ANSWERED_CHARACTERS)
        name = as_html(screen.name(line.answers.author))
        answers = f'<div class="up-answers up-clip" dir="auto"><bdi>{name}</bdi>: {words}</div>'
    marks = highlights(line.score) if worrying or cited else Highlights()
    styles = f"up-message {'up-worrying' if worrying else ''} {'up-focus' if focus else ''} {'up-new' if new else ''}"
    return f"""<div class="{styles}">
        <div class="up-row">
            <bdi>{author}</bdi>{meta(_clock(message.time), guessed)}{notes}{_verdicts(line, screen, coded)}
            <span class="up-actions">{actions}</span>
        </div>{answers}
        <div class="up-text" dir="auto">{screen.html(message.text, marks, offensive=worrying)}</div>
        {_reading_html(reading, screen, worrying) if reading else ""}
    </div>"""


def marker_html(marker: Marker, screen: Screen) -> str:
    """Return the HTML of a marker in a conversation: a picture that wasn't read, a removal and so on."""
    what = say(describe_marker(marker, screen.name, screen.plain))
    if is_event(marker):
        style = "" if marker.kind == "reaction" else "up-group-event"
        when = f"{marker.time:%Y-%m-%d %H:%M}" if marker.time else None
        return f'<div class="up-marker {style}"><bdi>{as_html(what)}</bdi> {meta(when)}</div>'
    label = marker.label and screen.plain(marker.label)
    author = marker.author and screen.name(marker.author)
    return f'<div class="up-marker">{meta(author, _clock(marker.time), what, label)}</div>'


def divider(text: str, tone: str = "plain") -> str:
    """Return the HTML of a labelled line between messages."""
    return f'<div class="up-divider up-{tone}">{as_html(text)}</div>'


def _forwarded(message: Message, screen: Screen) -> str:
    if message.forwarded_from is None:
        return ""
    if message.forwarded_from:
        return chip(_("Forwarded, written by {name}").format(name=screen.outsider(message.forwarded_from)))
    return chip(_("Forwarded, written by someone else"))


def _reading_html(reading: str, screen: Screen, offensive: bool) -> str:
    label = meta(_("Machine's reading, may be wrong:"))
    return f'<div class="up-text up-reading">{label} {screen.html(reading, offensive=offensive)}</div>'


def _verdicts(line: Line, screen: Screen, coded: bool) -> str:
    """Show what holds now and, where a worker overruled it, what the model said."""
    score, machine = line.score, line.machine
    html = chip(_("Flagged"), "medium") if score.flagged else ""
    if stance := score.stance_towards(score.aimed_at and screen.name(score.aimed_at)):
        html += chip(say(stance), "medium" if score.flagged else "info")
    html += cue_chips(score.cues or ())
    if coded and score.flagged:
        html += chip(_("Code name"), "person")
    explained = coded and score.flagged and set(score.cues or ()) == set(machine.cues or ())
    if not explained and (bool(score.flagged), set(score.cues or ())) != (
        bool(machine.flagged),
        set(machine.cues or ()),
    ):
        html += chip(_("Corrected by a worker"), "person") + meta(model_verdict(line))
    return html


def model_verdict(line: Line) -> str:
    """Return the sentence that says whether the model flagged a message, and which cues it found."""
    score = line.machine
    flag = {True: _("Flagged"), False: _("Not flagged"), None: _("Not assessed")}[score.flagged]
    verdict = ", ".join([flag, *(_(CUE_NAMES[cue]) for cue in score.cues or ())])
    return _("The model said: {verdict}").format(verdict=verdict)


def _clock(time: datetime | None) -> str | None:
    return f"{time:%H:%M}" if time else None
