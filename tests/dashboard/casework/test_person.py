from engine.casework import decisions, picks, pupils
from engine.casework.case import load_case
from engine.workspace.settings import set_preference
from tests.cases import add_case
from tests.pages import action, box


def test_merging_an_alias_brings_its_incidents_into_the_timeline(open_page, shown):
    mei = load_case(add_case("hi", "Mei is a loser", authors=["Mei", "Bo"])).people["Mei"]
    add_case("you idiot", authors=["mei_07"], platform="whatsapp")
    app = open_page("person", id=mei)
    assert ("Mei is a loser" in shown(app), "you idiot" in shown(app)) == (True, False)

    action(app.text_input(key="alias").set_value("mei").run(), "alias").click().run()

    assert [words in shown(app) for words in ("you idiot", "WhatsApp", "Nobody else")] == [True, True, False]


def test_an_unknown_person_gets_directions(open_page, shown):
    assert "click a name" in shown(open_page("person", id="nobody"))


def test_a_nickname_finds_the_record_on_its_page_and_in_the_inbox(open_page, shown):
    mei = load_case(add_case("hi", "Mei is a loser", authors=["Mei", "Bo"])).people["Mei"]
    pupils.set_names(mei, ["Mei Varga", "quokka"], who="Kim")
    app = open_page("person")
    assert "Mei Varga" in shown(app.text_input(key="pupil-search").set_value("QUOK").run())
    app = open_page()
    (search,) = (one for one in app.main.text_input if "Search" in one.placeholder)
    assert "Mei Varga" in shown(search.set_value("quok").run())


def test_hiding_names_covers_the_record_and_the_brief(open_page, shown):
    case_id = add_case("hi", "Mei is a loser, quokka", authors=["Mei", "Torvald"], title="About Varga")
    mei = load_case(case_id).people["Mei"]
    pupils.set_names(mei, ["Mei Varga", "quokka"], who="Kim")
    pupils.set_summary(mei, "Varga fears Torvald", who="Kim")
    decisions.decide({case_id: None}, "escalated", "quokka is low", who="Odalys")
    set_preference(None, "pseudonymise", True)
    for page in ("person", "brief"):
        text = shown(open_page(page, id=mei))
        assert "fears" in text
        assert [name for name in ("Mei", "Varga", "quokka", "Torvald", "Odalys") if name in text] == []


def test_the_brief_page_saves_a_summary_and_picks_any_message(open_page):
    case_id = add_case("are you coming", "Mei is a loser", authors=["Mei", "Bo"])
    app = open_page("brief", id=case_id)
    box(app, "summary").set_value("She is low").run()
    app.text_input(key=f"find-{case_id}").set_value("coming").run()
    action(app, "candidate").click().run()
    subject = picks.subject_of(case_id)
    assert (subject.summary, subject.picks) == ("She is low", [(case_id, 0)])
    action(app, "picked").click().run()
    assert picks.subject_of(case_id).picks == []
