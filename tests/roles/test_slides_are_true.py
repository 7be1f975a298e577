"""Checks every headline and chart of random scenarios against counts made here, with nothing hidden."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from random import Random

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from engine.roles.comparison import Mix, comparison
from engine.roles.definitions import ROLES, SIDE_OF, SIDES
from engine.roles.figures import Wording
from engine.roles.small_groups import FEW, Bounds
from engine.roles.story import Story
from engine.workspace.scenarios import KeyEvent
from tests.builders import START
from tests.scenarios import analysed, crowd, scored

WORDS = Wording()
SIZES = st.dictionaries(
    st.sampled_from(list(ROLES)), st.one_of(st.integers(1, 9), st.integers(10, 60)), min_size=1
)
CLASS_OF_TEN = {"zealous_perpetrator": 3, "conforming_bystander": 5, "target": 1, "encouraging_bystander": 1}
STEPS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(1),
    "week": timedelta(7),
}


@dataclass
class Line:
    person: str
    role: str
    time: datetime
    kind: str
    cued: bool


@cache
def any_analysis():
    return analysed(scored(crowd(conforming_bystander=20)))


def tell(sizes, seed, most_messages):
    """A scenario with those roles, whose people write at random over an hour, a few days, a term or two years."""
    random = Random(seed)
    minutes = random.choice([60, 5_000, 140_000, 1_000_000])
    lines = []
    for role, size in sizes.items():
        for person in range(size):
            for _ in range(random.randint(1, most_messages)):
                own = {"negative": "hostile", "positive": "defending"}.get(SIDE_OF[role], "other")
                kind = random.choice([own, own, own, "other", "other", "unread"])
                time = START + timedelta(minutes=int(minutes * random.random() ** 2))
                lines.append(
                    Line(f"{role}-{person}", role, time, kind, kind == "hostile" and random.random() < 0.1)
                )
    rows, base = pd.DataFrame(lines), any_analysis()
    messages = base.messages.iloc[[0] * len(rows)].reset_index(drop=True)
    messages = messages.assign(
        person=rows.person,
        time=rows.time,
        cued=rows.cued,
        attack=(rows.kind == "hostile") * 0.9,
        defends=rows.kind == "defending",
        abuse=np.where(rows.kind == "unread", np.nan, 0.5),
    )
    roles = rows.groupby("person").role.first()
    # As after a worker's review, nobody's role is judged afresh in each phase.
    people = base.people.iloc[[0] * len(roles)].set_axis(roles.index).assign(role=roles, suggested="")
    event = KeyEvent(START + timedelta(minutes=int(minutes * random.random())), "Talk")
    return Story("Title", replace(base, messages=messages, people=people), [event], "Source.", WORDS), lines


def roles_in(segment, figure):
    """The roles that a segment counts, as its label tells a reader."""
    if segment.group in SIDES:
        return {role for role in ROLES if SIDE_OF[role] == segment.group}
    if segment.label.endswith("and smaller groups"):
        others = {one.group for one in figure.segments} - {segment.group}
        return {role for role in ROLES if SIDE_OF[role] == SIDE_OF[segment.group]} - others
    return {segment.group}


def holds(written, true):
    """Whether a count or a range, as a slide writes it, is true of that number."""
    if written == "fewer than five":
        return 1 <= true <= 4
    low, *_, high = [int(number) for number in written.replace(",", "").split("–")] * 2
    return low <= true <= high


def share_holds(written, count, total):
    low, *_, high = [{"<1%": 0.25, ">99%": 99.75}.get(end) or int(end[:-1]) for end in written.split("–")] * 2
    never_none_or_all = (written == "0%") == (count == 0) and (written == "100%") == (count == total)
    return low - 0.501 <= 100 * count / total <= high + 0.501 and never_none_or_all


def count_holds(written, count, total):
    number, _, share = written.removesuffix(")").partition(" (")
    return holds(number, count) and (not share or share_holds(share, count, total))


def check_people(figure, sizes):
    counted = set()
    for segment, mark, length in zip(figure.segments, figure.marks(WORDS), figure.lengths(), strict=True):
        roles = roles_in(segment, figure)
        true = sum(sizes.get(role, 0) for role in roles)
        assert count_holds(mark, true, sum(sizes.values()))
        assert (mark == "fewer than five") == (1 <= true <= 4)
        assert (length > 0) == (true > 0)
        assert segment.total.low <= sum(sizes.values()) <= segment.total.high
        counted |= roles
    assert counted >= set(sizes)


def step_of(text):
    count, unit = re.search(r"(?:step is|over) (\d+) (minute|hour|day|week)", text).groups()
    return int(count) * STEPS[unit]


def in_step(lines, label, step):
    start = datetime.fromisoformat(f"{START.year}-{label}" if ":" in label else label)
    return [line for line in lines if start <= line.time < start + step]


def check_messages(figure, lines_of):
    for segment in figure.segments:
        own = lines_of[segment.category]
        true = sum(line.kind == segment.group or line.role in roles_in(segment, figure) for line in own)
        assert (segment.size, segment.total) == (Bounds(true, true), Bounds(len(own), len(own)))


def hostile(lines):
    return sum(line.kind == "hostile" for line in lines)


def check_over_time(figure, lines):
    steps = {label: in_step(lines, label, step_of(figure.footnote)) for label in figure.categories}
    assert sum(map(len, steps.values())) == len(lines)
    check_messages(figure, steps)
    if figure.layout != "shares":
        assert re.match(
            f"Hostile messages( by week)?: {hostile(lines):,} of {len(lines):,}[. ]", figure.headline
        )
        if peak := re.search(
            r"(?:Peak:|day was|week began on) ([\d: -]+?)(?: \(|, with )(\d+)", figure.headline
        ):
            worst = hostile(steps.pop(peak[1]))
            assert int(peak[2]) == worst > max(map(hostile, steps.values()))
    elif peak := re.fullmatch(r"The hostile share was highest: (.+) \((.+)\)", figure.headline):
        worst = steps.pop(peak[1])
        assert share_holds(peak[2], hostile(worst), len(worst))
        assert all(
            hostile(other) / len(other) < hostile(worst) / len(worst) for other in steps.values() if other
        )
    else:
        assert figure.headline == "The share of hostile messages over time"


def check_event(figure, lines, moment):
    times = [line.time for line in lines]
    span = max(min(moment - min(times), max(times) - moment), timedelta(minutes=1))
    before = [line for line in lines if moment - span <= line.time < moment]
    after = [line for line in lines if moment <= line.time <= moment + span]
    check_messages(figure, {"Before": before, "After": after})
    pattern = r"Talk: hostile messages numbered (.+) before and (.+) after\.(?: Later still: (\d+)\.)?(?:.*: (\d+)\.)?"
    first, second, later, urgent = re.fullmatch(pattern, figure.headline).groups("0")
    assert count_holds(first, hostile(before), len(before)) and count_holds(
        second, hostile(after), len(after)
    )
    assert int(later) == hostile([line for line in lines if line.time > moment + span])
    assert int(urgent) == sum(line.cued for line in lines if line.time >= moment)


def check_mix(figure, sizes):
    check_people(figure, sizes)
    total, attackers = sum(sizes.values()), sum(sizes[role] for role in sizes if SIDE_OF[role] == "negative")
    assert holds(re.match(r"Participants: (.+?)\. ", figure.footnote)[1], total)
    if said := re.fullmatch("(.+) of the participants took a hostile role", figure.headline):
        assert share_holds(said[1], attackers, total)
    elif said := re.fullmatch("Participants who took a hostile role: (.+)", figure.headline):
        assert holds(said[1], attackers)
    elif said := re.fullmatch(r"The most common role: (.+) \((.+)\)", figure.headline):
        (role, most), (_, next_most) = Counter({**sizes, None: 0}).most_common(2)
        assert said[1] == WORDS.name(role) and most > next_most and share_holds(said[2], most, total)
    else:
        assert figure.headline == "The mix of roles"


def check_movement(figure, lines):
    total, stayed = re.fullmatch(r"Of (\d+) .*, (.+) stayed hostile", figure.headline).groups()
    since = re.search("before (.+?),", figure.footnote)[1]
    attackers = [line for line in lines if SIDE_OF[line.role] == "negative"]
    again = {line.person for line in attackers if line.time >= datetime.fromisoformat(since)}
    assert 5 <= int(total) <= len(again & {line.person for line in attackers if str(line.time) < since})
    assert count_holds(stayed, int(total), int(total))


@given(SIZES, st.integers(), st.sampled_from([1, 3, 12]))
@example(CLASS_OF_TEN, 1, 12)
def test_no_headline_or_chart_contradicts_the_figures_with_nothing_hidden(sizes, seed, most_messages):
    story, lines = tell(sizes, seed, most_messages)
    assert bool(story.figures) == (sum(sizes.values()) >= 5)
    for figure in story.figures:
        if figure.headline.startswith("Talk"):
            check_event(figure, lines, story.events[0].time)
        elif figure.headline.endswith("stayed hostile"):
            check_movement(figure, lines)
        elif figure.footnote.startswith("Participants"):
            check_mix(figure, sizes)
        elif figure.layout == "bars":
            check_messages(figure, {"": lines})
        else:
            check_over_time(figure, lines)
    for frame in story.frames:
        (label,) = frame.categories
        check_messages(frame, {label: in_step(lines, label, step_of(frame.headline))})
        assert sum(frame.lengths()) == frame.segments[0].total.low


def narrowed_down(statements):
    """The small groups of which arithmetic tells more than "one to four", given (cells, bounds) of every count."""
    cells = sorted({cell for group, _ in statements for cell in group})
    table = np.array([[cell in group for cell in cells] for group, _ in statements], dtype=float)
    known = LinearConstraint(
        table, [size.low for _, size in statements], [size.high for _, size in statements]
    )

    def extreme(row, sign):
        return round(sign * milp(sign * row, constraints=known, integrality=np.ones(len(cells))).fun)

    small = {
        frozenset(group): row for (group, size), row in zip(statements, table, strict=True) if size == FEW
    }
    return [group for group, row in small.items() if (extreme(row, 1), extreme(row, -1)) != (1, 4)]


def statements_of(figure, scenarios_in):
    for segment in figure.segments:
        named = scenarios_in[segment.category]
        yield {(name, role) for name in named for role in roles_in(segment, figure)}, segment.size
        yield {(name, role) for name in named for role in ROLES}, segment.total


def test_the_check_of_subtraction_finds_a_group_that_is_only_labelled_as_small():
    told = [({"hostile"}, FEW), ({"calm"}, Bounds(20, 20)), ({"hostile", "calm"}, Bounds(22, 22))]
    assert narrowed_down(told) == [{"hostile"}]


@settings(max_examples=25)
@given(SIZES, SIZES, SIZES)
@example(CLASS_OF_TEN, {"spreader": 5, "zealous_perpetrator": 1}, dict.fromkeys(ROLES, 1))
def test_no_subtraction_among_slides_player_and_comparisons_narrows_down_a_small_group(first, second, third):
    told, mixes = [], []
    for name, sizes, tag in zip("ABC", (first, second, third), ("yes", "yes", "no"), strict=True):
        # Everyone writes once, so that the player's messages add up to people.
        story, _ = tell(sizes, 0, 1)
        if story.figures:
            mixes.append(Mix(name, sizes, {"fault": tag}))
        for figure in story.figures:
            if figure.footnote.startswith("Participants"):
                told += statements_of(figure, {"": name})
        played = Counter()
        for frame in story.frames:
            for one in frame.segments:
                played[frozenset(roles_in(one, frame) & set(ROLES))] += one.size.low
        told += [
            ({(name, role) for role in roles}, Bounds(sum_, sum_)) for roles, sum_ in played.items() if roles
        ]
    told += statements_of(comparison(mixes, None, WORDS, for_audience=True), {name: name for name in "ABC"})
    by_tag = comparison(mixes, "fault", WORDS, for_audience=True)
    rows = {
        row: [mix.title for mix in mixes if row.lower().endswith(mix.tags["fault"])]
        for row in by_tag.categories
    }
    told += statements_of(by_tag, rows)
    assert not told or narrowed_down(told) == []


@given(st.lists(SIZES, min_size=1, max_size=4), st.sampled_from([None, "fault"]), st.booleans())
def test_a_comparison_is_true_of_the_figures_with_nothing_hidden(scenarios, factor, for_audience):
    mixes = [Mix(f"S{at}", sizes, {"fault": ("yes", "no")[at % 2]}) for at, sizes in enumerate(scenarios)]
    figure = comparison(mixes, factor, WORDS, for_audience=for_audience)
    kept = [mix for mix in mixes if not for_audience or sum(mix.people.values()) >= 5]
    assert ("left out" in figure.footnote) == (len(kept) < len(mixes))
    shares = {}
    for row, caption in figure.categories.items():
        own = (mix for mix in kept if row == mix.title or row.lower().endswith(f": {mix.tags['fault']}"))
        sizes = sum((Counter(mix.people) for mix in own), Counter())
        segments = [one for one in figure.segments if one.category == row]
        for side in SIDES:
            parts = [one for one in segments if SIDE_OF.get(one.group, one.group) == side]
            true = sum(size for role, size in sizes.items() if SIDE_OF[role] == side)
            assert sum(one.size.low for one in parts) <= true <= sum(one.size.high for one in parts)
        attackers = sum(size for role, size in sizes.items() if SIDE_OF[role] == "negative")
        count, total = re.search("Hostile: (.+) of (.+)", caption).groups()
        assert holds(count, attackers) and holds(total, sizes.total())
        shares[row] = attackers, sizes.total()
    if said := re.fullmatch(r"The largest hostile share shown: (.+) \((.+)\)", figure.headline):
        count, total = shares.pop(said[1])
        assert share_holds(said[2], count, total) if "%" in said[2] else holds(said[2], count)
        assert all(count / total > other / out_of for other, out_of in shares.values())
