import re
from dataclasses import replace
from datetime import date
from io import BytesIO

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

from engine.casework import actions, decisions, merging, naming, picks, pupils
from engine.casework.case import load_case
from engine.casework.report.build import brief_names_to_review, brief_of, case_report, rendered
from engine.cli import app
from engine.errors import InputError, WorkspaceError
from engine.threads import Marker
from engine.workspace import audit
from tests.briefs import LANGUAGES, add_crowded_case, missing, squeezed, text_of
from tests.builders import START, make_thread
from tests.cases import UNREADABLE, add, add_case, scoring_by_words

DAY = 24 * 60


def brief(id, format="pdf", **options):
    return rendered(brief_of(id, **options).document, format)


def summarise(id, text):
    picks.set_summary(picks.subject_of(id), text, who="Kim")


@pytest.fixture
def campaign():
    """Bo insults Mei on 30 days. On the fourth she is in distress, and on the ninth she is threatened."""
    texts = [text for day in range(30) for text in (f"chat {day}.", f"Mei you idiot {day}.", f"reply {day}.")]
    texts[9], texts[25] = "so tired of living", "Mei I will hurt you"
    removal = Marker(kind="removed", author="Bo", subject="Mei", after="m90", time=START.replace(month=4))
    minutes = [day * DAY + turn for day in range(30) for turn in range(3)]
    case_id = add_case(*texts, authors=["Mei", "Bo", "Cal"] * 30, minutes=minutes, markers=(removal,))
    decisions.decide({case_id: None}, "escalated", "She is at risk", who="Kim")
    decisions.add_note(case_id, "Her father drinks", who="Kim")
    decisions.assign({case_id: None}, "Kim", who="Kim")
    decisions.assign({case_id: None}, "Grace Okafor", who="Kim", handover="Mind the uncle")
    actions.add_action(case_id, "Ring home", owner="Grace Okafor", due=date(2099, 4, 1), who="Kim")
    return case_id


@pytest.mark.parametrize("format", ["pdf", "html"])
def test_with_no_picks_a_brief_has_the_dangers_the_newest_and_no_private_note(campaign, format):
    made = brief(campaign, format)
    assert not missing(
        made,
        "Seems to be attacked: Mei Attacks by: Bo (30)",
        "Since 2024-03-09, most recently on 2024-04-07. Incidents: 30.",
        "Bo removed Mei from the group",
        "#10 2024-03-12 21:00 Mei so tired of living Machine output: Self-harm or distress",
        "Mei I will hurt you",
        "Mei you idiot 29.",
        "reply 29.",
        "Kim Decision: Escalated She is at risk",
        "Grace Okafor To do by 2099-04-01 Ring home",
        "Private notes: 2.",
    )
    assert missing(made, "father", "uncle") == ["father", "uncle"]
    insults = len(re.findall(r"Meiyouidiot\d+", text_of(made)))
    assert not missing(made, f"Flagged messages or cues not shown: {29 - insults}.")


def test_notes_are_there_once_the_worker_includes_them(campaign):
    assert missing(brief(campaign, notes=True), "father", "uncle", "Private notes") == ["Private notes"]


def test_picks_replace_the_machine_s_choice_and_the_brief_says_which_dangers_they_omit(campaign):
    summarise(campaign, "A draft")
    summarise(campaign, "Mei is afraid to come to school.")
    for message, picked in (("m46", True), ("m2", True), ("m2", False), ("m46", True)):
        picks.set_picked(campaign, message, picked, who="Kim")
    made = brief(campaign)
    assert not missing(made, "Mei is afraid", "Mei chat 15.", "idiot 15.", "sign of danger: 2.")
    unwanted = ["A draft", "idiot 0.", "hurt you", "reply 14."]
    assert missing(made, *unwanted) == unwanted
    assert [event.kind for event in load_case(campaign).events].count("pick") == 3


