"""Describes the pattern of the abuse for a brief, in sentences and as incidents per week."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from engine.assessments import CUE_NAMES, CUES
from engine.casework.case import Case
from engine.casework.pupils import PupilRecord
from engine.casework.report.quoting import clipped
from engine.casework.report.render import Bar, Formatter, Section
from engine.casework.story import Story, monday_of, story_of
from engine.phrases import N_
from engine.workspace.standings import Concern

MOST_WEEKS = 16
_SIGNS = N_("Possible warning signs. {signs}")
_MOST_NAMED, _MOST_EVENTS, _NAME_WIDTH = 5, 3, 30


@dataclass(frozen=True)
class Pattern:
    """Holds a section with its chart, and the `sentences` for it, the most important first."""

    section: Section
    sentences: Sequence[str]


def case_pattern(case: Case, formatter: Formatter) -> Pattern:
    """Say who seems to be attacked in a case, by whom and since when, and whether it has stopped."""
    story, say = story_of(case), formatter.say
    name = story.target and clipped(formatter.author(story.target), _NAME_WIDTH)
    sentences = []
    if name:
        named = (
            N_("Target, named by a worker: {name}")
            if case.overrules.target
            else N_("Seems to be attacked: {name}")
        )
        sentences.append(say(named, name=name))
    sentences += _attackers(
        {formatter.author(one): count for one, count in story.attackers.items()}, formatter
    )
    sentences += [
        *_span(story.days, formatter),
        *_signs(case.concerns.values(), formatter),
        *_course(story, formatter),
    ]
    reasons = [one for one in case.assessment.reasons if one.code not in CUES]
    if reasons:
        sentences.append(" ".join(one.about(name).render(formatter.translate) for one in reasons))
    return Pattern(_section(story.days, story.messages, formatter), sentences)


def pupil_pattern(
    record: PupilRecord,
    cases: Mapping[str, Case],
    formatters: Mapping[str, Formatter],
    letters: Mapping[str, str],
) -> Pattern:
    """Count what was aimed at a pupil and what they wrote in all their cases, and tell the course of these `cases`."""
    formatter = next(iter(formatters.values()))
    say, wrote = formatter.say, [concern for _, concern in record.concerns("wrote")]
    attacks = [(case_id, one) for case_id, one in record.concerns("received") if one.score.flagged]
    days = sorted(day for _, day in {(case_id, one.time.date()) for case_id, one in attacks if one.time})
    attackers: Counter[str] = Counter()
    called: dict[str, str] = {}
    for case_id, attack in attacks:
        if case_id in cases and attack.author:
            letter = "" if formatter.pseudonyms else letters[case_id]
            name = f"{formatters[case_id].author(attack.author)} {letter and f'({letter})'}".strip()
            attackers[called.setdefault(cases[case_id].people[attack.author], name)] += 1
    around = [concern for _, concern in record.concerns("received", "near")]
    sentences = [
        " ".join(
            [say(N_("Flagged messages aimed at them: {count}."), count=len(attacks)), *_span(days, formatter)]
        ),
        " ".join(
            [
                say(N_("Worrying messages that they wrote: {count}."), count=len(wrote)),
                *_signs(wrote, formatter),
            ]
        ),
        *_attackers(attackers, formatter),
        *_signs(around, formatter, N_("Possible warning signs in what others wrote. {signs}")),
    ]
    chat_days: list[date] = []
    for case_id, case in reversed(list(cases.items())):
        if case_id in record.attacked_in:
            story, letter = story_of(case), letters[case_id]
            chat_days += story.messages
            sentences += (
                f"{letter}: {one}" if letter else one for one in _course(story, formatters[case_id])
            )
    return Pattern(_section(days, [*days, *chat_days], formatter), sentences)


def _attackers(counts: Mapping[str, int], formatter: Formatter) -> Iterator[str]:
    names = [
        f"{clipped(name, _NAME_WIDTH)} ({count})" for name, count in Counter(counts).most_common(_MOST_NAMED)
    ]
    if others := len(counts) - len(names):
        names.append(formatter.say(N_("{count} more"), count=others))
    if names:
        yield formatter.say(N_("Attacks by: {names}"), names=" · ".join(names))


def _span(days: Sequence[date], formatter: Formatter) -> Iterator[str]:
    if days:
        since = N_("Since {first}, most recently on {last}. Incidents: {count}.")
        template = since if days[0] != days[-1] else N_("All on {first}.")
        yield formatter.say(template, first=days[0], last=days[-1], count=len(days))


def _signs(concerns: Collection[Concern], formatter: Formatter, template: str = _SIGNS) -> Iterator[str]:
    """Yield how often each cue was found, and when last."""
    signs = []
    for cue in CUES:
        if own := [one for one in concerns if cue in (one.score.cues or ())]:
            last = max((one.time.date() for one in own if one.time), default=None)
            sign = N_("{cue}: {count}, last on {date}") if last else "{cue}: {count}"
            signs.append(formatter.say(sign, cue=formatter.say(CUE_NAMES[cue]), count=len(own), date=last))
    if signs:
        yield formatter.say(template, signs=" · ".join(signs))


def _course(story: Story, formatter: Formatter) -> Iterator[str]:
    """Yield whether it has stopped, and the latest removals, leavings and renamings."""
    if story.steps and story.incidents:
        comparison = story.compare(step := story.telling_step)
        found = comparison.phrases(story.target and clipped(formatter.author(story.target), _NAME_WIDTH))
        before, after = comparison.before, comparison.after
        sentences = [formatter.say(N_("Has it stopped since {date}?"), date=step.day)]
        sentences += (phrase.render(formatter.translate) for phrase in found)
        if before and after and after.is_long_enough:
            template = N_(
                "In {days} days before and after: incidents {before} and {after}, "
                "messages {chat_before} and {chat_after}."
            )
            counts = {"before": before.incidents, "after": after.incidents}
            sentences.append(
                formatter.say(
                    template,
                    days=after.days,
                    chat_before=before.messages,
                    chat_after=after.messages,
                    **counts,
                )
            )
        yield " ".join(sentences)
    latest = [one for one in story.events[-_MOST_EVENTS:] if one != story.departure]
    for marker in filter(None, [story.departure, *reversed(latest)]):
        yield " · ".join(
            filter(None, [marker.time.date().isoformat() if marker.time else "", formatter.marker(marker)])
        )


def _section(days: Sequence[date], chat_days: Iterable[date], formatter: Formatter) -> Section:
    """Chart the incidents of each week, up to the chat's last."""
    incidents, weeks = Counter(map(monday_of, days)), set(map(monday_of, chat_days))
    count = (max(weeks) - min(weeks)).days // 7 + 1 if weeks and incidents else 0
    mondays = [max(weeks) - timedelta(weeks=n) for n in reversed(range(min(count, MOST_WEEKS)))]
    charted = sum(incidents[monday] for monday in mondays)
    bars = (
        [Bar(label=f"{monday:%m-%d}", count=incidents[monday]) for monday in mondays]
        if count > 1 and charted
        else []
    )
    caption = formatter.say(N_("Incidents per week. An incident is a day with attacks."))
    if charted < len(days):
        caption += " " + formatter.say(N_("Earlier incidents: {count}."), count=len(days) - charted)
    return Section(
        heading=formatter.say(N_("Pattern (machine output)")), bars=bars, caption=caption if bars else ""
    )
