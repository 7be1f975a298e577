import csv
import hashlib
import re
from dataclasses import replace
from io import BytesIO, StringIO

import pytest
from lxml import html
from openpyxl import load_workbook
from pypdf import PdfReader

from engine.casework import decisions, ratings
from engine.casework.case import list_cases
from engine.casework.report import build
from engine.casework.report.build import case_report, export_inbox, save_report
from engine.errors import InputError
from engine.phrases import Phrase
from engine.threads import Marker, Profile
from engine.workspace.database import writing
from engine.workspace.schema import grades
from tests.briefs import missing, squeezed, text_of
from tests.builders import make_thread
from tests.cases import UNREADABLE, add, add_case, add_file, thread_file
from tests.disks import is_private

MARKUP = [
    '<script>alert(1)</script><img src="http://example.com/a.png">',
    '#read("/x") #pagebreak() $x^2$ *f**k* _a_ `b` @c <d> // e \\u{41} "q" -- {{ 7*7 }}',
]


@pytest.fixture
def worked_case():
    """A case's id and its file's hash."""
    thread = make_thread(
        "陈怡君 噁心",
        "陳怡君 idiot, ring 0912-345-678",
        "やめて、người ấy tệ quá",
        authors=["kw_2009", "u5521", "u7730"],
        title="陳怡君專區",
        scenario="Kevin's class",
        profiles={"kw_2009": Profile(name="Kevin Wu"), "u7730": Profile(name="陳怡君")},
        markers=(Marker(kind="media", author="kw_2009", after="m1", label="怡君.jpg"),),
    )
    first, second, third = thread.messages
    messages = (first, replace(second, time_guessed=True), replace(third, transcribed=True, reply_to="m2"))
    content = thread_file(replace(thread, messages=messages))
    (case_id,) = add_file(content, "chat with Kevin Wu.jsonl").new
    decisions.assign({case_id: None}, "Grace Okafor", who="Tomasz")
    decisions.add_note(case_id, "Grace mailed mum@example.com about Noor", who="Tomasz")
    decisions.overrule_message(case_id, "m1", flagged=False, reason="Kevin was quoting", who="Tomasz")
    decisions.overrule_grade(case_id, "serious", "A number is out", who="Tomasz")
    ratings.rate(case_id, "Tomasz", (3, 2, 2))
    ratings.rate(case_id, "Grace Okafor", (3, 3, 3))
    decisions.decide({case_id: None}, "escalated", "怡君 is afraid", who="Grace Okafor")
    return case_id, hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_a_report_holds_the_evidence_the_verdicts_and_the_log(worked_case, format):
    case_id, digest = worked_case
    assert not missing(
        case_report(case_id, format),
        "1 Kevin Wu 2024-03-09 21:00 陈怡君 噁心 Machine output: looks abusive · Attacks → 陳怡君",
        "Worker's verdict: not abusive",
        "A picture, recording or file, which is not shown or read 怡君.jpg",
        "2024-03-09 21:01 (guessed) 陳怡君 idiot, ring 0912-345-678",
        "やめて、người ấy tệ quá Reply to #2 · Not from an app's export",
        "Machine output Workers Grade Medium Serious",
        "words@1",
        "Tomasz 3 2 2 7 Medium",
        "All raters 3 2.5 2.5 8 Serious",
        "Tomasz Message marked as not abusive (#1) Kevin was quoting",
        "Grace Okafor Decision: Escalated 怡君 is afraid",
        "Kevin Wu kw_2009 1 Nothing flagged",
        "u5521 1 Flagged messages: 1 Aimed at 陳怡君: 1 of them",
        f"chat with Kevin Wu.jsonl {digest}",
        "Every message is shown.",
    )


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_a_pseudonymised_report_names_nobody_anywhere_and_says_what_it_can_miss(worked_case, format):
    case_id, digest = worked_case
    report = case_report(case_id, format, pseudonymise=True, also_hide=["Noor"])
    outside_the_text = report.decode() if format == "html" else str(PdfReader(BytesIO(report)).metadata)
    private = "怡君|Kevin|kw_2009|u5521|u7730|345-678|mum@|Grace|Okafor|Tomasz|Noor"
    assert re.findall(private, text_of(report) + outside_the_text) == []
    assert not missing(report, "[Person 3] idiot, ring [contact details]", "can miss some", digest)


