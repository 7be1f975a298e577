from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest

from engine.casework import actions, decisions, naming, ratings
from engine.casework.case import list_cases, load_case
from engine.lab.data.sources import own_cases
from engine.threads import Marker
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import DISTRESS, UNREADABLE, add, add_campaign, add_case
from tests.pages import action, box

TRICKY = "f**k ![x](/x.png) <b>idiot</b> &amp; :red[a] $x$"


def conversation(app):
    (html,) = (each.proto.body for each in app.get("html") if 'class="up-conversation"' in each.proto.body)
    return html


def decide(app, case_id, status, reason):
    app.pills(key=f"status-{case_id}").set_value(status)
    box(app, "reason").set_value(reason)
    return action(app, "decide").click().run()


def test_the_evidence_is_literal_highlighted_and_marked(open_page, shown):
    thread = make_thread(TRICKY, "a scan", title=TRICKY, markers=(Marker(kind="unsent", after="m1"),))
    scan = replace(thread.messages[1], transcribed=True, time_guessed=True)
    (case_id,) = add(replace(thread, messages=(thread.messages[0], scan))).new

    app = open_page("case", id=case_id)

    assert shown(app).count(TRICKY) == 3
    assert '&lt;b&gt;<mark class="up-word">idiot</mark>&lt;/b&gt;' in conversation(app)
    for words in ("Unsent message", "Time guessed", "Transcribed", "measured only for Chinese"):
        assert words in shown(app)


def test_a_long_chat_opens_at_its_worst_episode_and_links_lead_elsewhere(open_page):
    case_id = add_case(*(f"line {n}." if n != 230 else "idiot" for n in range(300)))
    opened = conversation(open_page("case", id=case_id))
    assert ("line 229." in opened, "line 5." in opened) == (True, False)
    assert "line 5." in conversation(open_page("case", id=case_id, message="m6"))
    reason = conversation(open_page("case", id=case_id, show="abusive_share"))
    assert ("idiot" in reason, "line 229." in reason) == (True, False)


def test_an_urgent_case_quotes_its_cue_beside_the_organisation_s_steps(open_page, shown):
    set_setting("contacts", "Ms *Lee*, room 4")
    set_setting("checklist", "Ring home")
    text = shown(open_page("case", id=add_case("I will hurt you")))
    assert text.count("I will hurt you") == 3
    assert ("Ms *Lee*, room 4" in text, "Ring home" in text) == (True, True)


def test_the_pages_say_who_is_attacked_and_a_reason_leads_to_its_messages(open_page, shown):
    case_id = add_campaign(target=TRICKY + "{0}")
    for page in (open_page(), app := open_page("case", id=case_id)):
        assert f"Seems to be attacked: {TRICKY}{{0}}" in shown(page)
        assert f"3 people attacked {TRICKY}{{0}} on 12 days." in shown(page)
    assert shown(app).count(f"Attacks → {TRICKY}") == 12
    evidence = conversation(open_page("case", id=case_id, show="campaign"))
    assert (evidence.count("go away"), "morning" in evidence) == (12, False)
    assert "Aimed at them: 12" in shown(open_page("person", id=load_case(case_id).people[TRICKY + "{0}"]))


def test_a_danger_cue_is_never_shown_with_no_bullying_found(open_page, shown):
    case_id = add_case(DISTRESS, title="Late at night")
    text = shown(open_page("case", id=case_id))
    assert ("Possible danger" in text, "No bullying found" in text) == (True, False)
    listed = ["Late at night" in shown(open_page(only=grade)) for grade in ("danger", "none")]
    assert listed == [True, False]


def test_not_assessed_never_looks_safe(open_page, shown):
    text = shown(open_page("case", id=add_case(UNREADABLE)))
    assert ("never means safe" in text, "No bullying found" in text) == (True, False)


@pytest.mark.parametrize(("query", "words"), [({}, "Choose a case"), ({"id": "**x**"}, "no case **x**")])
def test_a_link_to_no_case_says_so(open_page, shown, query, words):
    assert words in shown(open_page("case", **query))


def test_a_decision_from_a_stale_window_is_refused_and_keeps_its_reason(open_page, shown):
    case_id = add_case("idiot")
    app = open_page("case", id=case_id)
    decisions.decide({case_id: None}, "escalated", "Worrying", who="Bo")

    decide(app, case_id, "closed", "Harmless")

    assert ("another window" in shown(app), "Worrying" in shown(app)) == (True, True)
    assert list_cases()[0].status == "escalated"
    action(app, "decide").click().run()
    assert [event.text for event in load_case(case_id).events] == ["Worrying", "Harmless"]


