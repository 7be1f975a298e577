"""Overrules feed the one policy, and every part of casework reads its answer."""

import csv
from collections import Counter
from io import StringIO

import pytest
from lxml import html

from engine.assessments import CUES
from engine.casework import decisions, merging, people, pupils
from engine.casework.case import list_cases, load_case, review, review_lines
from engine.casework.inbox import Filters, entries
from engine.casework.report.build import case_report, export_inbox
from engine.casework.training_data import export_training_data
from engine.readers import read
from engine.threads import SEVERITIES
from tests.builders import make_thread
from tests.cases import DISTRESS, THREAT, add, add_campaign, add_case, scoring_by_words


def summary(case_id):
    return review(case_id).summary


def exported(case_id, **options):
    (row,) = csv.DictReader(StringIO(export_inbox([summary(case_id)], "csv", **options).decode("utf-8-sig")))
    return row


def report_text(case_id, **options):
    page = html.fromstring(case_report(case_id, "html", **options))
    return " ".join(" ".join(page.xpath("//body//text()[not(ancestor::style)]")).split())


def assert_the_parts_agree(case_id):
    """The inbox, the Case and Person pages, the report and the export say what the assessment says."""
    case, page, (entry,) = load_case(case_id), review(case_id), entries([case_id])
    verdict = case.assessment
    for part in (entry.summary, page.assessment):
        assert (part.severity, part.priority, part.urgent) == (
            verdict.severity,
            verdict.priority,
            verdict.urgent,
        )
        assert part.target == verdict.target
    assert entry.reasons == page.assessment.reasons == verdict.reasons
    assert [line.score for line in review_lines(page, range(len(verdict.messages)))] == list(verdict.messages)
    aimed = Counter(score.aimed_at for score in verdict.messages if score.flagged)
    assert entry.summary.flagged_count == aimed.total()
    for conduct in people.conduct_in(page):
        assert (
            conduct.received
            == pupils.pupil_record(case.people[conduct.author]).received
            == aimed[conduct.author]
        )
    name, report = case.names.get(verdict.target), report_text(case_id)
    assert [one for one in verdict.reasons if str(one.about(name)) not in report] == []
    if entry.summary.severity != entry.summary.model_severity:
        assert "Grade (machine output)" not in report
    assert not name or f"Aimed at them: {aimed[verdict.target]}" in report
    assert exported(case_id)["Seems to be attacked"] == (name or "")


def test_a_campaign_names_its_target_everywhere():
    case_id = add_campaign()
    assert (summary(case_id).severity, summary(case_id).target) == ("serious", "Erin")
    report = report_text(case_id)
    for words in (
        "Seems to be attacked Erin",
        "3 people attacked Erin on 12 days. (#2, #4,",
        "Attacks → Erin",
    ):
        assert words in report
    assert_the_parts_agree(case_id)


def test_a_target_never_leaks_from_a_pseudonymised_report_or_export():
    case_id = add_campaign(target="q7")
    report = report_text(case_id, pseudonymise=True).replace(case_id, "")
    assert "q7" not in report
    assert ("attacked Person 1 on 12 days" in report, "Attacks → Person 1" in report) == (True, True)
    assert exported(case_id, pseudonymise=True)["Seems to be attacked"] == "(hidden)"


@pytest.mark.parametrize(("kept", "grade", "target"), [(4, "medium", "Erin"), (0, "none", None)])
def test_unflagging_a_campaigns_attacks_lowers_its_grade(kept, grade, target):
    case_id = add_campaign()
    before = summary(case_id)
    for concern in list(review(case_id).concerns.values())[kept:]:
        decisions.overrule_message(case_id, concern.score.id, flagged=False, who="Ana")
    after = summary(case_id)
    assert (after.severity, after.target, after.model_severity) == (grade, target, "serious")
    assert after.priority < before.priority
    assert_the_parts_agree(case_id)


def test_a_workers_flag_is_an_attack_on_whomever_the_message_addresses():
    case_id = add_case(*["hi", "nice shoes"] * 4, authors=["Mei", "Bo"] * 4, minutes=range(0, 5760, 720))
    for message_id in ("m2", "m4", "m6", "m8"):
        decisions.overrule_message(case_id, message_id, flagged=True, who="Ana")
    assert (summary(case_id).severity, summary(case_id).target) == ("medium", "Mei")
    assert "Worker's verdict: abusive · Attacks → Mei" in report_text(case_id)
    assert_the_parts_agree(case_id)