@pytest.mark.parametrize("format", ["html", "pdf"])
def test_markup_stays_text_wherever_users_write(format):
    text = " ".join(MARKUP)
    case_id = add_case(text, authors=[text], title=text)
    decisions.add_note(case_id, text, who="Tomasz")
    # In the title, the note, the list of people, and the message with its author.
    assert text_of(case_report(case_id, format)).count(squeezed(text)) == 5


def test_the_html_runs_and_loads_nothing():
    report = case_report(add_case(*MARKUP), "html")
    page = html.fromstring(report)
    assert page.xpath("//script | //link | //img | //@src | //@href") == []
    assert set(re.findall(r'url\("(\w+):', report.decode())) == {"data"}
    assert page.xpath("//meta[@http-equiv]/@content")[0].startswith("default-src 'none'")


def test_a_pdf_keeps_emoji_and_spells_out_what_it_cannot_draw():
    report = case_report(add_case("🐷🤮 \U00013000 \u202eevil\x07"), "pdf")
    assert not missing(report, "🐷", "🤮", "[U+13000] [U+202E]evil[U+0007]")


def test_a_message_longer_than_a_page_loses_nothing():
    words = [f"w{number}x" for number in range(2500)]
    text = text_of(case_report(add_case(" ".join(words)), "pdf"))
    assert re.findall(r"w\d+x", text) == words


def test_not_assessed_never_reads_as_safe():
    report = case_report(add_case(UNREADABLE), "pdf")
    assert not missing(report, "Grade Not assessed", "doesn't mean that the thread is safe")
    assert missing(report, "Nothing flagged")


def test_a_role_is_shown_only_once_confirmed(monkeypatch):
    case_id = add_case("idiot", "stop")
    assert missing(case_report(case_id, "pdf"), "Role")
    monkeypatch.setattr(build, "confirmed_roles", lambda _: {"a2": Phrase("Target")})
    assert not missing(
        case_report(case_id, "pdf"), "Role confirmed by a worker", "a2 1 Aimed at them: 1 Target"
    )


def test_a_long_chat_is_an_excerpt_unless_it_is_asked_for_whole(monkeypatch):
    case_id = add_case("idiot", *(f"line {number}." for number in range(1200)), authors=["a"] * 1201)
    assert missing(case_report(case_id, "html"), "holds an excerpt", "line 600.") == ["line 600."]
    assert not missing(case_report(case_id, "html", whole=True), "line 600.", "Every message is shown.")
    monkeypatch.setattr(build, "MOST_IN_A_PDF", 1200)
    with pytest.raises(InputError, match="as HTML"):
        case_report(case_id, "pdf", whole=True)


def test_a_report_speaks_the_interfaces_language():
    words = {"Decision log": "決定紀錄", "New": "新案件"}
    report = case_report(
        add_case("hi"), "pdf", translate=lambda text: words.get(text, text), language="zh_Hant"
    )
    assert not missing(report, *words.values())


def test_a_saved_report_is_private_and_follows_its_suffix(tmp_path):
    save_report(add_case("hi"), path := tmp_path / "case.PDF", who="Kim")
    assert path.read_bytes().startswith(b"%PDF")
    assert is_private(path)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("case.html", b"<!doctype html><title>Case report 1</title>"),
        ("case.pdf", b"%PDF-1.7 <</Title(Minutes)/Creator(Typst 0.15)>>"),
    ],
)
def test_a_report_replaces_only_an_earlier_report(tmp_path, name, other):
    case_id, path = add_case("hi"), tmp_path / name
    path.write_bytes(other)
    with pytest.raises(InputError, match="is no report"):
        save_report(case_id, path, who="Kim")
    assert path.read_bytes() == other
    path.write_bytes(earlier := case_report(case_id, path.suffix[1:], translate=str.lower, language="ja"))
    save_report(case_id, path, who="Kim")
    assert path.read_bytes() != earlier


@pytest.mark.parametrize(
    ("name", "cause"), [("case.docx", "must end in"), ("no/case.pdf", "can't be written")]
)
def test_a_bad_path_is_named_and_leaves_nothing(tmp_path, name, cause):
    (folder := tmp_path / "out").mkdir()
    with pytest.raises(InputError, match=f"{name} {cause}"):
        save_report(add_case("hi"), folder / name, who="Kim")
    assert list(folder.iterdir()) == []