def test_a_summary_overwrites_none_that_its_writer_has_not_seen(campaign):
    stale = picks.subject_of(campaign)
    summarise(campaign, "First")
    with pytest.raises(WorkspaceError, match="another window"):
        picks.set_summary(stale, "Second", who="Kim")


def test_picks_follow_their_messages_through_a_merge_and_a_split():
    earlier = add_case("hello there", authors=["Mei"])
    later = add_case("hi", "Mei is a loser", authors=["Mei", "Bo"], minutes=[500, 501])
    picks.set_picked(later, "m2", True, who="Kim")
    with scoring_by_words():
        merging.merge_cases(earlier, later, who="Kim")
        assert picks.subject_of(earlier).picks == [(earlier, 2)]
        split = merging.split_case(earlier, [load_case(earlier).thread.messages[2].id], who="Kim")
    assert (picks.subject_of(earlier).picks, picks.subject_of(split).picks) == ([], [(split, 0)])


@pytest.mark.parametrize(
    "words", [*LANGUAGES.values(), "﷽", "\U00013000", "a\n"], ids=[*LANGUAGES, "wide", "no font", "lines"]
)
def test_a_brief_never_has_a_third_page_and_says_what_did_not_fit(words):
    made = brief(
        add_crowded_case(words), notes=True, translate=lambda text: f"{text} {'~' * (len(text) // 2)}"
    )
    assert len(PdfReader(BytesIO(made)).pages) <= 2
    assert not missing(made, "Picked messages that didn't fit", "notes that didn't fit", "cut short at […]")


def test_a_thread_that_was_not_assessed_says_so_and_shows_its_end():
    made = brief(add_case(UNREADABLE, *(f"line {number}." for number in range(40))))
    assert not missing(made, "Not assessed", "so a person must", "newest messages", "line 39.")


@pytest.fixture
def pupil(campaign):
    """Mei is also attacked as mei_07, and looks on in a case about Zed."""
    other = add_case("hey", "mei_07 loser, right Quokka?", authors=["mei_07", "Dov"], minutes=[50 * DAY] * 2)
    present = add_case("hi", "Zed you idiot", "lunch?", authors=["Zed", "Bo", "Mei"], title="Other child")
    decisions.decide({present: None}, "escalated", "Zed is in care", who="Kim")
    picks.set_picked(present, "m2", True, who="Kim")
    key = load_case(campaign).people["Mei"]
    for case_id, author in ((other, "mei_07"), (present, "Mei")):
        pupils.merge_alias(load_case(case_id).people[author], key, who="Kim")
    pupils.set_names(key, ["Mei Varga", "Quokka"], who="Kim")
    summarise(key, "Varga told Grace that Dov and Noor began it.")
    return key


def test_a_pupil_s_brief_spans_their_cases_and_holds_nothing_on_another_child(pupil):
    made = brief(pupil)
    assert not missing(
        made, "Mei Varga", "aimed at them: 31.", "so tired of living", "B#2", "Dov", "Ring home"
    )
    assert missing(made, "Zed", "Other child") == ["Zed", "Other child"]


@pytest.mark.parametrize("format", ["pdf", "html"])
def test_a_pseudonymised_brief_gives_a_pupil_one_number_in_every_case(pupil, format):
    made = brief(pupil, format, also_hide=["Noor"])
    outside = made.decode() if format == "html" else str(PdfReader(BytesIO(made)).metadata)
    assert re.findall(r"Mei|mei_|Varga|Quokka|Dov|Noor|Grace|Okafor|Kim", text_of(made) + outside) == []
    assert not missing(
        made, "[Person 1] I will hurt you", "Person 4 [Person 1] loser, right [Person 1]?", "2099-04-01"
    )


def test_a_name_is_hidden_before_a_message_is_cut():
    case_id = add_case(
        *(f"{'x' * pad} Quillon idiot {'y ' * 3000}" for pad in range(3990, 4000)),
        "hi",
        authors=["Bo"] * 10 + ["Quillon"],
    )
    assert "Qu" not in text_of(brief(case_id, "html", pseudonymise=True))


