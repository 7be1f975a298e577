"""Analyses of threads whose scores are given by hand, so that no test leans on a model's verdicts."""

from dataclasses import replace
from random import Random

from engine.assessments import BEHAVIOURS, Assessment, MessageScore
from engine.roles.analysis import analyse
from engine.roles.lexicon import Lexicon
from engine.roles.signals import read_thread
from engine.text import thread_language
from tests.builders import make_thread
from tests.cases import add, add_case, add_scored, behaviours_in

CROWD_LINES = {
    "zealous_perpetrator": ("you pathetic stupid loser", 0.95),
    "controlled_perpetrator": ("people like her should not be allowed here", 0.75),
    "fueling_bystander": ("serves her right lol", 0.6),
    "encouraging_bystander": ("stay strong", 0.02),
    "sympathetic_bystander": ("I feel sorry for her", 0.02),
    "calm_analyst": ("wait for the evidence, because the facts are unverified", 0.02),
    "spreader": ("sharing this", 0.02),
    "conforming_bystander": ("what day is it", 0.02),
}


def scored(lines, *, severity="medium", cues=None, replies=None, **fields):
    """`lines` are (author, text, abuse). `cues` and `replies` are by message id."""
    authors, texts, abuses = zip(*lines, strict=True)
    thread = make_thread(*texts, authors=authors, **fields)
    messages = tuple(
        replace(message, reply_to=(replies or {}).get(message.id)) for message in thread.messages
    )
    scores = tuple(
        MessageScore(
            id=message.id,
            abuse=abuse,
            flagged=None if abuse is None else abuse >= 0.5,
            cues=(cues or {}).get(message.id, ()),
            urgent_cues=(cues or {}).get(message.id, ()),
            behaviours=behaviours_in(message.text),
        )
        for message, abuse in zip(messages, abuses, strict=True)
    )
    assessment = Assessment(
        id=thread.id,
        model="given@1",
        language=thread_language(thread),
        validity="validated",
        messages=scores,
        severity=severity,
    )
    return replace(thread, messages=messages), assessment


def analysed(*pairs, **options):
    """Each person's key is their author id."""
    threads = [read_thread(str(key), *pair, Lexicon({}), {}) for key, pair in enumerate(pairs)]
    people = {
        read.key: {message.author: message.author for message in read.thread.messages} for read in threads
    }
    return analyse(threads, people, **options)


def crowd(**sizes):
    """Lines for that many people of each role, who are named after it: spreader-0, spreader-1…"""
    return [(f"{role}-{index}", *CROWD_LINES[role]) for role, size in sizes.items() for index in range(size)]


def chat_thread(**fields):
    """Bram insults Tess, Dov defends her and Yan looks on. `tests.cases` scores it as it reads."""
    lines = {
        "Tess": "here are my notes",
        "Bram": "Tess you idiot, you loser",
        "Dov": "leave her alone",
        "Yan": "the quiz is on friday",
    }
    return make_thread(*lines.values(), "why are you doing this to me", authors=[*lines, "Tess"], **fields)


def add_chat(scenario="Chat"):
    (case_id,) = add(chat_thread(scenario=scenario)).new
    return case_id


def add_crowd(scenario="Crowd"):
    """Sixty people who each write twice, a day apart. The insults have stopped by then."""
    first = crowd(zealous_perpetrator=15, sympathetic_bystander=15, spreader=15, conforming_bystander=15)
    authors = [author for author, _, _ in first]
    texts = [f"{text}{'!' * (index % 5)}" for index, (_, text, _) in enumerate(first)]
    later = [f"@{authors[index % 3 + 20]} stay strong" for index in range(60)]
    minutes = [*range(60), *range(1440, 1500)]
    return add_case(*texts, *later, authors=authors * 2, minutes=minutes, scenario=scenario)


def add_blurred_crowd(people=60, **fields):
    """People whose behaviours are drawn at random, so that any new clustering would move some of them."""
    random = Random(people)
    lines = [(f"user{people}-{at:03}", f"comment {at} of {people}", random.random()) for at in range(people)]
    thread, assessment = scored(lines, scenario="Crowd", minutes=range(people), **fields)
    scores = tuple(
        replace(one, behaviours={name: round(0.6 * random.random() ** 2, 2) for name in BEHAVIOURS})
        for one in assessment.messages
    )
    return add_scored(thread, replace(assessment, messages=scores))
