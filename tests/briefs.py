"""Reads reports and briefs, and makes a case that is too much for two pages."""

from datetime import date
from io import BytesIO

from lxml import html
from pypdf import PdfReader

from engine.casework import actions, decisions, picks
from tests.cases import add_case

LANGUAGES = {
    "en": "nobody wants you at this school ",
    "zh": "你真的很煩，全班都不想看到你🐷",
    "ja": "もう学校に来ないでって、みんな言ってるよ。",
    "vi": "đừng có đến lớp nữa, không ai muốn chơi với mày ",
}


def squeezed(text):
    return "".join(text.split())


def text_of(report):
    """Without white space, which a page lays out as it likes."""
    if report.startswith(b"%PDF"):
        return squeezed("".join(page.extract_text() for page in PdfReader(BytesIO(report)).pages))
    return squeezed("".join(html.fromstring(report).xpath("//text()[not(ancestor::style)]")))


def missing(report, *texts):
    text = text_of(report)
    return [each for each in texts if squeezed(each) not in text]


def add_crowded_case(words):
    """A case in which every field is long and everything is picked."""
    texts = [f"idiot {number} {words * (3 + number % 5 * 4)}" for number in range(72)]
    authors = [f"{words * 4}{number % 7}" for number in range(72)]
    case_id = add_case(*texts, authors=authors, minutes=[n // 3 * 3000 for n in range(72)], title=words * 40)
    for number in range(1, 73, 2):
        picks.set_picked(case_id, f"m{number}", True, who="Kim")
        decisions.add_note(case_id, words * 30, who=words * 3)
    actions.add_action(case_id, words * 30, owner=f"Kim {words * 9}", due=date(2024, 4, 1), who="Kim")
    decisions.decide({case_id: None}, "escalated", words * 30, who="Kim")
    picks.set_summary(picks.subject_of(case_id), words * 4000, who="Kim")
    return case_id
