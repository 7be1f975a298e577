from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from engine.assessments import MessageScore, SentenceWeight, WordWeight
from engine.casework.case import MOST_STEPS, ActivityStep, activity_steps, review, review_lines
from engine.scoring.highlights import Highlights, highlights
from tests.builders import START
from tests.cases import add_case


def test_a_long_chat_opens_at_the_urgent_line_of_its_worst_episode():
    case = review(add_case(*["fine"] * 250, "idiot", "fine", "I will hurt you", *["fine"] * 20))
    assert (case.worst, case.opening_position) == (range(250, 253), 252)
    assert [line.message.text for line in review_lines(case, [250, 251])] == ["idiot", "fine"]


def test_steps_keep_the_quiet_days_and_point_at_the_first_worrying_line():
    times = [START + timedelta(days=days) for days in (0, 0, 0, 30)]
    steps = activity_steps(times, worrying=[1, 2])
    assert len(steps) == 31
    assert steps[0] == ActivityStep(label="2024-03-09", worrying=2, other=1, position=1)
    assert steps[1].position is None


@given(st.lists(st.none() | st.datetimes().map(lambda time: time.replace(microsecond=0)), max_size=30))
def test_steps_count_every_message_once_under_a_label_of_their_own(times):
    steps = activity_steps(times, worrying=[])
    assert sum(step.other for step in steps) == len(times)
    assert len({step.label for step in steps}) == len(steps) <= MOST_STEPS + 2


def test_a_long_post_with_even_attention_is_not_marked_all_over():
    sentences = tuple(SentenceWeight(start=n, end=n + 1, attention=0.1, words=()) for n in range(10))
    assert len(highlights(MessageScore(id="m1", sentences=sentences)).sentences) == 3


def test_only_the_strongest_sentences_and_their_strongest_words_are_marked():
    def sentence(start, attention, *weights):
        words = tuple(
            WordWeight(start=start + n, end=start + n + 1, attention=w) for n, w in enumerate(weights)
        )
        return SentenceWeight(start=start, end=start + len(weights), attention=attention, words=words)

    score = MessageScore(id="m1", sentences=(sentence(0, 0.01, 0.9, 0.1), sentence(2, 0.2, 0.1, 0.7, 0.2)))
    assert highlights(score) == Highlights(sentences=((2, 5),), words=((3, 4),))
