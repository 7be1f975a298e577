from engine.casework import people
from engine.casework.case import load_case
from tests.cases import add_case


def test_conduct_counts_what_each_wrote_and_what_named_them():
    case_id = add_case(
        "hi", "Al you idiot", "also an idiot", "小安真噁心", "嗨", authors=["Al", "Bo", "Bo", "Bo", "小安"]
    )
    counts = {
        each.author: (each.messages, each.flagged, each.received)
        for each in people.conduct_in(load_case(case_id))
    }
    assert counts == {"Bo": (3, 3, 0), "Al": (1, 0, 1), "小安": (1, 0, 1)}


def test_a_timeline_spans_cases_only_once_a_worker_merges_the_aliases():
    later = add_case("hi", "Mei is a loser", authors=["Mei", "Bo"], minutes=[500, 501])
    earlier = add_case("idiot", authors=["mei_07"])
    mei = load_case(later).people["Mei"]

    def story():
        return [(each.case_id, each.wrote) for each in people.timeline(mei).incidents]

    assert story() == [(later, False)]
    ((alias, _),) = people.find_people("MEI_")
    people.merge_alias(alias.person, mei)
    assert story() == [(earlier, True), (later, False)]
    people.separate_account(alias.account_id)
    assert story() == [(later, False)]