@pytest.mark.parametrize("text", [DISTRESS, THREAT, "hello", "idiot"])
def test_raising_a_grade_never_lowers_the_priority(text):
    case_id = add_case(text, "ok")
    by_machine, priorities = summary(case_id), {}
    for grade in SEVERITIES:
        decisions.overrule_grade(case_id, grade, "My view", who="Ana")
        priorities[grade] = summary(case_id).priority
    assert list(priorities.values()) == sorted(set(priorities.values()))
    assert priorities[by_machine.severity] == by_machine.priority


@pytest.mark.parametrize("cue", CUES)
def test_no_bullying_found_never_stands_alone_beside_a_danger_cue(upstander, cue):
    case_id = add_case("see you")
    decisions.overrule_message(case_id, "m1", cues=[cue], who="Ana")
    harmless = cue == "exclusion"
    row = exported(case_id)
    # The cue is the worker's, so the machine's own column must not claim it.
    assert row.pop("Grade (machine output)") == "No bullying found"
    assert row["Grade"] == ("No bullying found" if harmless else "Possible danger, no bullying seen")
    for text in (report_text(case_id), str(row)):
        assert ("No bullying found" in text, "Possible danger" in text) == (harmless, not harmless)
    assert ("possible danger" in upstander("inbox").out) != harmless
    assert bool(list_cases(Filters(severities=["none"]))) == harmless
    assert upstander("inbox", "--json").records[0]["severity"] == "none"


def test_a_danger_cue_that_the_machine_found_shows_in_both_of_the_export_s_grades():
    row = exported(add_case(DISTRESS))
    assert row["Grade"] == row["Grade (machine output)"] == "Possible danger, no bullying seen"


def test_attacks_on_two_accounts_of_one_person_add_up_until_they_are_separated():
    texts = ["hi", "hi", "hi", "Mei idiot", "Mei loser", "Kit loser", "Kit idiot", *["Ash idiot"] * 3]
    case_id = add_case(*texts, authors=["Mei", "Kit", "Ash", *["Bo"] * 7])
    keys = review(case_id).people
    assert summary(case_id).target == "Ash"
    pupils.merge_alias(keys["Kit"], keys["Mei"], who="Kim")
    person = pupils.pupil_record(keys["Mei"])
    assert (summary(case_id).target, person.received) == ("Mei", 4)
    pupils.separate_account(
        next(one.account_id for one in person.appearances if one.author == "Kit"), who="Kim"
    )
    assert summary(case_id).target == "Ash"


def test_a_longer_export_moves_the_target_and_keeps_the_corrections():
    texts, authors = ["hi", "hi", "Mei idiot", "Kit, nice one"], ["Mei", "Kit", "Bo", "Bo"]
    case_id = add_case(*texts, authors=authors)
    decisions.overrule_message(case_id, "m3", flagged=False, who="Ana")
    decisions.overrule_message(case_id, "m4", flagged=True, who="Ana")
    add(make_thread(*texts, "Mei loser", "Kit loser", authors=[*authors, "Bo", "Bo"]))
    case = load_case(case_id)
    assert [score.aimed_at for score in case.assessment.messages] == [None, None, None, "Kit", "Mei", "Kit"]
    assert (case.machine.target, case.assessment.target) == ("Mei", "Kit")
    assert_the_parts_agree(case_id)


def test_merged_cases_are_judged_with_the_corrections_of_both():
    earlier = add_case("hello", "one", authors=["Mei", "Bo"])
    later = add_case("hello", "nice shoes", authors=["Mei", "Bo"])
    decisions.overrule_message(later, "m2", flagged=True, who="Ana")
    decisions.overrule_grade(later, "slight", "Sarcasm", who="Ana")
    with scoring_by_words():
        merging.merge_cases(later, earlier, who="Ana")
    (concern,) = review(earlier).concerns.values()
    assert (concern.position, concern.score.aimed_at, summary(earlier).target) == (2, "Mei", "Mei")
    assert_the_parts_agree(earlier)


def test_a_grade_that_no_longer_holds_is_no_training_label():
    case_id = add_case("idiot")
    decisions.overrule_grade(case_id, "none", "Banter", who="Ana")
    assert read(export_training_data(), "training.jsonl").threads[0].severity == "none"
    add(make_thread("idiot", "loser", "loser"))
    assert read(export_training_data(), "training.jsonl").threads[0].severity is None
