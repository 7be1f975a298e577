from datetime import timedelta

import pytest

from engine.casework.case import load_case, scenario_names
from engine.casework.people import merge_alias
from engine.casework.retention import delete_cases
from engine.demo import add_demo_scenarios
from engine.errors import InputError
from engine.roles import editing, scenarios
from engine.roles.slides import story_of
from engine.roles.story import Wording
from engine.workspace.scenarios import SCENARIOS, confirmed_roles, forget_scenarios, role_names
from tests.builders import START
from tests.cases import add_case, scoring_by_words
from tests.scenarios import add_chat, add_crowd


def reopened(name="Chat"):
    """As after a restart."""
    forget_scenarios()
    return scenarios.open_scenario(name)


def by_name(scenario, column="role"):
    return dict(scenario.analysis.people.set_index("name")[column])


def test_a_role_reaches_triage_only_once_confirmed_and_lasts():
    case_id = add_chat()
    bram = load_case(case_id).people["Bram"]
    assert by_name(reopened(), "side")["Bram"] == "negative"
    assert confirmed_roles(case_id) == {}

    scenarios.confirm_role(reopened(), bram, "spreader", who="Ana")
    editing.rename_role("spreader", "Messenger {0}", taken=[])
    assert by_name(reopened())["Bram"] == "spreader"
    assert by_name(reopened(), "suggested")["Bram"] == "zealous_perpetrator"
    assert {author: str(role) for author, role in confirmed_roles(case_id).items()} == {
        "Bram": "Messenger {0}"
    }

    scenarios.restore_roles(reopened(), [bram])
    assert confirmed_roles(case_id) == {}


def test_a_workers_target_takes_the_place_of_the_likely_one():
    people = load_case(add_chat()).people
    assert by_name(reopened())["Tess"] == "target"
    scenarios.confirm_role(reopened(), people["Yan"], "target", who="Ana")
    assert [name for name, role in by_name(scenarios.open_scenario("Chat")).items() if role == "target"] == [
        "Yan"
    ]


def test_reassigning_a_cluster_confirms_nobody_and_spares_the_confirmed():
    case_id = add_crowd()
    scenario = reopened("Crowd")
    people = scenario.analysis.people
    cluster = people.cluster[people.role == "sympathetic_bystander"].mode()[0]
    first, *others = people.index[people.cluster == cluster]
    scenarios.confirm_role(scenario, first, "spreader", who="Ana")
    scenarios.reassign_cluster(reopened("Crowd"), cluster, "calm_analyst", who="Ana")
    after = reopened("Crowd").analysis.people.role
    assert (after[first], set(after[others])) == ("spreader", {"calm_analyst"})
    assert len(confirmed_roles(case_id)) == 1


def test_namesakes_in_two_files_are_two_people_until_merged():
    first = add_chat()
    second = add_case("Tess you loser", "go away", id="other", authors=["Bram", "Zed"], scenario="Chat")
    assert list(scenarios.open_scenario("Chat").analysis.people["name"]).count("Bram") == 2
    merge_alias(load_case(second).people["Bram"], load_case(first).people["Bram"])
    assert by_name(scenarios.open_scenario("Chat"), "messages")["Bram"] == 2


def test_deleting_the_last_case_leaves_nothing_of_the_scenario(workspace_folder):
    case_id = add_chat(scenario="Zanzibar affair")
    scenarios.confirm_role(
        reopened("Zanzibar affair"), load_case(case_id).people["Bram"], "spreader", who="Ana"
    )
    editing.add_key_event("Zanzibar affair", START, "Quillon is called in")
    editing.set_tags("Zanzibar affair", {"topic": "school"})
    delete_cases([case_id], who="Kim")
    stored = b"".join(path.read_bytes() for path in workspace_folder.rglob("*") if path.is_file())
    assert not [word for word in (b"Zanzibar", b"Quillon", b"Bram") if word in stored]
    assert SCENARIOS == {}


def test_renaming_a_scenario_keeps_its_events_and_tags():
    add_chat()
    editing.add_key_event("Chat", START, " The  talk ")
    editing.set_tags("Chat", {"topic": "school", "fault": None})
    editing.rename_scenario("Chat", "Year 8")
    assert [event.label for event in reopened("Year 8").events] == ["The talk"]
    assert editing.tags("Year 8") == {"topic": "school"}


@pytest.mark.parametrize("name", ["Spreader", "x" * 81])
def test_a_role_name_that_is_taken_or_too_long_is_refused(name):
    with pytest.raises(InputError):
        editing.rename_role("calm_analyst", name, taken=["Spreader"])
    assert role_names() == {}


def test_a_story_hides_a_chat_members_name_in_its_title_and_events():
    add_chat(scenario="About Tess")
    editing.add_key_event("About Tess", START + timedelta(minutes=2), "Bram is warned")
    story = story_of(reopened("About Tess"), Wording())
    assert (story.title, story.events[0].label) == ("About [Person 1]", "[Person 2] is warned")


def test_the_demo_has_three_invented_scenarios_with_a_story_each():
    with scoring_by_words():
        add_demo_scenarios()
    assert len(scenario_names()) == 3
    for name in scenario_names():
        story = story_of(scenarios.open_scenario(name), Wording())
        assert "Invented" in story.title and "invented" in story.source
        assert len(story.events) == 1 and len(story.frames) >= 4 and editing.tags(name)
