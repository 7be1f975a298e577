"""What the workspace knows of people's names, for hiding them."""

from engine.casework import pupils
from engine.casework.case import review
from engine.casework.naming import name_target
from engine.casework.typed_names import code_names_among, names_known_in, other_names_of
from tests.builders import make_thread
from tests.cases import add


def case_of(*authors):
    thread = make_thread(*(f"hello from {one}" for one in authors), authors=authors, id=authors[0])
    return review(add(thread, name=f"{authors[0]}.jsonl").new[0])


def test_a_name_is_known_from_the_moment_that_it_is_added_or_typed():
    note = ["Rang quorra, zenobia and 語棠's mum"]
    assert names_known_in(note) == set()
    case = case_of("Quorra Vale", "Bo")
    assert names_known_in(note) == {"Quorra"}
    pupils.set_names(case.people["Bo"], ["Zenobia", "林語棠"], who="Ana")
    assert names_known_in(note) == {"Quorra", "Zenobia", "林語棠"}


def test_code_names_and_other_names_follow_a_persons_accounts_and_nobody_elses():
    first, second, other = case_of("Quorra", "Bo"), case_of("q_09", "Cal"), case_of("Dev", "Eli")
    name_target(first.summary.id, "Quorra", ["tuna"], who="Ana")
    name_target(other.summary.id, "Dev", ["moth"], who="Ana")
    pupils.set_names(other.people["Dev"], ["Devendra"], who="Ana")
    assert (code_names_among(second.names), other_names_of(second.names)) == (set(), {})
    pupils.merge_alias(second.people["q_09"], first.people["Quorra"], who="Ana")
    assert code_names_among(second.names) == {"tuna"}
    assert code_names_among() == {"tuna", "moth"}
    assert {author: set(own) for author, own in other_names_of(second.names).items()} == {"q_09": {"Quorra"}}
