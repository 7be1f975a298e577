from collections import Counter
from datetime import UTC, datetime, timedelta
from io import BytesIO

import pytest
from pptx import Presentation
from pypdf import PdfReader

from engine.casework import decisions
from engine.casework.overview.counts import Caseload, Cohort, load_cohorts, total
from engine.casework.overview.exports import printed_page, slides
from engine.casework.overview.figures import Overview, group_labels, months_spanned, percentage
from engine.workspace import cases, database
from tests.builders import make_thread
from tests.cases import UNREADABLE, add, add_case


def overview_of(cohorts, **options):
    return Overview(cohorts=cohorts, months=months_spanned(cohorts), labels=group_labels(cohorts), **options)


def decide(case_id, status, **ending):
    decisions.decide({case_id: None}, status, "Why", who="Ana", **ending)


def open_earlier(case_id, since):
    with database.writing() as db:
        cases.update_case(db, case_id, first_seen=since, waiting_since=since)


@pytest.mark.parametrize(
    ("text", "steps", "finding"),
    [
        ("idiot", [], "flagged"),
        ("hello", [], "unflagged"),
        (UNREADABLE, [], "not_assessed"),
        ("idiot", ["reviewing"], "flagged"),
        ("idiot", ["closed"], "flagged"),
        ("idiot", ["escalated"], "confirmed"),
        ("idiot", ["escalated", "closed"], "confirmed"),
        ("idiot", ["escalated", "no_action"], "dismissed"),
        ("idiot", ["escalated", {"outcome": "not_bullying"}], "dismissed"),
        ("hello", [{"bullying_kind": "exclusion"}], "confirmed"),
        ("hello", [{"outcome": "stopped"}], "confirmed"),
        ("hello", ["serious"], "confirmed"),
        ("idiot", ["none"], "dismissed"),
    ],
)
def test_only_a_worker_confirms_or_dismisses(text, steps, finding):
    case_id = add_case(text)
    for step in steps:
        if isinstance(step, dict):
            decide(case_id, "closed", **step)
        elif step in ("serious", "none"):
            decisions.overrule_grade(case_id, step, "Why", who="Ana")
        else:
            decide(case_id, step)
    assert total(load_cohorts()).findings == {finding: 1}


def test_the_wait_runs_to_the_first_decision_that_ends_it_and_a_case_comes_back_once():
    lines = [
        "did you do the maths homework",
        "you idiot, of course not",
        "loser, copy mine",
        "I will hurt you",
    ]
    other = ["are we meeting at the station", "only if that loser stays home", "or I will hurt you there"]
    closed, escalated = add_case(*lines[:2]), add_case(*other[:2], id="other")
    reviewed = add_case("hello", id="third")
    for case_id, hours in ((closed, 10), (escalated, 30), (reviewed, 200)):
        open_earlier(case_id, datetime.now(UTC) - timedelta(hours=hours))
    decide(closed, "closed", outcome="stopped")
    decide(escalated, "escalated")
    decide(reviewed, "reviewing")
    for longer in (make_thread(*lines[:3]), make_thread(*lines), make_thread(*other, id="other")):
        add(longer)

    whole = total(load_cohorts())

    assert (whole.opened, whole.waiting, whole.escalated, whole.closed, whole.messages) == (3, 2, 1, 0, 8)
    assert (whole.overdue, whole.with_deadline, whole.came_back, whole.decided) == (1, 3, 2, 2)
    assert (whole.median_hours, whole.outcomes) == (pytest.approx(20, abs=0.2), {})


