"""A case's story, its named target, and what a longer export brings."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from engine.casework import actions, decisions, merging, pupils
from engine.casework.case import list_cases, load_case, review
from engine.casework.inbox import Filters
from engine.casework.naming import name_target, rename_case, split_code_names
from engine.casework.retention import delete_cases
from engine.casework.story import story_of
from engine.casework.training_data import export_training_data
from engine.demo import add_follow_up
from engine.errors import InputError, WorkspaceError
from engine.roles import scenarios
from engine.threads import Marker
from engine.workspace.audit import invented_history
from engine.workspace.database import database_path
from engine.workspace.titles import default_title
from tests.builders import START, make_thread
from tests.cases import DEFENCE, DISTRESS, THREAT, add, add_campaign, add_case, scoring_by_words
from tests.casework.test_standing import assert_the_parts_agree, report_text

DAY = 24 * 60


def chat(*lines, **fields):
    """Each line is a day after `START`, an author and a text."""
    days, authors, texts = zip(*lines, strict=True)
    minutes = [day * DAY + turn % 100 for turn, day in enumerate(days)]
    return make_thread(*texts, authors=authors, minutes=minutes, platform="whatsapp", **fields)


def term(attacks, *, days=43, quiet_from=99, erin_until=99):
    """Three lines of small talk a day, and Jade's attack on Erin on the days given."""
    lines = []
    for day in range(days):
        talkers = ["Bo", "Cal", "Erin" if day < erin_until else "Dev"] if day < quiet_from else []
        lines += [(day, who, f"homework for day {day}, says {who.lower()[0]}") for who in talkers]
        lines += [(day, "Jade", f"Erin is an idiot, part {day}")] * (day in attacks)
    return [*lines, (days - 1, "Bo", "good night everyone")]


def decide(case_id, status="escalated", *, day=None):
    at = (START + timedelta(days=day, hours=-9)).astimezone() if day is not None else datetime.now(UTC)
    with invented_history(at):
        decisions.decide({case_id: None}, status, "Because", who="Ana")


def story(case_id):
    return story_of(review(case_id))


def summary(case_id):
    return review(case_id).summary


def compared(thread, day=21):
    (case_id,) = add(thread).new
    decide(case_id, day=day)
    told = story(case_id)
    return told.compare(told.telling_step)


def test_the_story_counts_what_the_reasons_count():
    told = story(add_campaign("Erin", days=12))
    assert (told.target, told.attackers) == ("Erin", {"Jade": 4, "Bo": 4, "Cal": 4})
    assert (told.days[0], told.days[-1], len(told.incidents)) == (date(2024, 3, 9), date(2024, 3, 20), 12)
    assert [(week.first.day, week.incidents, week.messages) for week in told.weeks] == [
        (4, 2, 4),
        (11, 7, 14),
        (18, 3, 6),
    ]


BEFORE = {1, 4, 8, 11, 15, 18}


@pytest.mark.parametrize(
    ("lines", "day", "finding"),
    [
        (term(BEFORE), 21, "none"),
        (term(BEFORE | {21}), 21, "none"),
        (term(BEFORE | {30}), 21, "fewer"),
        (term(BEFORE | {23, 26, 30, 33, 40}), 21, "same"),
        (term(BEFORE | set(range(25, 40))), 21, "more"),
        (term(BEFORE | {50}, days=60), 21, "fewer"),
        (term({4}), 21, "too_few_before"),
        (term(BEFORE | {23}, days=26), 21, "goes_on"),
        (term(BEFORE, quiet_from=24), 21, "too_little_chat"),
        (term(BEFORE, days=26), 21, "too_soon"),
        (term(BEFORE, days=20), 21, "nothing_since"),
    ],
)
def test_whether_it_has_stopped(lines, day, finding):
    assert compared(chat(*lines), day).finding == finding


def test_the_spans_are_equal_and_leave_out_the_day_itself():
    comparison = compared(chat(*term(BEFORE | {21, 30}, days=36)))
    before, after = comparison.before, comparison.after
    assert (before.first, before.last) == (date(2024, 3, 16), date(2024, 3, 29))
    assert (after.first, after.last) == (date(2024, 3, 31), date(2024, 4, 13))
    assert [(span.per_week, span.messages) for span in (before, after)] == [(2, 46), (0.5, 44)]


