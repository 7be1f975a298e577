from datetime import timedelta
from itertools import combinations

import numpy as np
import pytest

from engine.roles.comparison import Mix, comparison
from engine.roles.definitions import ROLES
from engine.roles.figures import Wording, percent
from engine.roles.small_groups import headcount
from engine.roles.story import Story
from engine.workspace.scenarios import KeyEvent
from tests.builders import START
from tests.scenarios import CROWD_LINES, analysed, crowd, scored

WORDS = Wording()


def written(sizes):
    return {group: WORDS.count(size) for group, size in sizes.items()}


def test_a_small_side_is_fewer_than_five_and_the_largest_becomes_a_range():
    count = headcount({"zealous_perpetrator": 3, "spreader": 31, "calm_analyst": 9})
    assert written(count.sides) == {"negative": "fewer than five", "neutral": "30–33", "positive": "9"}
    assert (WORDS.count(count.total), count.roles) == ("43", {})


def test_a_total_that_would_give_a_small_side_away_is_a_range_too():
    count = headcount({"zealous_perpetrator": 1, "spreader": 5})
    assert written(count.sides) == {"negative": "fewer than five", "neutral": "5–9", "positive": "0"}
    assert WORDS.count(count.total) == "6–13"


def test_a_side_whose_size_would_give_its_roles_away_stays_whole():
    count = headcount({"zealous_perpetrator": 4, "fueling_bystander": 4, "spreader": 20, "target": 1})
    assert written(count.roles) == {"negative": "8", "spreader": "17–20", "target": "fewer than five"}


def test_some_are_never_rounded_to_none_nor_most_to_all():
    assert list(map(percent, (0, 0.004, 0.996, 1))) == ["0%", "<1%", ">99%", "100%"]


def story(lines, minutes, event, **options):
    analysis = analysed(scored(lines, minutes=minutes, **options))
    return Story("Title", analysis, [KeyEvent(START + event, "Talk")], "Source.", WORDS)


def two_crowds(before, after):
    lines = before + [(f"later-{author}", *rest) for author, *rest in after]
    return story(lines, [0] * len(before) + [120] * len(after), timedelta(hours=1))


def test_headlines_state_what_their_charts_show():
    told = two_crowds(crowd(zealous_perpetrator=15, spreader=5), crowd(zealous_perpetrator=5, spreader=20))
    assert [figure.headline for figure in told.figures] == [
        "44% of the participants took a hostile role",
        "The most common role: Spreader (56%)",
        "Hostile messages: 20 of 45. Peak: 03-09 21:00 (15).",
        "The hostile share was highest: 03-09 21:00 (75%)",
        "Talk: hostile messages numbered 15 (75%) before and 5 (20%) after.",
    ]
    assert told.figures[0].footnote.startswith("Participants: 45.")
    assert list(told.figures[2].categories) == ["03-09 21:00", "03-09 22:00", "03-09 23:00"]
    assert [frame.marks(WORDS) for frame in told.frames] == [["15 (75%)", "5 (25%)"], ["5 (20%)", "20 (80%)"]]


def test_the_few_who_stay_hostile_after_an_event_keep_their_bar():
    told = two_crowds(crowd(zealous_perpetrator=5, spreader=25), crowd(zealous_perpetrator=3, spreader=40))
    assert told.figures[-1].marks(WORDS)[::3] == ["5 (17%)", "3 (7%)"]


RUDE, QUIET = CROWD_LINES["zealous_perpetrator"], CROWD_LINES["conforming_bystander"]
WEEK = 7 * 24 * 60


def test_a_class_is_told_in_messages_a_week_over_equal_spans():
    """Ten pupils write every week for 14 weeks. Two attack in the first 11, and one threatens in the last."""
    lines, minutes = [], []
    for week in range(14):
        attackers = 2 if week < 11 else int(week == 13)
        lines += [(f"p{pupil}", *(RUDE if pupil < attackers else QUIET)) for pupil in range(10)]
        minutes += [week * WEEK] * 10
    told = story(lines, minutes, timedelta(weeks=10, days=3, hours=12), cues={"m131": ("threat",)})
    weeks, event, people = told.figures
    assert weeks.headline == "Hostile messages by week: 23 of 140 in all."
    assert weeks.lengths()[::3] == [2] * 11 + [0, 0, 1]
    assert list(event.categories.values()) == [
        "Before\n2024-05-04 – 2024-05-22",
        "After\n2024-05-22 – 2024-06-08",
    ]
    assert event.headline == (
        "Talk: hostile messages numbered 6 (20%) before and 1 (3%) after. Threats or other urgent signs since: 1."
    )
    assert people.headline == "Participants who took a hostile role: fewer than five"
    assert people.marks(WORDS) == ["fewer than five", "6–9 (60%–90%)", "0 (0%)"]


def test_hostile_messages_beyond_the_equal_spans_are_told():
    lines = [(f"p{pupil}", *QUIET) for pupil in range(20)] + [("p0", *RUDE)]
    told = story(lines, [*range(20), 500], timedelta(minutes=5))
    assert told.figures[1].headline.endswith("0 (0%) before and 0 (0%) after. Later still: 1.")


def test_movement_tells_how_many_of_the_hostile_stayed_so():
    first = crowd(zealous_perpetrator=20, spreader=30)
    again = [(f"zealous_perpetrator-{person}", *(RUDE if person < 2 else QUIET)) for person in range(12)]
    figure = story(first + again, [0] * 50 + [120] * 12, timedelta(hours=1)).figures[-1]
    assert figure.headline == "Of 12 hostile people who wrote again, fewer than five stayed hostile"
    assert figure.marks(WORDS) == ["fewer than five", "8–11 (67%–92%)", "0 (0%)"]


def test_a_factor_adds_up_the_scenarios_that_share_its_value():
    mixes = [
        Mix("A", {"zealous_perpetrator": 10, "spreader": 10}, {"intervention": "yes"}),
        Mix("B", {"spreader": 20}, {"intervention": "yes"}),
        Mix("C", {"zealous_perpetrator": 9, "spreader": 1}, {}),
    ]
    figure = comparison(mixes, "intervention", WORDS, for_audience=False)
    assert list(figure.categories.values()) == [
        "An authority stepped in: Not tagged\nHostile: 9 of 10",
        "An authority stepped in: Yes\nHostile: 10 of 40",
    ]


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def lab(colour, vision):
    srgb = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
    seen = np.clip(np.array(vision) @ ((srgb + 0.055) / 1.055) ** 2.4, 0, 1)
    x, y, z = np.cbrt(np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]) @ seen)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_role_colours_stay_apart_for_colour_blind_viewers(vision):
    colours = [lab(role.colour, VISIONS[vision]) for role in ROLES.values()]
    assert min(np.linalg.norm(one - other) for one, other in combinations(colours, 2)) > 15
