from datetime import timedelta
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.roles.definitions import ROLES
from engine.roles.story import Mix, Story, Wording, comparison, suppressed
from engine.workspace.scenarios import KeyEvent
from tests.builders import START
from tests.scenarios import analysed, crowd, scored


def pooled(sizes):
    counts = pd.DataFrame({"category": "", "group": list(ROLES)[: len(sizes)], "people": sizes})
    return list(suppressed(counts).people)


def test_a_small_pool_takes_in_the_next_smallest_group():
    assert pooled([20, 3, 3]) == [20, 6]
    assert pooled([20, 7, 1]) == [20, 8]
    assert pooled([3, 1]) == []


@given(st.lists(st.integers(1, 12), min_size=1, max_size=10))
def test_no_group_under_five_is_shown_or_left_over(sizes):
    shown = pooled(sizes)
    assert all(size >= 5 for size in shown)
    assert sum(shown) == (sum(sizes) if sum(sizes) >= 5 else 0)


def story(before, after):
    lines = before + [(f"later-{author}", *rest) for author, *rest in after]
    analysis = analysed(scored(lines, minutes=[0] * len(before) + [120] * len(after)))
    return Story("Title", analysis, [KeyEvent(START + timedelta(hours=1), "Talk")], "Source.", Wording())


def test_headlines_state_what_their_charts_show():
    told = story(crowd(zealous_perpetrator=15, spreader=5), crowd(zealous_perpetrator=5, spreader=20))
    assert [figure.headline for figure in told.figures] == [
        "44% of the participants took a hostile role",
        "The most common role: Spreader (56%)",
        "Activity peaked: 03-09 23:00 (each column is 1 minute)",
        "The hostile share was highest: 03-09 21:00 (75%)",
        "Talk: the hostile share was 75% before and 20% after",
    ]
    assert told.figures[0].footnote.startswith("Participants: 45.")
    assert [frame.table.people.sum() for frame in told.frames] == [20, 25]


def test_a_headline_never_gives_away_a_hidden_group():
    told = story(crowd(zealous_perpetrator=2, spreader=12, calm_analyst=6), crowd(spreader=20))
    assert not any("hostile" in figure.headline for figure in told.figures)
    assert min(figure.table.people.min() for figure in [*told.figures, *told.frames]) >= 5


def test_a_factor_adds_up_the_scenarios_that_share_its_value():
    mixes = [
        Mix("A", {"zealous_perpetrator": 10, "spreader": 10}, {"intervention": "yes"}),
        Mix("B", {"spreader": 20}, {"intervention": "yes"}),
        Mix("C", {"zealous_perpetrator": 9, "spreader": 1}, {}),
    ]
    figure = comparison(mixes, "intervention", Wording(), pooled=False)
    hostile = figure.table[figure.table.group == "zealous_perpetrator"]
    assert list(zip(hostile.category, hostile.share, hostile.total, strict=True)) == [
        ("An authority stepped in: Yes", 0.25, 40),
        ("An authority stepped in: Not tagged", 0.9, 10),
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