@pytest.mark.parametrize(
    ("moves", "warning"),
    [
        (
            [{"kind": "removed", "author": "Jade", "subject": "Erin"}],
            "Erin was removed from the chat on 2024-03-30",
        ),
        ([{"kind": "left", "author": "Erin"}], "Erin left the chat on 2024-03-30"),
        ([{"kind": "removed", "author": "Erin", "subject": "Bo"}], "Erin has written nothing since then"),
        (
            [{"kind": "left", "author": "Erin"}, {"kind": "joined", "author": "Erin"}],
            "Erin has written nothing",
        ),
    ],
)
def test_quiet_after_the_target_has_gone_is_not_called_a_stop(moves, warning):
    markers = tuple(Marker(**move, time=START + timedelta(days=21), after="m60") for move in moves)
    comparison = compared(chat(*term(BEFORE, erin_until=21), markers=markers))
    assert comparison.finding == "target_gone"
    assert warning in " ".join(map(str, comparison.phrases("Erin")))


def test_later_attacks_that_seem_aimed_at_another_are_mentioned():
    comparison = compared(chat(*term(BEFORE), (42, "Jade", "Cal is a loser")))
    assert str(comparison.phrases("Erin")[1]).endswith("aimed at others, which may be wrong: 1.")


def test_an_action_counts_from_the_day_it_was_done_and_danger_is_never_called_quiet():
    (case_id,) = add(chat(*term(BEFORE), (42, "Erin", DISTRESS))).new
    done, _open = (
        actions.add_action(case_id, what, owner="Ana", due=date.today(), who="Ana") for what in "ab"
    )
    actions.mark_done(done, who="Ana", on=date(2024, 3, 30))
    decide(case_id)
    told = story(case_id)
    assert [step.kind for step in told.steps] == ["action", "decision"]
    assert (told.telling_step.text, told.telling_step.day) == ("a", date(2024, 3, 30))
    assert "sign of danger since then: 1." in str(told.compare(told.telling_step).phrases("Erin")[-1])


CODED = [
    *((day, who, f"good morning on day {day}") for day in range(4) for who in ("Bo", "Cal")),
    (4, "Jade", "anyone smell TUNAAA"),
    (5, "Bo", "🐟🐟"),
    (5, "Cal", f"tuna again? {DEFENCE}"),
    (6, "Jade", "that was fortunate"),
    (7, "Jade", "what an idiot"),
    (8, "Cal", "tuna for lunch"),
]


def test_a_target_who_never_writes_gets_her_incidents_grade_roles_and_pseudonym():
    (case_id,) = add(chat(*CODED), scenario="Class").new
    assert (summary(case_id).severity, summary(case_id).target) == ("slight", None)

    name_target(case_id, " Quorra  Vex ", split_code_names("tuna，🐟, Tuna,"), who="Ana")
    decisions.overrule_message(case_id, "m14", flagged=False, who="Ana")

    case, told = review(case_id), story(case_id)
    assert case.overrules.target.code_names == ("Tuna", "🐟")
    assert (case.summary.severity, case.summary.target_name) == ("slight", "Quorra Vex")
    assert [one.worst.score.id for one in told.incidents] == ["m9", "m10", "m13"]
    assert told.attackers == {"Jade": 2, "Bo": 1}
    assert_the_parts_agree(case_id)
    assert [one.id for one in list_cases(Filters(search="quorra"))] == [case_id]

    hidden = report_text(case_id, pseudonymise=True).lower() + export_training_data().decode().lower()
    assert [word for word in ("quorra", "vex", "tunaaa", "tuna for", "🐟") if word in hidden] == []
    assert "fortunate" in hidden
    with scoring_by_words():
        sides = scenarios.open_scenario("Class").analysis.people.set_index("name").side
    assert (sides["Jade"], sides["Bo"], sides["Cal"] != "negative") == ("negative", "negative", True)

    person = case.people["Quorra Vex"]
    name_target(case_id, None, who="Ana")
    assert (summary(case_id).target, list(review(case_id).names)) == (None, ["Bo", "Cal", "Jade"])
    assert (pupils.pupil_record(person), pupils.find_pupils("quorra")) == (None, [])


