"""Stored cases for tests, scored by a stand-in whose verdicts can be read off the words."""

import json
import re
from unittest.mock import patch

from engine.assessments import Assessment, Episode, MessageScore, Reason, SentenceWeight, WordWeight
from engine.casework.importing import add_reading
from engine.readers import read
from engine.readers.formats.thread_format import to_record
from engine.scoring.priority import judge
from engine.threads import SEVERITIES
from tests.builders import make_thread

INSULT = re.compile("idiot|loser|噁心")
THREAT = "hurt you"
DISTRESS = "so tired"
DEFENCE = "leave her alone"
UNREADABLE = "안녕"
BEHAVIOURS = {
    "insult": INSULT.pattern,
    "sneer": "serves her right",
    "encourage": f"stay strong|{DEFENCE}",
    "sympathise": "feel sorry",
    "analyse": "the evidence",
    "expect": "I hope",
    "spread": "sharing this",
}


def behaviours_in(text):
    return {name: 0.8 for name, words in BEHAVIOURS.items() if re.search(words, text)}


def assess_by_words(thread, model="words@1"):
    """Each insult raises the grade a level, a threat is urgent, distress is a faint cue, and Korean is not assessed."""
    if not thread.messages or UNREADABLE in thread.messages[0].text:
        unscored = tuple(MessageScore(id=message.id) for message in thread.messages)
        reasons = (Reason(code="not_assessed", params={}),)
        return Assessment(
            id=thread.id,
            model=model,
            language="ko",
            validity="not_assessed",
            messages=unscored,
            reasons=reasons,
        )
    scores = tuple(map(_score, thread.messages))
    flagged = tuple(score.id for score in scores if score.flagged)
    level = min(len(flagged), 3)
    first, last = (flagged[0], flagged[-1]) if flagged else (scores[0].id, scores[-1].id)
    scored = Assessment(
        id=thread.id,
        model=model,
        language="en",
        validity="validated",
        messages=scores,
        episodes=(Episode(first=first, last=last, severity=SEVERITIES[level], priority=level / 5),),
    )
    return judge(thread, scored)


def _score(message):
    insults = tuple(
        WordWeight(start=m.start(), end=m.end(), attention=1.0) for m in INSULT.finditer(message.text)
    )
    cues = ("threat",) if THREAT in message.text else ()
    flagged = bool(insults or cues)
    sentence = SentenceWeight(start=0, end=len(message.text), attention=0.5, words=insults)
    return MessageScore(
        id=message.id,
        abuse=float(flagged),
        flagged=flagged,
        cues=cues + ("self_harm",) * (DISTRESS in message.text),
        urgent_cues=cues,
        stance="defend" if DEFENCE in message.text else None,
        behaviours=behaviours_in(message.text),
        sentences=(sentence,),
    )


def scoring_by_words(model="words@1"):
    return patch.multiple(
        "engine.scoring.pipeline",
        assess=lambda threads, **options: (assess_by_words(thread, model) for thread in threads),
        model_version=lambda chosen: model,
    )


def thread_file(*threads):
    return "".join(json.dumps(to_record(thread), ensure_ascii=False) + "\n" for thread in threads).encode()


def add_file(content, name="threads.jsonl", **options):
    with scoring_by_words():
        return add_reading(read(content, name), **options)


def add(*threads, name="threads.jsonl", **options):
    return add_file(thread_file(*threads), name, **options)


def add_case(*texts, **fields):
    """The id of a new case with those messages."""
    (case_id,) = add(make_thread(*texts, **fields)).new
    return case_id


def add_scored(thread, assessment):
    """The id of a new case with scores that the test has set."""
    with patch("engine.scoring.pipeline.assess", return_value=iter([assessment])):
        (case_id,) = add_reading(read(thread_file(thread), "threads.jsonl")).new
    return case_id


def add_campaign(target="Erin", days=12):
    """Each day the target writes, and then one of three others attacks them. No episode is graded alone."""
    authors = [name for day in range(days) for name in (target, ("Jade", "Bo", "Cal")[day % 3])]
    minutes = [day * 24 * 60 + turn for day in range(days) for turn in (0, 1)]
    thread = make_thread(*["morning", "go away tuna"] * days, authors=authors, minutes=minutes)
    scores = tuple(
        MessageScore(id=one.id, abuse=0.1, flagged=False, cues=(), stance="neutral")
        if one.author == target
        else MessageScore(id=one.id, abuse=0.9, flagged=True, cues=(), stance="attack", aimed_at=target)
        for one in thread.messages
    )
    episode = Episode(first="m1", last=scores[-1].id, severity="none", priority=0.1)
    scored = Assessment(
        id=thread.id, model="set@1", language="en", validity="validated", messages=scores, episodes=(episode,)
    )
    return add_scored(thread, scored)