def test_the_export_lists_cases_in_order_and_keeps_not_assessed_apart_from_zero():
    add(make_thread(UNREADABLE, id="t1", title="=1+1"), make_thread("idiot", id="t2", title="噁心"))
    headings, *rows = load_workbook(BytesIO(export_inbox(list_cases(), "xlsx"))).active.values
    records = [dict(zip(headings, row, strict=True)) for row in rows]
    assert [(each["Title"], each["Grade"], each["Flagged messages"]) for each in records] == [
        ("噁心", "Slight", 1),
        ("=1+1", "Not assessed", None),
    ]


def test_a_pseudonymised_export_hides_titles_scenarios_and_workers(worked_case):
    content = export_inbox(list_cases(), "csv", pseudonymise=True).decode("utf-8-sig")
    (row,) = csv.DictReader(StringIO(content))
    assert (row["Title"], row["Scenario"], row["Assignee"]) == ("(hidden)", "Scenario 1", "Worker 1")
    assert (row["Grade"], row["Grade (machine output)"]) == ("Serious", "Medium")


@pytest.mark.parametrize("pseudonymise", [False, True])
def test_an_empty_inbox_exports_its_headings(pseudonymise):
    sheet = load_workbook(BytesIO(export_inbox([], "xlsx", pseudonymise=pseudonymise))).active
    assert [row[0] for row in sheet.values] == ["Case"]


@pytest.mark.parametrize(
    ("model", "language", "claim"),
    [
        ("hsan@1", "zh", "Its flags and its grades were measured in this language"),
        ("hsan@1", "en", "its grade is only a rough guide"),
        ("removed@1", "zh", "its grade is only a rough guide"),
    ],
)
def test_a_grade_is_called_measured_only_where_its_model_had_grades(model, language, claim):
    case_id = add_case("idiot")
    with writing() as db:
        db.execute(grades.update().values(model=model, language=language))
    assert not missing(case_report(case_id, "html"), claim)


def exported(**options):
    return list(csv.DictReader(StringIO(export_inbox(list_cases(), "csv", **options).decode("utf-8-sig"))))


def test_the_machine_s_priority_stays_when_a_worker_changes_the_grade():
    case_id = add_case("idiot")
    (before,) = exported()
    decisions.overrule_grade(case_id, "serious", "It goes on at school", who="Kim")
    (after,) = exported()
    assert after["Priority (machine output)"] == before["Priority (machine output)"] == before["Priority"]
    assert float(after["Priority"]) > float(before["Priority"])


def test_a_pseudonymised_export_keeps_only_well_known_platforms():
    add(
        make_thread("idiot", id="t1", platform="Wren's phone"), make_thread("hello", id="t2", platform="line")
    )
    assert [row["Platform"] for row in exported(pseudonymise=True)] == ["(hidden)", "line"]


def test_what_workers_typed_hides_people_of_other_cases(monkeypatch):
    add_case("hello", authors=["Quillon Varga"])
    case_id = add_case("idiot", "stop", scenario="quillon again", platform="varga phone")
    role = Phrase("{name}", {"name": "quillon gang"})
    monkeypatch.setattr(build, "confirmed_roles", lambda _: {"a2": role})
    report = case_report(case_id, "html", pseudonymise=True)
    assert not missing(report, "[name] again", "[name] phone", "[name] gang")


def test_the_review_lists_what_a_report_leaves_in_messages_and_notes():
    case_id = add_case("it was Biscuit again, tell Emily")
    decisions.add_note(case_id, "They call her Noodle", who="Kim")
    assert [one.name for one in build.names_to_review(case_id)] == ["Biscuit", "Noodle"]
    assert [one.name for one in build.names_to_review(case_id, also_hide=["Biscuit"])] == ["Noodle"]


def test_the_machine_s_grade_stays_when_a_worker_adds_a_cue():
    case_id = add_case("hello")
    (before,) = exported()
    decisions.overrule_message(case_id, "m1", cues=["self_harm"], who="Kim")
    (after,) = exported()
    assert after["Grade (machine output)"] == before["Grade (machine output)"] != after["Grade"]
