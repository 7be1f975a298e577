"""The bundled model's verdicts on the demo, against what its model-written chats say when they are read."""

from engine.casework.case import list_cases, review
from engine.casework.pupils import pupil_record
from engine.casework.story import story_of
from engine.demo import load_demo
from tests.casework.test_standing import assert_the_parts_agree

BULLYING = {"medium", "serious"}

# By thread: the grades that fit it, its target, and who attacks them.
CHATS = {
    "demo-class-8b": ({"serious"}, "Tilly", {"Jade", "Callum", "Reece"}),
    "demo-netball": ({"serious"}, "Wren", {"Bex", "Imogen", "Lottie"}),
    "demo-class-203": (BULLYING, "小安", {"冠廷", "思妤", "宇軒", "家豪"}),
    "demo-brass-band": (BULLYING, "ゆい", {"りな", "さき", "かえで"}),
    "demo-lop-9a": ({"slight", "medium"}, "Ngọc Lan", {"Tuấn Kiệt", "Bảo Trâm", "Đức Anh"}),
    "demo-five-a-side": ({"none"}, None, set()),
    "demo-field-trip": ({"none"}, None, set()),
}
PILE_ONS = {
    "class-fund-1": "語棠",
    "class-fund-2": "語棠",
    "missed-save-1": "Teo",
    "festival-poster-1": "ひより",
}
# A quarrel that is made up, and two threads in which the crowd has turned to the target's side.
MILD = ("demo-ranked-game", "missed-save-2", "festival-poster-2")


def test_the_demos_cases_are_graded_aimed_and_ranked_as_they_read_and_every_part_agrees():
    load_demo()
    cases = {case.thread_id: case for case in list_cases()}
    assert cases.keys() == {*CHATS, *PILE_ONS, *MILD}
    for name, (grades, target, attackers) in CHATS.items():
        told = story_of(review(cases[name].id))
        assert (cases[name].severity in grades, told.target, set(told.attackers)) == (True, target, attackers)
    assert {name: cases[name].target for name in PILE_ONS} == PILE_ONS
    assert {cases[name].severity for name in PILE_ONS} <= BULLYING
    assert {cases[name].severity for name in MILD} <= {"none", "slight"}

    assert [name for name, case in cases.items() if case.urgent] == ["demo-class-8b"] == list(cases)[:1]
    assert set(cases["demo-class-8b"].cues) == {"threat", "incitement", "self_harm", "exclusion"}
    bullied = {*PILE_ONS, *(name for name, (_, target, _) in CHATS.items() if target)}
    calmer = cases.keys() - bullied
    assert min(cases[name].priority for name in bullied) > max(cases[name].priority for name in calmer)
    for name in (*CHATS, "demo-ranked-game"):
        assert_the_parts_agree(cases[name].id)
    # A pupil's record adds up the cases that they are attacked in.
    both = [review(cases[name].id) for name in ("class-fund-1", "class-fund-2")]
    attacks = sum(sum(story_of(case).attackers.values()) for case in both)
    assert pupil_record(both[0].people["語棠"]).received == attacks
