import json
from dataclasses import replace

import numpy as np
import pytest

from engine.assessments import Assessment, MessageScore
from engine.casework.case import load_case
from engine.casework.importing import add_reading
from engine.lab.explain import charts
from engine.lab.explain.context import changed_verdicts, context_of
from engine.lab.explain.inspect import Excerpt, Inspection, edited, excerpt_of, stored_episodes
from engine.lab.explain.methods import METHODS
from engine.lab.explain.subject import Subject
from engine.models.base import Grade, InContext, Scored, prepare_thread
from engine.privacy.pseudonyms import Pseudonyms
from engine.progress import UNCOUNTED
from engine.readers import read
from engine.scoring.pipeline import assess, episode_input
from engine.text.mentions import Mentions
from tests.builders import make_thread
from tests.cases import thread_file

LINES = [
    ("Tess", "here are my notes"),
    ("Bram", "Tess you are an ugly freak and everyone hates you"),
    ("Cleo", "haha so true"),
    ("Tess", "please stop"),
    ("Dov", "leave her alone"),
]
CHAT = make_thread(*(text for _, text in LINES), authors=[author for author, _ in LINES])


class Listener:
    """A line's own abuse is 0.2. In a chat, naming someone adds 0.3, a "stop" 0.4, and a "lol" takes off 0.1."""

    outputs = ("abuse",)

    def score(self, messages, *, attention=False):
        return [Scored({"abuse": 0.2}, {}, np.zeros(0)) for _ in messages]

    def grade(self, episodes):
        grades = []
        for episode in episodes:
            texts = [message.original for message in episode.messages]
            shared = 0.2 + 0.4 * ("stop" in texts) - 0.1 * ("lol" in texts)
            own = [
                InContext({"abuse": shared + 0.3 * bool(turn.named.surely)}, {}, "neutral", None)
                for turn in episode.turns
            ]
            grades.append(Grade(np.array([1.0, 0, 0, 0]), in_context=own))
        return grades


def about_the_third_line():
    thread = make_thread("lol", "hello", "nice hair Tess", "stop", authors=["Cleo", "Dov", "Bram", "Tess"])
    messages = prepare_thread(thread)
    episode = episode_input(thread, messages, Listener().score(messages))
    return Subject(Listener(), episode, [2], "abuse", Mentions({"Tess": "Tess"}))


def assessment(*scores):
    return Assessment(id="t", model="m@1", language="en", validity="validated", messages=scores)


def test_the_other_lines_are_listed_by_their_signed_effect():
    context = context_of(about_the_third_line(), assessment(*(MessageScore(id=one) for one in "abcd")))
    assert (context.own_words, context.in_context, context.verdict.id) == (0.2, pytest.approx(0.8), "c")
    assert list(context.effects) == [3, 0]
    assert list(context.effects.values()) == pytest.approx([0.4, -0.1])


def test_occlusion_measures_the_score_in_context_and_a_deleted_name_names_nobody():
    values = METHODS["occlusion"].weigh(about_the_third_line(), UNCOUNTED).values
    assert values == pytest.approx([0, 0, np.log(0.8 / 0.2)], abs=1e-5)


def test_a_verdict_changes_with_its_flag_cue_stance_or_aim_and_not_with_its_score_alone():
    old = [MessageScore(id=one, abuse=0.1, flagged=False, cues=(), stance="banter") for one in "abcdef"]
    edits = [{"abuse": 0.3}, {"flagged": True}, {"cues": ("threat",)}, {"stance": "argue"}, {"aimed_at": "x"}]
    new = [replace(score, **edit) for score, edit in zip(old[1:], edits, strict=True)]
    assert changed_verdicts(assessment(*old), assessment(*new)) == [2, 3, 4, 5]