def test_the_review_lists_only_names_that_the_brief_could_print():
    case_id = add_case("it was Biscuit again, idiot")
    decisions.add_note(case_id, "They call her Noodle", who="Kim")
    assert [one.name for one in brief_names_to_review(case_id)] == ["Biscuit"]
    assert [one.name for one in brief_names_to_review(case_id, notes=True)] == ["Biscuit", "Noodle"]


def test_the_command_writes_a_brief_logs_it_and_refuses_flags_that_do_not_go_together(campaign, tmp_path):
    command = ["report", campaign, "--out", str(path := tmp_path / "brief.pdf")]
    for flags in (["--brief"], ["--brief", "--pseudonymise"]):
        assert CliRunner().invoke(app, [*command, *flags]).exit_code == 0
    assert not missing(path.read_bytes(), "Pseudonymised brief", "so tired of living")
    assert [one.action for one in audit.access_log(campaign)] == ["brief", "pseudonymised_brief"]
    for flags in (["--brief", "--whole"], ["--notes"]):
        with pytest.raises(InputError, match="--notes is for --brief"):
            CliRunner().invoke(app, [*command, *flags], catch_exceptions=False)


def test_the_full_report_quotes_the_dangers_on_its_first_page(campaign):
    first = PdfReader(BytesIO(case_report(campaign, "pdf"))).pages[0].extract_text()
    assert [
        one
        for one in ("so tired of living", "will hurt you", "idiot 29.")
        if squeezed(one) not in squeezed(first)
    ] == []


def test_the_full_report_holds_events_forwards_actions_and_the_outcome(monkeypatch):
    # The bundled model would judge the group's name, and make it a message that shifts the numbers.
    monkeypatch.setattr("engine.scoring.group_names.has_group_names", lambda threads: False)
    thread = make_thread(
        "hi",
        "Mei is a loser",
        authors=["Mei", "Bo"],
        markers=(
            Marker(kind="renamed", author="Bo", label="no Mei here", after="m1"),
            Marker(kind="removed", author="Bo", subject="Mei", after="m2"),
        ),
    )
    first, second = thread.messages
    (case_id,) = add(replace(thread, messages=(first, replace(second, forwarded_from="Quillon")))).new
    action = actions.add_action(case_id, "Ring home", owner="Grace", due=date(2024, 4, 1), who="Kim")
    actions.mark_done(action, who="Kim", on=date(2024, 4, 2))
    decisions.set_group([case_id], "Otters", who="Kim")
    naming.name_target(case_id, "Mei", ["tuna"], who="Kim")
    naming.name_target(case_id, "Mei", who="Kim")
    decisions.decide({case_id: None}, "closed", "Over", who="Kim", outcome="stopped", bullying_kind="insults")
    assert not missing(
        case_report(case_id, "html"),
        "Bo renamed the group “no Mei here” #1",
        "Bo removed Mei from the group #2",
        "Mei is a loser Forwarded, written by Quillon",
        "Ring home Grace Action done on 2024-04-02",
        "Outcome It stopped Kind of bullying Insults and mockery Group Otters",
    )
    hidden = case_report(case_id, "html", pseudonymise=True)
    assert re.findall("Mei|Quillon|Grace|Otters|tuna", text_of(hidden)) == []
    assert not missing(hidden, "Person 2 removed Person 1", "Action for Worker 2, by 2024-04-01")


@pytest.mark.parametrize("word", ["﷽", "w" * 18], ids=["wide", "long"])
def test_a_report_holds_a_message_with_hundreds_of_words_that_need_breaking(word):
    case_id = add_case("hello", f"idiot {f'{word} ' * 600}the end")
    assert not missing(case_report(case_id, "pdf"), "the end")