def test_code_names_make_a_campaign_of_what_the_model_found_harmless():
    lines = [
        (day, who, text) for day in range(12) for who, text in (("Erin", "hi"), ("Jade", "🐟"), ("Bo", "ok"))
    ]
    (case_id,) = add(chat(*lines)).new
    assert summary(case_id).severity == "none"
    name_target(case_id, "erin", ["🐟"], who="Ana")
    after = summary(case_id)
    assert (after.severity, after.model_severity, after.target) == ("serious", "none", "Erin")
    assert len(story(case_id).incidents) == 12


def test_a_workers_target_takes_the_attacks_that_the_model_guessed_were_on_another():
    case_id = add_campaign("Erin")
    name_target(case_id, "Mei", who="Ana")
    assert (summary(case_id).target, len(story(case_id).incidents)) == ("Mei", 12)


def test_attacks_that_name_someone_else_stay_theirs():
    (case_id,) = add(chat(*term(BEFORE))).new
    name_target(case_id, "Bo", who="Ana")
    assert (summary(case_id).target, story(case_id).incidents) == ("Bo", [])
    assert {one.score.aimed_at for one in review(case_id).concerns.values()} == {"Erin"}


@pytest.mark.parametrize(
    ("person", "codes"), [("Erin", ["a"]), ("Erin", ["?!"]), (" ", ["tuna"]), ("x" * 121, [])]
)
def test_a_target_that_makes_no_sense_is_refused(person, codes):
    case_id = add_campaign()
    with pytest.raises(InputError):
        name_target(case_id, person, codes, who="Ana")
    with pytest.raises(WorkspaceError):
        name_target(case_id, "Erin", who="Ana", seen=-1)
    assert review(case_id).events == []


def test_the_target_and_title_survive_a_longer_export_and_go_with_the_case():
    (case_id,) = add(chat(*CODED)).new
    name_target(case_id, "Quorra", ["🐟"], who="Ana")
    rename_case(case_id, "Zebrine's class", who="Ana")
    decide(case_id, "closed")
    assert add(chat(*CODED, (9, "Bo", "here comes 🐟")), name="later.jsonl").returned == [case_id]
    (found,) = list_cases(Filters(search="zebrine"))
    assert (found.label, found.target, found.status) == ("Zebrine's class", "Quorra", "new")

    assert [event.kind for event in review(case_id).events] == [
        "target",
        "title",
        "decision",
        "arrival",
        "returned",
    ]
    with scoring_by_words():
        other = merging.undo_merge(case_id, who="Ana")
    assert (summary(case_id).target, summary(case_id).new_messages) == ("Quorra", 0)
    delete_cases([case_id, other], who="Ana")
    assert [word for word in (b"Quorra", b"Zebrine") if word in database_path().read_bytes()] == []


@pytest.mark.parametrize(
    ("file", "thread_id", "title"),
    [
        ("term_campaign.txt", "t0a1b2c3d4e5f6a7b", "term_campaign"),
        ("WhatsApp Chat with 8B v2.0 (1).txt", "t1234567890123456", "8B v2.0"),
        ("WhatsApp Chat - Mr. Lee.zip", "t0a1b2c3d4e5f6a7b", "Mr. Lee"),
        ("[LINE] 2年3組のトーク.txt", "t0a1b2c3d4e5f6a7b", "2年3組"),
        ("[LINE] 與小美的聊天.txt", "t0a1b2c3d4e5f6a7b", "小美"),
        ("posts.csv.gz", "4890123456789012", "posts · 4890123456789012"),
    ],
)
def test_a_default_title_has_no_ending_or_hash(file, thread_id, title):
    assert default_title(file, thread_id) == title


def test_an_empty_title_goes_back_to_the_chats_own():
    case_id = add_case("hello", title="8B")
    rename_case(case_id, "Erin", who="Ana")
    rename_case(case_id, " ", who="Ana")
    assert (summary(case_id).label, load_case(case_id).thread.title) == ("8B", "8B")


WEEK = term({1, 4}, days=6)