def test_each_episodes_explained_scores_are_those_that_its_case_shows():
    """Tess is named but doesn't write on the second day, when the chat looks like one of two people."""
    first = [(name, f"is the quiz in room {room}") for room in range(24) for name in ("Tess", "Bram", "Cleo")]
    second = [("Bram", "Tess is such a freak"), ("Cleo", "haha so true")] * 36
    authors, texts = zip(*first, *second, strict=True)
    thread = make_thread(*texts, authors=authors, minutes=[*range(72), *range(1440, 1512)])
    (case_id,) = add_reading(read(thread_file(thread), "chat.jsonl")).new
    stored = load_case(case_id).assessment.messages
    whole, episodes, _ = stored_episodes(case_id)
    assert len(episodes) > 1
    for places in episodes:
        inspection = Inspection("hsan-encoder", excerpt_of(whole, places), {})
        shown = stored[places.start : places.stop]
        explained = inspection.explain("contribution", "abuse", [2, 3]).scores
        assert [explained[2], explained[3]] == pytest.approx([one.abuse for one in shown[2:4]], abs=1e-3)
        context = inspection.context(2, None)
        assert context.in_context == pytest.approx(shown[2].abuse, abs=1e-3)
        assert (context.verdict.stance, context.verdict.aimed_at) == (shown[2].stance, shown[2].aimed_at)


def test_a_crowds_explained_score_is_also_the_one_that_is_shown():
    thread = make_thread(*["这个人真恶心，滚出去", "博主说得有道理", "转发微博"] * 8, platform="weibo")
    inspection = Inspection("hsan-encoder", Excerpt(thread), {})
    explained = inspection.explain("contribution", "abuse", [0, 1]).scores
    shown = [one.abuse for one in next(assess([thread])).messages[:2]]
    assert list(explained.values()) == pytest.approx(shown, abs=1e-4) and not inspection.reads_conversation


def test_an_effect_is_what_dropping_that_line_in_what_if_does():
    chat = replace(
        CHAT,
        messages=(*CHAT.messages, *(replace(one, id=f"again-{one.id}", text="ok") for one in CHAT.messages)),
    )
    inspection = Inspection("hsan-encoder", Excerpt(chat), {})
    context = inspection.context(2, "abuse")
    alone = next(assess([make_thread(LINES[2][1])])).messages[0]
    assert context.own_words == pytest.approx(alone.abuse, abs=1e-3) and context.effects[1] > 0
    moves = [
        abs(one.in_context - one.own_words) for at in range(10) for one in [inspection.context(at, None)]
    ]
    assert moves[inspection.most_revised()] == max(moves)
    without = inspection.on(edited(chat, {}, {1})).result.messages[1]
    assert without.abuse == pytest.approx(context.in_context - context.effects[1], abs=1e-3)
    grade = inspection.explain("attention", None, [1]).effects[1]
    after = inspection.on(edited(chat, {}, {1}))
    assert grade == pytest.approx(inspection.expected_grade - after.expected_grade, abs=1e-3)


def test_the_export_has_the_context_without_names_and_marks_weights_from_the_word_level():
    inspection = Inspection("hsan-encoder", Excerpt(CHAT), {})
    hidden = Pseudonyms({author: author for author, _ in LINES})
    explanations = [inspection.explain(method, "abuse", [1]) for method in ("contribution", "occlusion")]
    export = charts.of_words(
        CHAT, explanations, hidden.spans, name=hidden.name, context=inspection.context(1, "insult")
    )
    record = json.loads(export.file("json"))
    assert [one["word_level_only"] for one in record["explanations"]] == [True, False]
    context = record["context"]
    assert [context[key] for key in ("number", "output", "stance", "aimed_at")] == [
        2,
        "abuse",
        "attack",
        "Person 1",
    ]
    assert context["in_context"] == pytest.approx(record["explanations"][0]["messages"][0]["score"])
    assert b"Tess" not in export.file("json") and export.file("svg").count(b"word level alone") >= 1
    assert not inspection.explain("attention", "insult", [1]).word_level_only
