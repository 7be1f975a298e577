"""The bundled model on the demo's scenarios. What is expected is model-labelled, from reading the conversations."""

import re

import pytest

from engine.demo import add_demo_scenarios
from engine.roles.figures import Wording
from engine.roles.scenarios import open_scenario
from engine.roles.slides import story_of

# The target, whether the event made things worse, and words that only hostile and only supportive lines have.
KNOWN = {
    "Invented: the missed save": (
        "Teo",
        False,
        "useless|loser|pathetic|idiot|moron|clown|crybaby|hates|don't belong|showing your face|ruined it",
        "chin up|stay strong|on your side|believe in you|so sorry|feel sorry|feel bad|poor kid|hugs|back off",
    ),
    "Invented: 文化祭ポスター (the festival poster)": (
        "ひより",
        False,
        "嘘つき|泥棒|クズ|ゴミ|きもい|キモい|ダサい|バカ|無能|カス|資格なんて",
        "味方|応援|信じてるよ|負けないで|気の毒|かわいそう|胸が痛い|心が痛い|大変だったね",
    ),
    "Invented: 班費風波 (the class fund)": (
        "語棠",
        True,
        "廢物|垃圾|人渣|噁心|不要臉|智障|賤人|敗類|騙子|小丑|丟人",
        "我挺妳|加油|心疼|抱抱|保重|適可而止|我陪妳",
    ),
}


def days_of(messages, words):
    return messages.time[messages.text.str.contains(words)].dt.strftime("%Y-%m-%d")


def test_the_demo_s_targets_sides_and_headlines_are_those_of_its_conversations():
    add_demo_scenarios()
    for name, (target, worsens, hostile, supportive) in KNOWN.items():
        scenario = open_scenario(name)
        people, messages = scenario.analysis.people, scenario.analysis.messages
        assert list(people["name"][people.role == "target"]) == [target]

        written = messages.groupby("person").text.agg(" ".join)
        attackers = written.str.contains(hostile)
        supporters = written.str.contains(supportive) & ~attackers
        # The model misses some sneers, such as those that call the target a clown.
        assert (people.side[attackers] == "negative").mean() >= 0.8
        assert (people.side[supporters] == "positive").mean() >= 0.8
        assert (people.side[supporters] == "negative").mean() <= 0.1

        share, _, by_day, _, event, *_ = (one.headline for one in story_of(scenario, Wording()).figures)
        assert int(share.split("%")[0]) / 100 == pytest.approx(attackers.mean(), abs=0.15)
        assert f"The worst day was {days_of(messages, hostile).mode()[0]}," in by_day
        before, after = map(int, re.findall(r"(\d+) \(\d+%\)", event))
        assert after > 2 * before if worsens else after < before / 4