def test_notes_and_ratings_are_saved_under_the_worker_s_name(open_page, shown):
    case_id = add_case("idiot")
    app = open_page("case", id=case_id).text_input(key="preference-worker").set_value("Ana").run()
    box(app, "note").set_value("Rang home").run()
    app.segmented_control(key=f"bullying-{case_id}").set_value(True).run()
    for criterion in ("intent", "repetition", "aggression"):
        app.segmented_control(key=f"{criterion}-{case_id}").set_value(3).run()
    action(app, "rate").click().run()
    assert [(event.who, event.kind) for event in load_case(case_id).events] == [
        ("Ana", "note"),
        ("Ana", "rating"),
    ]
    assert "Ana3339Serious" in shown(app)


def test_the_model_s_verdicts_stay_beside_a_worker_s(open_page, shown):
    case_id = add_case("idiot")
    app = open_page("case", id=case_id, message="m1", correct="1")
    app.toggle(key=f"abusive-{case_id}-0").set_value(False)
    action(app, "correct").click().run()
    app.radio(key=f"own-grade-{case_id}").set_value("none")
    box(app, "grade").set_value("A joke between friends")
    action(app, "grade").click().run()

    assert (list_cases()[0].severity, list_cases()[0].flagged_count) == ("none", 0)
    assert ("The model said: Slight" in shown(app), "The model said: Flagged" in shown(app)) == (True, True)


def test_adding_a_cue_says_nothing_about_the_flag(open_page):
    case_id = add_case("nobody sit with her")
    app = open_page("case", id=case_id, message="m1", correct="1")
    action(app, "correct").click().run()
    assert any("Change the flag or a cue first" in each.proto.body for each in app.get("html"))
    app.pills(key=f"cues-{case_id}-0").set_value(["exclusion"])
    action(app, "correct").click().run()

    assert [event.kind for event in load_case(case_id).events] == ["cues"]
    assert own_cases().load().threads[0].messages[0].abusive is None


def test_next_reaches_every_unread_case_after_a_grade_is_lowered(open_page):
    ids = [add_case(f"idiot number {number}") for number in range(4)]
    app = open_page("case", id=ids[0])
    app.radio(key=f"own-grade-{ids[0]}").set_value("none")
    box(app, "grade").set_value("Banter")
    action(app, "grade").click().run()
    assert list_cases()[-1].id == ids[0]
    decisions.overrule_grade(ids[2], "serious", "Code words", who="Bo")

    for here, following in pairwise(ids):
        assert app.button(key=f"step-next-{here}").click().run().query_params["id"] == following


def test_names_can_be_hidden_and_abuse_blurred_on_every_triage_page(open_page, shown):
    case_id = add_case(
        "Tilly idiot, ring 0912-345-678", "stop", authors=["Jade", "Tilly"], title="About Tilly"
    )
    decisions.add_note(case_id, "Spoke to Jade", who="Ana")
    app = open_page("case", id=case_id)
    app.toggle(key="preference-pseudonymise").set_value(True).run()
    app.toggle(key="preference-blur").set_value(True).run()

    assert conversation(app).count('class="up-blur"') == 1
    for page in (app, open_page(), open_page("person", id=load_case(case_id).people["Tilly"])):
        assert "idiot" in shown(page)
        assert [name for name in ("Tilly", "Jade", "345") if name in shown(page)] == []


def test_next_goes_down_the_inbox_and_deleting_goes_back_to_it(open_page, shown):
    second, first = add_case("hello"), add_case("idiot")
    app = open_page("case", id=first).button(key=f"step-next-{first}").click().run()
    assert app.query_params["id"] == second
    action(app, "delete").click().run()
    assert "Cases deleted: 1." in shown(app)
    assert [case.id for case in list_cases()] == [first]


def test_hiding_names_hides_workers_scenarios_and_the_platform(open_page, shown):
    thread = make_thread(
        "idiot", "stop", authors=["Jade", "Tilly"], scenario="tilly 7", platform="tilly phone"
    )
    (case_id,) = add(thread).new
    decisions.assign({case_id: None}, "Okafor", who="Quillon")
    decisions.add_note(case_id, "asked quillon", who="Okafor")
    ratings.rate(case_id, "Quillon", (1, 1, 1))
    app = open_page("case", id=case_id)
    app.toggle(key="preference-pseudonymise").set_value(True).run()

    assert "Assigned to Worker 2" in shown(app)
    for page in (app, open_page()):
        seen = " ".join([shown(page), *(option for each in page.selectbox for option in each.options)])
        assert [name for name in ("tilly", "okafor", "quillon") if name in seen.lower()] == []
        assert "[name] 7" in seen


