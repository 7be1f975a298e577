"""Stored cases for tests, scored by a stand-in whose verdicts can be read off the words."""

import json
import re
from unittest.mock import patch

from engine.assessments import Assessment, Episode, MessageScore, Reason, SentenceWeight, WordWeight
from engine.casework.importing import add_reading
from engine.readers import read
from engine.readers.formats.thread_format import to_record
from engine.threads import SEVERITIES
from tests.builders import make_thread

INSULT = re.compile("idiot|loser|噁心")
THREAT = "hurt you"
UNREADABLE = "안녕"


def assess_by_words(thread, model="words@1"):
    """Each insult raises the grade a level, a threat is urgent, and Korean is not assessed."""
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
    urgent = any(score.urgent_cues for score in scores)
    priority = 0.9 if urgent else level / 5
    first, last = (flagged[0], flagged[-1]) if flagged else (scores[0].id, scores[-1].id)
    pile_on = Reason(code="pile_on", params={"people": len(flagged)}, message_ids=flagged)
    return Assessment(
        id=thread.id,
        model=model,
        language="en",
        validity="validated",
        messages=scores,
        severity=SEVERITIES[level],
        priority=priority,
        urgent=urgent,
        episodes=(Episode(first=first, last=last, severity=SEVERITIES[level], priority=priority),),
        reasons=(pile_on if flagged else Reason(code="nothing_found", params={}),),
    )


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
        cues=cues,
        urgent_cues=cues,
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
