from dataclasses import replace

import pytest

from engine.casework import decisions
from engine.casework.pupils import merge_alias
from engine.casework.retention import delete_cases
from engine.errors import InputError, WorkspaceError
from engine.roles import editing, scenarios
from engine.roles.analysis import most_involved
from engine.workspace.scenarios import forget_scenarios
from tests.scenarios import add_blurred_crowd


def reopened(name="Crowd"):
    """As after a restart."""
    forget_scenarios()
    return scenarios.open_scenario(name)


def names():
    return [cluster.name for cluster in reopened().analysis.clustering.clusters if cluster.name]


def test_an_edit_to_one_person_changes_nobody_else():
    case_id = add_blurred_crowd()
    before = reopened().analysis
    first, second, third, fourth = before.people.index[:4]
    merge_alias(first, second, who="Ana")
    decisions.overrule_message(
        case_id, "m3", flagged=not before.people.flagged[third], reason="Read", who="Ana"
    )
    scenarios.confirm_role(reopened(), fourth, "target", who="Ana")
    after, others = reopened().analysis, before.people.index[4:]
    assert after.clustering == before.clustering and len(after.people) == len(before.people) - 1
    assert after.people.loc[others, ["role", "member_of"]].equals(
        before.people.loc[others, ["role", "member_of"]]
    )


def test_a_merged_person_is_found_by_either_name():
    add_blurred_crowd()
    people = reopened().analysis.people
    first, second = people.index[-2:]
    merge_alias(first, second, who="Ana")
    merged = reopened().analysis.people
    assert [list(most_involved(merged, name).messages) for name in people["name"][-2:]] == [[2], [2]]


def test_newcomers_join_the_kept_clusters_until_someone_asks_for_new_ones():
    add_blurred_crowd()
    before = reopened().analysis
    editing.name_cluster("Crowd", before.clustering.clusters[0], "Hecklers")
    add_blurred_crowd(people=70, id="later")
    after = scenarios.open_scenario("Crowd").analysis
    assert (
        after.people.role[before.people.index].equals(before.people.role)
        and after.people.member_of.min() == 0
    )
    assert "found among 60 people, and there are now 130" in str(after.notes[0])

    scenarios.confirm_role(reopened(), before.people.index[0], "spreader", who="Ana")
    scenarios.recluster("Crowd")
    again = scenarios.open_scenario("Crowd").analysis
    assert (again.clustering.people, again.notes, names()) == (130, (), [])
    assert again.people.role[before.people.index[0]] == "spreader"


def test_a_cluster_s_name_follows_the_scenario_and_goes_with_its_last_case(workspace_folder):
    case_id = add_blurred_crowd()
    editing.name_cluster("Crowd", reopened().analysis.clustering.clusters[1], " Quillon's  friends ")
    editing.rename_scenario("Crowd", "Year 8")
    assert reopened("Year 8").analysis.clustering.clusters[1].name == "Quillon's friends"
    delete_cases([case_id], who="Kim")
    assert b"Quillon" not in b"".join(
        path.read_bytes() for path in workspace_folder.rglob("*") if path.is_file()
    )


def test_a_name_that_is_taken_or_for_a_cluster_that_changed_is_refused():
    add_blurred_crowd()
    first, second, *_ = reopened().analysis.clustering.clusters
    editing.name_cluster("Crowd", first, "Hecklers")
    with pytest.raises(InputError, match="already called"):
        editing.name_cluster("Crowd", second, "hecklers")
    with pytest.raises(WorkspaceError, match="another window"):
        editing.name_cluster("Crowd", first, "Jeerers")
    assert names() == ["Hecklers"]
    editing.name_cluster("Crowd", replace(first, name="Hecklers"), " ")
    assert names() == []
