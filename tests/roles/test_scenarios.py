from datetime import timedelta

import pytest

from engine.casework.case import load_case, scenario_names
from engine.casework.naming import name_target
from engine.casework.people import conduct_in
from engine.casework.pupils import merge_alias
from engine.casework.retention import delete_cases
from engine.demo import add_demo_scenarios
from engine.errors import InputError, WorkspaceError
from engine.roles import editing, scenarios
from engine.roles.analysis import reply_network
from engine.roles.figures import Wording
from engine.roles.slides import story_of
from engine.workspace.scenarios import SCENARIOS, confirmed_roles, forget_scenarios, role_names
from engine.workspace.settings import set_setting
from tests.builders import START
from tests.cases import add_case, scoring_by_words
from tests.scenarios import add_blurred_crowd, add_chat, add_crowd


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

    for role, words in (("controlled_perpetrator", "Led the attack"), ("spreader", "Spreader")):
        scenarios.confirm_role(reopened(), bram, role, who="Ana")
        assert str(confirmed_roles(case_id)["Bram"]) == words
    editing.rename_role("spreader", "Messenger {0}")
    assert by_name(reopened())["Bram"] == "spreader"
    assert by_name(reopened(), "suggested")["Bram"] == "zealous_perpetrator"
    assert {author: str(role) for author, role in confirmed_roles(case_id).items()} == {
        "Bram": "Messenger {0}"
    }

    scenarios.restore_roles(reopened(), [bram], who="Ana")
    assert confirmed_roles(case_id) == {}


def targets_shown(case_id):
    """The case's target, the scenario's, and whoever Triage shows in that role."""
    in_scenario = [
        name for name, role in by_name(scenarios.open_scenario("Chat")).items() if role == "target"
    ]
    confirmed = [author for author, role in confirmed_roles(case_id).items() if str(role) == "Target"]
    return load_case(case_id).summary.target, in_scenario, confirmed


def test_a_case_and_its_scenario_have_one_target_wherever_it_is_set():
    case_id = add_chat()
    people = load_case(case_id).people
    assert targets_shown(case_id) == ("Tess", ["Tess"], [])
    for name in ("Yan", "Dov"):
        scenarios.confirm_role(reopened(), people[name], "target", who="Ana")
        assert targets_shown(case_id) == (name, [name], [name])
    scenarios.confirm_role(reopened(), people["Dov"], "spreader", who="Ana")
    assert targets_shown(case_id) == ("Tess", ["Tess"], [])

    scenarios.confirm_role(reopened(), people["Yan"], "target", who="Ana")
    name_target(case_id, "Dov", who="Kim")
    assert targets_shown(case_id) == ("Dov", ["Dov"], [])
    scenarios.restore_roles(reopened(), [people["Dov"]], who="Ana")
    assert targets_shown(case_id) == ("Tess", ["Tess"], [])


def test_confirming_a_target_leaves_alone_a_case_in_which_they_only_look_on():
    first = add_chat()
    second = add_case(
        "hi", "Zed you idiot, you loser", "oh", authors=["Zed", "Al", "Tess"], id="b", scenario="Chat"
    )
    merge_alias(load_case(second).people["Tess"], load_case(first).people["Tess"], who="Kim")
    scenarios.confirm_role(reopened(), load_case(first).people["Tess"], "target", who="Ana")
    assert load_case(first).overrules.target.author == "Tess"
    assert (load_case(second).summary.target, confirmed_roles(second)) == ("Zed", {})


def test_a_target_s_code_names_are_never_dropped_from_the_scenario():
    case_id = add_chat()
    people = load_case(case_id).people
    name_target(case_id, "Tess", ["moth"], who="Kim")
    scenarios.confirm_role(reopened(), people["Tess"], "target", who="Ana")
    for name, role in (("Yan", "target"), ("Tess", "spreader")):
        with pytest.raises(InputError, match="code names"):
            scenarios.confirm_role(reopened(), people[name], role, who="Ana")
    assert load_case(case_id).overrules.target.code_names == ("moth",)


