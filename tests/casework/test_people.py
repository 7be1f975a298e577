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
