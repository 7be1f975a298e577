import pytest

from engine.roles import editing
from engine.workspace import scenarios
from tests.builders import START
from tests.cases import add_case
from tests.scenarios import add_chat, add_crowd

SECTIONS = ["Overview", "Key events", "Roles", "Movement", "Network", "People", "Threads and tags"]


def open_section(app, section):
    app.session_state["section"] = section
    app.run()
    assert not app.exception
    return app


def press(app, label, section=None):
    next(button for button in app.button if button.label == label).click()
    return open_section(app, section) if section else app.run()


@pytest.mark.parametrize("name", ["scenario", "scenarios", "present"])
def test_an_empty_workspace_explains_scenarios(open_page, shown, name):
    assert "There are none yet" in shown(open_page(name))


def test_every_section_of_a_crowd_has_content(open_page, shown):
    add_crowd()
    editing.add_key_event("Crowd", START.replace(hour=23), "The talk")
    app = open_page("scenario")
    words = [
        "1: The talk",
        "2024-03-09 23:00",
        "What sets it apart",
        "Phase 2",
        "best-connected",
        "Not confirmed",
        "Tags",
    ]
    for section, expected in zip(SECTIONS, words, strict=True):
        assert expected in shown(open_section(app, section))


def test_one_participant_gets_notes_in_place_of_charts(open_page, shown):
    add_case("hello", scenario="Alone")
    app = open_page("scenario")
    text = "".join(shown(open_section(app, section)) for section in SECTIONS)
    assert all(note in text for note in ("only one participant", "no timeline", "no movement", "no network"))
    assert "too small to present" in shown(open_page("present"))


def test_a_worker_confirms_the_target(open_page, shown):
    case_id = add_chat()
    app = open_section(open_page("scenario"), "People")
    assert "Likely target: Tess" in shown(app)
    assert "Target, set by a worker: Tess" in shown(press(app, "Confirm this role", "People"))
    assert list(scenarios.confirmed_roles(case_id)) == ["Tess"]


def test_saving_tags_keeps_those_that_another_window_saved_meanwhile(open_page):
    add_chat()
    app = open_section(open_page("scenario"), "Threads and tags")
    editing.set_tags("Chat", {"topic": "school"})
    next(box for box in app.selectbox if box.label == "An authority stepped in").set_value("yes")
    press(app, "Save the tags", "Threads and tags")
    assert editing.tags("Chat") == {"topic": "school", "intervention": "yes"}
    assert "school" in [box.value for box in app.selectbox]


def test_an_unknown_name_is_said_as_text(open_page, shown):
    add_chat()
    app = open_page("scenario")
    app.query_params["name"] = "<b>x</b>"
    assert "no scenario called <b>x</b>" in shown(app.run())


def test_scenarios_are_grouped_by_a_tag(open_page, shown):
    add_chat()
    add_case("hello", "hi", id="quiet", scenario="Quiet")
    editing.set_tags("Chat", {"intervention": "yes"})
    app = open_page("scenarios")
    next(box for box in app.selectbox if box.label == "Group by").set_value("intervention").run()
    assert "An authority stepped in: Yes (25%)" in shown(app)


def test_no_slide_or_frame_sends_a_name_or_a_quotation_to_the_browser(open_page, shown):
    add_crowd()
    app = open_page("present")
    assert "25% of the participants took a hostile role" in shown(app)
    sent = []
    while not next(button for button in app.button if button.label == "Next").disabled:
        sent += [chart.proto.SerializeToString() for chart in press(app, "Next").get("vega_lite_chart")]
    app.segmented_control[0].set_value("player").run()
    assert "Who was active" in shown(app)
    sent += [chart.proto.SerializeToString() for chart in app.get("vega_lite_chart")]
    assert len(sent) > 4
    assert not [
        word for word in (b"perpetrator-", b"bystander-", b"loser", b"stay strong") if word in b"".join(sent)
    ]


def test_hiding_names_hides_them_in_the_names_of_scenarios_and_roles(open_page, shown):
    add_crowd()
    add_case("hello", authors=["Quillon Varga"])
    editing.rename_scenario("Crowd", "about quillon")
    editing.rename_role("spreader", "varga fans", [str])
    assert "varga" not in shown(open_page("present")) + shown(open_page("scenarios"))

    app = open_page("scenario", name="about quillon")
    app.toggle(key="preference-pseudonymise").set_value(True).run()
    seen = "".join(
        shown(page) + str([box.options for box in page.selectbox] + [box.value for box in page.text_input])
        for page in (open_section(app, section) for section in ("Roles", "Threads and tags"))
    )
    assert ("about [name]" in seen, "[name] fans" in seen) == (True, True)
    assert ("quillon" in seen, "varga" in seen) == (False, False)