def test_the_command_has_a_line_for_each_group_and_month(upstander):
    ids = [
        add(make_thread(f"idiot {number}", id=f"t{number}"), group=group, demo=number == 1).new[0]
        for number, group in enumerate(["8B", "8B", "8B", None])
    ]
    for case_id, month in zip(ids, (3, 3, 4, 3), strict=True):
        open_earlier(case_id, datetime(2024, month, 15, tzinfo=UTC))
    closing = ["--status", "closed", "--reason", "Why", "--outcome", "stopped", "--kind", "insults"]
    assert upstander("decide", ids[0], *closing).code == 0

    records = upstander("overview", "--json").records

    fields = ("group", "month", "opened", "closed", "waiting", "overdue", "confirmed", "demo", "kinds")
    assert [[record[name] for name in fields] for record in records] == [
        [None, "2024-03", 1, 0, 1, 1, 0, 0, {}],
        ["8B", "2024-03", 2, 1, 1, 1, 1, 1, {"insults": 1}],
        ["8B", "2024-04", 1, 0, 1, 1, 0, 0, {}],
    ]
    assert "2024-04" in upstander("overview").out


def test_a_group_loses_a_child_s_name_but_not_its_own():
    add_case("hello", "hi", "yo", authors=["Marisol", "Riverside Rovers", "二年三班 王小明"])
    groups = ["8B", "Marisol's class", "Riverside Academy", "二年三班"]
    labels = group_labels([Cohort(group, "2024-03", Caseload()) for group in groups])
    assert list(labels.values()) == ["No group", "8B", "[name]'s class", "Riverside Academy", "二年三班"]


def test_rounding_never_makes_a_share_none_or_all():
    shares = [percentage(*each) for each in [(0, 5), (1, 300), (1, 8), (299, 300), (5, 5)]]
    assert shares == ["0%", "<1%", "13%", ">99%", "100%"]


@pytest.fixture
def years():
    """Thirty groups with long names, each with four cases in a month of its own, and a gap after each month."""
    counts = Caseload(
        opened=4,
        waiting=1,
        closed=3,
        no_action=1,
        demo=4,
        findings=Counter(confirmed=1, flagged=2, dismissed=1),
        kinds=Counter(rumours=1),
        outcomes=Counter(stopped=1),
        hours=[1, 30, 500],
    )
    months = [f"{year}-{month:02}" for year in range(2020, 2025) for month in range(1, 13, 2)]
    return [Cohort(f"=#*{'国立第一' * 9} {n}", month, counts) for n, month in enumerate(months)]


def test_pooled_rows_and_breakdowns_still_add_up_to_the_whole(years):
    overview = overview_of(years)
    for rows in (overview.by_month(12), overview.by_group(12)):
        assert (len(rows), sum(one.opened for _, one in rows)) == (12, 120)
    assert [(name, one.opened) for name, one in overview.by_month(3)] == [
        ("Before Oct 2024", 116),
        ("Oct 2024", 0),
        ("Nov 2024", 4),
    ]
    assert [(one.out_of, [part.count for part in one.portions]) for one in overview.breakdowns] == [
        ("of 120 opened", [30, 30, 30, 30]),
        ("of 90 closed", [30, 30, 30]),
        ("of 90 closed", [30, 30, 30]),
    ]


def test_the_printed_page_is_one_page_and_every_slide_marks_the_demo(years):
    overview, mark = overview_of(years), "Invented demo data: 120 of these 120"
    (page,) = PdfReader(BytesIO(printed_page(overview))).pages
    assert all(
        words in page.extract_text() for words in (mark, "25% of 120 opened", "Other groups: 19", "=#*")
    )

    deck = Presentation(BytesIO(slides(overview))).slides
    assert all(any(one.has_text_frame and mark in one.text for one in slide.shapes) for slide in deck)
    findings, *_ = (one.chart for slide in deck for one in slide.shapes if one.has_chart)
    assert [series.values[-2:] for series in findings.series] == [(None, 0.25), (None, 0.5), (None, 0.25)]


def test_an_urgent_case_that_a_new_attack_brings_back_counts_as_having_come_back():
    texts = ["I will hurt you", "please stop it now", "nobody is listening to you"]
    case_id = add_case(*texts)
    decide(case_id, "escalated")
    assert add(make_thread(*texts, "idiot")).returned == [case_id]
    assert total(load_cohorts()).came_back == 1
