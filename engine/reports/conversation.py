"""The report's conversation: exact words, who and when, and each verdict under its maker's name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from engine.phrases import N_
from engine.reports.casefile import CaseFile
from engine.reports.document import Line, Section
from engine.reports.excerpt import CONTEXT
from engine.reports.voice import Voice, written_time
from engine.threads import Marker, MarkerKind

_MARKERS: Mapping[MarkerKind, str] = {
    "sticker": N_("A sticker, which is not shown or read"),
    "media": N_("A picture, recording or file, which is not shown or read"),
    "unsent": N_("A message that was unsent or deleted"),
}


def conversation(case: CaseFile, shown: Sequence[int], voice: Voice, language: str) -> Section:
    """`shown` are the positions of the messages to print, in order."""
    return Section(
        heading=voice.say(N_("Conversation")),
        paragraphs=[
            voice.say(N_("Times are as the source gives them. Shaded messages are flagged or have a cue.")),
            *_extent(case, shown, voice),
        ],
        lines=list(_Writer(case, voice, language).lines(shown)),
    )


def _extent(case: CaseFile, shown: Sequence[int], voice: Voice) -> Iterator[str]:
    total = len(case.thread.messages)
    if len(shown) == total:
        yield voice.say(N_("Every message is shown."))
        return
    yield voice.say(
        N_(
            "This is an excerpt, chosen by machine: the opening, the ending and the most pressing messages, "
            "each with {context} before and after it. Messages shown: {shown} of {total}. "
            "Flagged messages or cues shown: {worrying_shown} of {worrying}. Every gap is marked."
        )
        if case.assessment.episodes
        else N_(
            "This is an excerpt: the opening, the latest messages and any that a worker marked. "
            "Messages shown: {shown} of {total}. Every gap is marked."
        ),
        context=CONTEXT,
        shown=f"{len(shown):,}",
        total=f"{total:,}",
        worrying_shown=f"{sum(map(case.is_worrying, shown)):,}",
        worrying=f"{sum(map(case.is_worrying, range(total))):,}",
    )


class _Writer:
    def __init__(self, case: CaseFile, voice: Voice, language: str) -> None:
        self.case, self.voice, self.language = case, voice, language
        self.messages = case.thread.messages
        self.positions = {message.id: position for position, message in enumerate(self.messages)}
        self.any_scored = any(score.flagged is not None for score in case.assessment.messages)
        self.markers = defaultdict[int, list[Marker]](list)
        for marker in case.thread.markers:
            self.markers[self.positions.get(marker.after or "", -1)].append(marker)

    def lines(self, shown: Sequence[int]) -> Iterator[Line]:
        yield from map(self._marker, self.markers[-1])
        following = 0
        for position in shown:
            if position > following:
                yield self._gap(range(following, position))
            yield self._message(position)
            yield from map(self._marker, self.markers[position])
            following = position + 1
        if following < len(self.messages):
            yield self._gap(range(following, len(self.messages)))

    def _message(self, position: int) -> Line:
        message, say = self.messages[position], self.voice.say
        when = written_time(message.time) if message.time else ""
        remarks = []
        if message.reply_to in self.positions:
            remarks.append(say(N_("Reply to #{number}"), number=self.positions[message.reply_to] + 1))
        if message.transcribed:
            remarks.append(say(N_("Transcribed from a screenshot, so the words may differ")))
        return Line(
            kind="worrying" if self.case.is_worrying(position) else "message",
            text=self.voice.quote(message.text),
            language=self.language,
            number=str(position + 1),
            who=self.voice.author(message.author),
            when=say(N_("{time} (guessed)"), time=when) if when and message.time_guessed else when,
            remarks=" · ".join(remarks),
            machine=self._machine(position),
            human=self._human(message.id),
        )

    def _machine(self, position: int) -> str:
        score, say = self.case.assessment.messages[position], self.voice.say
        found = [say(N_("looks abusive"))] if score.flagged else []
        found += self.voice.cues(score.cues or ())
        if not found:
            overruled = score.id in self.case.flags or score.id in self.case.cues
            if score.flagged is None and (overruled or self.any_scored):
                found = [self.voice.grade(None)]
            elif overruled:
                found = [say(N_("not flagged"))]
        return say(N_("Machine output: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _human(self, message_id: str) -> str:
        say, found = self.voice.say, []
        if message_id in self.case.flags:
            found.append(say(N_("abusive") if self.case.flags[message_id] else N_("not abusive")))
        if message_id in self.case.cues:
            found += self.voice.cues(self.case.cues[message_id]) or [say(N_("no cue"))]
        return say(N_("Worker's verdict: {verdict}"), verdict=" · ".join(found)) if found else ""

    def _marker(self, marker: Marker) -> Line:
        return Line(
            kind="marker",
            text=self.voice.say(_MARKERS[marker.kind]),
            language=self.language,
            who=self.voice.author(marker.author),
            when=written_time(marker.time) if marker.time else "",
            remarks=self.voice.quote(marker.label or ""),
        )

    def _gap(self, positions: range) -> Line:
        text = self.voice.say(
            N_(
                "Left out: #{first} to #{last}. Flagged or with a cue: {count}. "
                "Stickers, media and unsent: {markers}."
            ),
            first=positions[0] + 1,
            last=positions[-1] + 1,
            count=sum(map(self.case.is_worrying, positions)),
            markers=sum(len(self.markers.get(position, ())) for position in positions),
        )
        return Line(kind="gap", text=text, language=self.language)