def test_a_named_target_who_never_writes_is_the_scenario_s_too():
    case_id = add_chat()
    name_target(case_id, "Wren", ["quiz"], who="Kim")
    scenario = reopened()
    assert scenario.targets[case_id].name == "Wren" and "target" not in by_name(scenario).values()
    assert set(reply_network(scenario.analysis).people["name"]) <= {"Tess", "Bram", "Dov", "Yan"}


def test_a_crowd_s_target_receives_as_many_attacks_in_the_scenario_as_in_the_case():
    case_id = add_crowd()
    name_target(case_id, "spreader-0", who="Kim")
    in_case = next(one.received for one in conduct_in(load_case(case_id)) if one.author == "spreader-0")
    assert by_name(reopened("Crowd"), "attacked")["spreader-0"] == in_case == 15


def test_reassigning_a_cluster_confirms_nobody_and_spares_the_confirmed():
    case_id = add_blurred_crowd()
    scenario = reopened("Crowd")
    people = scenario.analysis.people
    cluster = people.cluster[(people.cluster >= 0) & (people.side == "negative")].mode()[0]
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
    merge_alias(load_case(second).people["Bram"], load_case(first).people["Bram"], who="Kim")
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


def test_a_scenario_can_t_take_another_s_name():
    add_chat()
    add_case("hello", "hi", id="quiet", scenario="Quiet")
    editing.set_tags("Chat", {"topic": "school"})
    with pytest.raises(InputError, match="Another scenario"):
        editing.rename_scenario("Chat", " Quiet ")
    assert (len(reopened().cases), editing.tags("Chat")) == (1, {"topic": "school"})


def test_a_window_that_missed_a_renaming_is_told_that_nothing_was_saved():
    add_chat()
    editing.rename_scenario("Chat", "Year 8")
    for change in (
        lambda: editing.rename_scenario("Chat", "Year 9"),
        lambda: editing.set_tags("Chat", {"topic": "school"}),
        lambda: editing.add_key_event("Chat", START, "The talk"),
    ):
        with pytest.raises(WorkspaceError, match="renamed"):
            change()


def test_tags_from_an_older_window_leave_newer_ones_alone():
    add_chat()
    editing.set_tags("Chat", {"topic": "school"})
    editing.set_tags("Chat", {"topic": None, "intervention": "yes"}, seen={})
    with pytest.raises(WorkspaceError, match="another window"):
        editing.set_tags("Chat", {"fault": "yes", "intervention": "no"}, seen={})
    assert editing.tags("Chat") == {"topic": "school", "intervention": "yes"}


@pytest.mark.parametrize("name", ["Spreader", "messenger", "TARGET", "Hostile", "Spreader!", "x" * 81])
def test_a_role_name_that_is_taken_or_could_be_again_or_is_too_long_is_refused(name):
    editing.rename_role("spreader", "Messenger")
    with pytest.raises(InputError):
        editing.rename_role("calm_analyst", name, [lambda english: f"{english}!"])
    assert role_names() == {"spreader": "Messenger"}


def test_a_usual_name_that_another_role_was_given_doesn_t_come_back():
    set_setting("role_names", {"spreader": "Messenger", "calm_analyst": "Spreader"})
    with pytest.raises(InputError, match="already called Spreader"):
        editing.rename_role("spreader", "")


def test_the_suggestion_for_a_worker_s_target_is_still_the_model_s():
    people = load_case(add_chat()).people
    before = {name: scenarios.suggested_role(reopened(), person) for name, person in people.items()}
    for name in ("Yan", "Dov"):
        scenarios.confirm_role(reopened(), people[name], "target", who="Ana")
        assert by_name(reopened())[name] == "target"
        assert scenarios.suggested_role(reopened(), people[name]) == before[name] != "target"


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
