import pytest

from engine.casework.naming import name_target
from engine.roles import editing
from engine.workspace import scenarios
from tests.builders import START
from tests.cases import add_case
from tests.scenarios import add_blurred_crowd, add_chat, add_crowd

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


def test_an_analyst_sees_a_cluster_s_portrait_names_it_and_asks_for_new_clusters(open_page, shown):
    add_blurred_crowd()
    app = open_section(open_page("scenario"), "Roles")
    app.radio[0].set_value("cluster")
    assert all(words in shown(open_section(app, "Roles")) for words in ("Group 1", "This group", "comment "))
    next(field for field in app.text_input if field.label == "Name, in this scenario").set_value(
        "**Hecklers**"
    )
    assert "**Hecklers**" in shown(press(app, "Rename", "Roles"))
    after = shown(press(app, "Find them now", "Roles"))
    assert "found again" in after and "Hecklers" not in after


def test_a_chat_s_roles_are_offered_in_a_school_s_words(open_page):
    add_chat()
    app = open_section(open_page("scenario"), "People")
    roles = next(box for box in app.selectbox if box.label == "Role")
    assert roles.options == ["Led the attack", "Joined in", "Looked on", "Target", "Defended"]


def test_a_worker_confirms_the_target(open_page, shown):
    case_id = add_chat()
    app = open_section(open_page("scenario"), "People")
    assert "Likely target: Tess" in shown(app)
    assert "Target, set by a worker: Tess" in shown(press(app, "Confirm this role", "People"))
    assert list(scenarios.confirmed_roles(case_id)) == ["Tess"]


def test_a_target_who_was_named_on_the_case_and_never_writes_is_shown(open_page, shown):
    name_target(add_chat(), "Wren", ["quiz"], who="Kim")
    assert "Target, set by a worker: Wren" in shown(open_section(open_page("scenario"), "Network"))


def test_saving_tags_keeps_those_that_another_window_saved_meanwhile(open_page):
    add_chat()
    app = open_section(open_page("scenario"), "Threads and tags")
    editing.set_tags("Chat", {"topic": "school"})
    next(box for box in app.selectbox if box.label == "An authority stepped in").set_value("yes")
    press(app, "Save the tags", "Threads and tags")
    assert editing.tags("Chat") == {"topic": "school", "intervention": "yes"}
    assert "school" in [box.value for box in app.selectbox]


def test_threads_months_apart_are_drawn_from_when_each_began(open_page, shown):
    for month in (0, 4):
        minutes = [month * 43_200 + minute for minute in range(3)]
        add_case(f"month {month}", "so", "yes", id=f"t{month}", minutes=minutes, scenario="Apart")
    app = open_page("scenario")
    assert "since each thread's first message" in shown(app)
    next(one for one in app.segmented_control if one.label == "Time").set_value("calendar").run()
    assert not app.exception and "since each thread's first message" not in shown(app)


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
    sent = [chart.proto.SerializeToString() for chart in app.get("vega_lite_chart")]
    while not next(button for button in app.button if button.label == "Next").disabled:
        sent += [chart.proto.SerializeToString() for chart in press(app, "Next").get("vega_lite_chart")]
    app.segmented_control[0].set_value("player").run()
    assert "Messages from 03-09" in shown(app)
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
