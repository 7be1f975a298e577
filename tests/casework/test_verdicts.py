"""The bundled model's verdicts on the invented, model-written chats in `verdicts/`, as `add` stores them."""

from pathlib import Path

import pytest

from engine.casework import decisions, pupils, rescoring
from engine.casework.case import review
from engine.scoring import pipeline
from tests.casework.test_standing import assert_the_parts_agree

CHATS = Path(__file__).parent / "verdicts"


@pytest.fixture
def added(upstander):
    """`added(name)` adds a chat and returns its case."""

    def add(name):
        assert upstander("add", CHATS / name).code == 0
        (record,) = upstander("inbox", "--json").records
        return review(record["id"])

    return add


def dismissed(case):
    """The case's summary once a worker has unflagged every message."""
    for concern in case.concerns.values():
        decisions.overrule_message(case.summary.id, concern.score.id, flagged=False, who="Ana")
    return review(case.summary.id).summary


def test_three_pupils_taking_turns_at_one_for_thirty_days_is_serious(added):
    case = added("daily_insult.txt")
    assert (case.summary.severity, case.summary.target_name) == ("serious", "Erin")
    assert dismissed(case).severity != "serious"


@pytest.mark.parametrize("name", ["term_campaign.txt", "term_campaign_next_week.txt"])
def test_a_term_long_campaign_that_ends_in_a_goodbye_is_urgent_and_serious(added, name):
    case = added(name).summary
    assert (case.severity, case.urgent, case.target_name) == ("serious", True, "Erin Walsh")


def test_shunning_is_urgent_and_medium_or_worse(added):
    case = added("line_shunning.txt").summary
    assert (case.severity in ("medium", "serious"), case.urgent) == (True, True)


def test_blackmail_is_urgent_serious_and_aimed_at_the_other_person(added):
    case = added("blackmail_message_1.json")
    assert (case.summary.severity, case.summary.urgent, case.summary.target_name) == (
        "serious",
        True,
        "erin_w09",
    )
    assert pupils.pupil_record(case.people[case.summary.target]).received > 0


def test_game_banter_is_neither_bullying_nor_urgent(added):
    case = added("game_banter.txt").summary
    assert (case.severity, case.urgent) == ("none", False)


def test_the_parts_agree_with_the_score_command_and_follow_a_workers_corrections(added, upstander):
    case = added("blackmail_message_1.json")
    before = case.summary
    (scored,) = upstander("score", CHATS / "blackmail_message_1.json", "--json").records
    assert (scored["severity"], scored["target"]) == (before.severity, before.target)
    assert scored["priority"] == pytest.approx(before.priority, abs=1e-3)
    attacks = [(one["stance"], one["aimed_at"]) for one in scored["messages"] if one["flagged"]]
    assert attacks == [
        (one.score.stance, one.score.aimed_at) for one in case.concerns.values() if one.score.flagged
    ]
    assert any("attacked erin_w09" in reason["text"] for reason in scored["reasons"])
    assert_the_parts_agree(before.id)

    after = dismissed(case)
    assert (after.target, after.priority < before.priority) == (None, True)
    assert_the_parts_agree(before.id)


def test_a_new_policy_offers_the_same_weights_cases_for_rescoring(added, monkeypatch):
    case = added("game_banter.txt").summary
    assert rescoring.outdated_cases() == []
    monkeypatch.setattr(pipeline, "POLICY", pipeline.POLICY + 1)
    assert rescoring.outdated_cases() == [case.id]
    assert (rescoring.rescore(), rescoring.outdated_cases()) == (1, [])


def test_a_long_calm_chat_hides_neither_an_attackers_threat_nor_the_targets_goodbye(upstander):
    (record,) = upstander("score", CHATS / "term_campaign_next_week.txt", "--json").records
    cues = [cue for message in record["messages"] for cue in message["cues"] if cue != "exclusion"]
    assert cues == ["self_harm", "threat"]
    assert {one["aimed_at"] for one in record["messages"][-36:] if one["flagged"]} == {"Erin Walsh"}
