"""Quotes messages and other text in few words, for a first page or a brief."""

from collections.abc import Iterator
from unicodedata import east_asian_width

import regex

from engine.casework.report.render import Formatter, ReportLine
from engine.phrases import N_
from engine.workspace.standings import Line

CUT = "[…]"

_CLUSTER = regex.compile(r"\X")
_LINE_BREAK = regex.compile(r"[\n\u2028\u2029]")
_LINE_WIDTH = 60
# Names are hidden before a text is cut, and none that starts within the cut is longer than this.
_LONGEST_NAME = 300


def clipped(text: str, width: int) -> str:
    """Cut a text to about `width` Latin letters' worth of room, and mark the cut."""
    for cluster in _CLUSTER.finditer(text):
        width -= _width(cluster[0])
        if width < 0:
            return f"{text[: cluster.start()].rstrip()} {CUT}"
    return text


def _width(cluster: str) -> int:
    if _LINE_BREAK.match(cluster):
        return _LINE_WIDTH
    return max(2 if east_asian_width(cluster[0]) in "WF" else 1, len(cluster) // 4)


def quoted(text: str, formatter: Formatter, width: int) -> str:
    """Return users' text as it is printed, cut short if need be, but never within a name that is hidden."""
    start = text[: width * 4 + _LONGEST_NAME]
    words = clipped(formatter.quote(start), width)
    return words if start == text or words.endswith(CUT) else f"{words} {CUT}"


def quotation(line: Line, formatter: Formatter, language: str, width: int, *, prefix: str = "") -> ReportLine:
    """Return a message as one short row. Of a long one, it keeps the sentence that the model weighed most."""
    message, score = line.message, line.score
    words = quoted(message.text, formatter, width)
    weightiest = max(score.sentences or (), key=lambda sentence: sentence.attention, default=None)
    if score.is_worrying and weightiest and weightiest.start:
        lead = message.text[: weightiest.end]
        if words.endswith(CUT) and clipped(lead, width) != lead:
            # A space or a mark ends a sentence, so no name is cut in two.
            words = f"{CUT} {quoted(message.text[weightiest.start :], formatter, width)}"
    verdict = " · ".join(_verdict(line, formatter))
    corrected = (bool(score.flagged), score.cues or ()) != (
        bool(line.machine.flagged),
        line.machine.cues or (),
    )
    return ReportLine(
        kind="worrying" if score.is_worrying else "message",
        text=words,
        language=language,
        dangerous=score.is_dangerous,
        number=f"{prefix}#{line.position + 1}",
        who=formatter.author(message.author),
        when=formatter.when(message, to_the_minute=True),
        remarks=" · ".join(formatter.provenance(message)),
        machine=formatter.say(N_("Machine output: {verdict}"), verdict=verdict)
        if verdict and not corrected
        else "",
        human=formatter.say(
            N_("Worker's verdict: {verdict}"), verdict=verdict or formatter.say(N_("not abusive"))
        )
        if corrected
        else "",
    )


def _verdict(line: Line, formatter: Formatter) -> Iterator[str]:
    if line.score.flagged and not line.score.cues:
        yield formatter.say(N_("looks abusive") if line.machine.flagged else N_("abusive"))
    yield from formatter.cues(line.score.cues or ())
