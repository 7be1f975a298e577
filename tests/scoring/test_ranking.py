"""Episodes, priority and reasons, from scores set by hand so that no model's whim decides a test."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.assessments import Assessment
from engine.models.base import Grade, Scored
from engine.scoring.episodes import cut_episodes
from engine.scoring.pipeline import complete
from tests.builders import make_thread

NONE, SERIOUS = (1, 0, 0, 0), (0, 0, 0, 1)


def scored(text):
    """`!` marks abuse; `cue:threat=2` gives a cue its strength."""
    strengths = {
        name: float(value) for name, _, value in (word.partition("=") for word in text.split()) if value
    }
    strengths |= {"abuse": 1.0} if "!" in text else {}
    return Scored(
        {"abuse": 0.99 if "!" in text else 0.01, "cue:threat": 0.5, "cue:self_harm": 0.5}, strengths, None
    )


def assess(thread, grade=None):
    """Without `grade`, an episode is serious when a quarter of it is abusive."""
    scores = [scored(message.text) for message in thread.messages]
    flagged = ["abuse" in one.strengths for one in scores]
    episodes = cut_episodes(thread, flagged)
    shares = [np.mean(flagged[episode.start : episode.stop]) for episode in episodes]
    grades = [Grade(np.array(grade or (SERIOUS if share > 0.25 else NONE), float)) for share in shares]
    start = Assessment(id=thread.id, model="m@1", language="en", validity="validated", messages=())
    return complete(start, thread, scores, episodes, grades)


def chat(texts, minutes=None):
    return make_thread(*texts, authors=[f"p{index % 6}" for index in range(len(texts))], minutes=minutes)


def reason(result, code):
    return next((one for one in result.reasons if one.code == code), None)


def test_one_urgent_cue_among_400_harmless_lines_goes_above_any_amount_of_banter():
    quiet = assess(chat(["hi"] * 250 + ["cue:self_harm=1.0"] + ["hi"] * 150))
    banter = assess(chat(["p0 fool !"] * 400), SERIOUS)
    assert quiet.urgent and not banter.urgent
    assert quiet.priority > banter.priority
    assert reason(quiet, "self_harm").message_ids == ("m251",)
    assert quiet.messages[250].urgent_cues == ("self_harm",) and not quiet.messages[250].flagged


def test_a_cue_short_of_the_stricter_threshold_is_shown_and_counts_but_is_not_urgent():
    result = assess(chat(["hi", "cue:threat=0.7", "hi"]))
    assert result.messages[1].cues == ("threat",)
    assert not result.urgent
    assert result.priority > assess(chat(["hi"] * 3)).priority


def test_five_against_one_goes_above_a_quarrel_with_the_same_grade():
    authors = ["Mei", "a", "b", "c", "d", "e"]
    pile_on = assess(make_thread("hi", *["mei is a fool !"] * 5, authors=authors), SERIOUS)
    quarrel = assess(make_thread(*["fool !"] * 6, authors="ababab"), SERIOUS)
    assert pile_on.priority > quarrel.priority
    assert reason(pile_on, "one_target").params == {"people": 5}
    assert reason(quarrel, "quarrel") and not reason(quarrel, "pile_on")


def test_a_reply_aims_at_its_author_but_a_name_inside_a_word_does_not():
    thread = make_thread("hi", "always a fool !", "also a fool !", "fool !", authors=["Al", "a", "b", "c"])
    assert assess(thread).target is None
    replies = (thread.messages[0], *(replace(message, reply_to="m1") for message in thread.messages[1:]))
    result = assess(replace(thread, messages=replies))
    assert (result.target, reason(result, "one_target").params) == ("Al", {"people": 3})


def test_a_year_long_chat_ranks_by_its_one_bad_evening():
    texts = ["hi"] * 700 + ["fool !"] * 10 + ["hi"] * 300
    result = assess(chat(texts, minutes=[index // 20 * 7 * 1440 + index for index in range(len(texts))]))
    assert result.severity == "serious"
    assert (result.worst_episode.first, result.worst_episode.last) == ("m699", "m712")
    assert [episode.severity for episode in result.episodes].count("serious") == 1


def test_abuse_that_returns_on_other_days_is_a_reason():
    texts = (["hi"] * 20 + ["fool !"] * 6) * 4
    result = assess(chat(texts, minutes=[index // 26 * 1440 + index % 26 for index in range(len(texts))]))
    assert reason(result, "campaign").params == {"people": 6, "days": 4}


def test_a_crowds_comments_are_graded_whole():
    assert len(assess(make_thread(*["hi"] * 300, minutes=range(0, 300_000, 1000))).episodes) == 1


def test_a_harmless_thread_says_what_was_not_read():
    assert "Pictures" in str(assess(chat(["hi"])).reasons[0].phrase)


@given(
    st.lists(
        st.tuples(st.booleans(), st.sampled_from([1, 1, 1, 900]), st.integers(1, 30)), min_size=1, max_size=25
    )
)
@pytest.mark.parametrize("in_context", [False, True])
def test_episodes_cover_every_message_once_and_stay_short(in_context, runs):
    flagged = [flag for flag, _, length in runs for _ in range(length)]
    minutes = np.cumsum([gap if at == 0 else 1 for _, gap, length in runs for at in range(length)]).tolist()
    episodes = cut_episodes(chat(["x"] * len(flagged), minutes), flagged, in_context=in_context)
    assert [index for episode in episodes for index in episode] == list(range(len(flagged)))
    assert all(0 < len(episode) <= (120 if in_context else 60) for episode in episodes)