@pytest.mark.parametrize(
    ("status", "text", "then", "is_due"),
    [
        ("escalated", THREAT, "escalated", True),
        ("escalated", DISTRESS, "escalated", True),
        ("escalated", "Erin is a loser", "escalated", False),
        ("closed", THREAT, "new", True),
        ("no_action", "see you tomorrow", "no_action", False),
    ],
)
def test_new_lines_are_marked_and_new_danger_brings_a_deadline(upstander, status, text, then, is_due):
    (case_id,) = add(chat(*WEEK)).new
    assert summary(case_id).new_messages == 0
    decide(case_id, status)

    added = add(chat(*WEEK, (7, "Bo", "morning all"), (7, "Jade", text)), name="later.jsonl")

    (record,) = upstander("inbox", "--json").records
    assert (record["status"], record["new_messages"], bool(record["due"])) == (then, 2, is_due)
    assert added.returned == [case_id] * is_due
    case = review(case_id)
    assert (case.new, case.opening_position) == ({len(WEEK), len(WEEK) + 1}, len(WEEK))
    assert [event.value for event in case.events if event.kind == "arrival"] == ["2"]
    decide(case_id)
    assert (summary(case_id).new_messages, summary(case_id).due) == (0, None)


def test_any_new_attack_brings_back_an_escalated_case_in_which_someone_is_in_danger():
    (case_id,) = add(chat(*WEEK, (6, "Jade", THREAT))).new
    decide(case_id)
    harmless = [*WEEK, (6, "Jade", THREAT), (7, "Bo", "morning all")]
    assert (add(chat(*harmless), name="second.jsonl").returned, summary(case_id).due) == ([], None)
    assert add(chat(*harmless, (8, "Jade", "Erin is a loser")), name="third.jsonl").returned == [case_id]
    assert str(decisions.describe(review(case_id).events[-1])) == "New attacks in an urgent case: 1"


def test_more_danger_never_puts_off_a_deadline_and_a_repeated_export_adds_nothing():
    (case_id,) = add(chat(*WEEK)).new
    decide(case_id)
    longer = chat(*WEEK, (7, "Jade", THREAT))
    add(longer, name="second.jsonl")
    due = summary(case_id).due
    add(replace(longer, title="Again"), name="third.jsonl")
    add(chat(*WEEK, (7, "Jade", THREAT), (8, "Jade", f"we will {THREAT}")), name="fourth.jsonl")
    assert (summary(case_id).due, summary(case_id).new_messages) == (due, 2)


def test_danger_in_a_case_that_is_merged_into_an_escalated_one_keeps_a_deadline():
    first = add_case("you idiot", "stop it", id="one")
    decide(first)
    second = add_case(f"we will {THREAT}", id="two", minutes=[DAY])
    name_target(second, "Quorra", who="Ana")
    with scoring_by_words():
        merging.merge_cases(first, second, who="Ana")
        merged = summary(first)
        assert (merged.status, merged.new_messages, bool(merged.due)) == ("escalated", 1, True)
        assert merged.target == "Quorra"
        merging.undo_merge(first, who="Ana")
    assert (summary(first).new_messages, summary(first).due, review(first).overrules.target) == (
        0,
        None,
        None,
    )
    assert summary(second).target == "Quorra"


def test_the_demo_shows_a_follow_up():
    with scoring_by_words():
        add_follow_up()
        add_follow_up()
    (case,) = list_cases()
    told = story(case.id)
    assert (case.demo, case.status, case.target, case.new_messages) == (True, "escalated", "Wren", 33)
    assert told.compare(told.telling_step).finding == "fewer"
    assert 0 < (date.today() - max(told.messages)).days <= 7


@pytest.mark.parametrize(
    ("status", "removed", "after", "then"),
    [
        ("escalated", "Erin", -1, ("escalated", True)),
        ("closed", "Erin", -1, ("new", True)),
        ("escalated", "Cal", -1, ("escalated", False)),
        ("escalated", "Erin", 0, ("escalated", False)),
    ],
)
def test_an_export_that_adds_only_a_removal_is_logged_and_the_targets_brings_the_case_back(
    status, removed, after, then
):
    thread = chat(*term({0, 1, 2}, days=4))
    (case_id,) = add(thread).new
    decide(case_id, status)
    removal = Marker(kind="removed", author="Bo", subject=removed, after=thread.messages[after].id)
    added = add(replace(thread, markers=(removal,)), name="later.jsonl")
    log, case = [str(decisions.describe(one)) for one in review(case_id).events], summary(case_id)
    assert "Changes to the group arrived: 1" in log
    assert (case.status, case.due is not None) == then
    assert ("The target was removed from the group" in log) == bool(added.returned) == then[1]