def test_the_flag_dialog_blurs_an_abusive_message(open_page):
    case_id = add_case("idiot")
    open_page("case", id=case_id).toggle(key="preference-blur").set_value(True).run()
    app = open_page("case", id=case_id, message="m1", correct="1")
    (quote,) = (
        each.proto.body for each in app.get("html") if each.proto.body.startswith('<q class="up-text"')
    )
    assert 'class="up-blur"' in quote


def test_the_story_comes_first_and_its_names_and_code_names_stay_text_or_hidden(open_page, shown):
    case_id = add_campaign()
    app = open_page("case", id=case_id)
    for words in ("Attacks by: Jade", "Since 2024-03-09, most recently on 2024-03-20. Incidents: 12."):
        assert shown(app).index(words) < shown(app).index("Grade")

    app.session_state["target-popover"] = True
    (codes,) = (each for each in app.run().text_input if each.label.startswith("Code names"))
    typed = f"tuna, {TRICKY.replace(';', '')}"
    codes.set_value(typed)
    app.session_state["target-popover"] = True
    action(app, "target").click().run()
    assert f"Code names: {typed}" in shown(app)

    set_setting("pseudonymise", True)
    hidden = open_page("case", id=case_id)
    everything = "".join(each.proto.body for each in hidden.get("html")) + str([*hidden.text_input])
    assert [word for word in ("Erin", "Jade", "tuna") if word in everything] == []


def test_events_and_forwards_stand_in_the_conversation(open_page, shown):
    markers = (
        Marker(kind="renamed", author="Jade", label=TRICKY, after="m1"),
        Marker(kind="removed", author="Jade", subject="Erin", after="m1"),
        Marker(kind="reaction", author="Jade", label="🐟", after="m2"),
    )
    thread = make_thread("hello", "idiot", authors=["Jade", "Erin"], markers=markers)
    forward = replace(thread.messages[1], forwarded_from="Cal")
    (case_id,) = add(replace(thread, messages=(thread.messages[0], forward))).new
    page = shown(open_page("case", id=case_id))
    for words in (
        f"Jade renamed the group “{TRICKY}”",
        "Jade removed Erin from the group",
        "Jade reacted: 🐟",
        "Forwarded, written by Cal",
    ):
        assert words in page
    assert "Attacks by: Erin" not in page


def test_a_case_that_is_back_for_its_targets_removal_says_so_at_the_top_until_a_decision(open_page, shown):
    thread = make_thread(
        "hello", *(f"Erin is an idiot {n}" for n in range(3)), authors=["Erin", *["Jade"] * 3]
    )
    (case_id,) = add(thread).new
    decisions.decide({case_id: None}, "escalated", "Rang home", who="Ana")
    removal = Marker(kind="removed", author="Jade", subject="Erin", after=thread.messages[-1].id)
    add(replace(thread, markers=(removal,)), name="later.jsonl")

    def top():
        return shown(open_page("case", id=case_id)).partition("Seems to be attacked")[0]

    assert "The target was removed from the group" in top()
    decisions.decide({case_id: None}, "escalated", "Rang again", who="Ana")
    assert "The target was removed from the group" not in top()


def test_a_danger_cue_shows_the_checklist_even_if_the_case_is_not_urgent(open_page, shown):
    case_id = add_case(DISTRESS)
    assert not load_case(case_id).summary.urgent
    assert "Tell your safeguarding lead today." in shown(open_page("case", id=case_id))


def test_hiding_names_hides_former_code_names_and_other_cases_people_in_titles(open_page, shown):
    add_case("hi", authors=["Zorblat"])
    renamed = Marker(kind="renamed", author="Jade", label="no zorblat allowed", after="m1")
    case_id = add_case("tuna", "idiot", authors=["Jade", "Erin"], minutes=[500, 501], markers=(renamed,))
    naming.name_target(case_id, "Erin", ["quokka"], who="Kim")
    naming.name_target(case_id, "Erin", ["tuna"], who="Kim")
    set_setting("pseudonymise", True)
    page = shown(open_page("case", id=case_id))
    assert [word in page for word in ("allowed", "zorblat", "quokka")] == [True, False, False]

    naming.rename_case(case_id, "about zorblat again", who="Kim")
    actions.set_review(case_id, date.today(), who="Kim")
    assert shown(open_page()).count("about [name] again") == 2
