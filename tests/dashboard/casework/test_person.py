from engine.casework.case import load_case
from tests.cases import add_case
from tests.pages import action


def test_merging_an_alias_brings_its_incidents_into_the_timeline(open_page, shown):
    mei = load_case(add_case("hi", "Mei is a loser", authors=["Mei", "Bo"])).people["Mei"]
    add_case("you idiot", authors=["mei_07"])
    app = open_page("person", id=mei)
    assert ("Mei is a loser" in shown(app), "you idiot" in shown(app)) == (True, False)

    action(app.text_input(key="alias").set_value("mei").run(), "alias").click().run()

    assert "you idiot" in shown(app)


def test_an_unknown_person_gets_directions(open_page, shown):
    assert "click a name" in shown(open_page("person", id="nobody"))
