from tests.builders import make_thread
from tests.cases import add
from tests.team import claims, turn_on_sign_in


def test_a_viewer_counts_real_cases_by_group_and_the_demo_only_when_it_is_marked(open_page, shown):
    turn_on_sign_in()
    assert open_page("overview", user=claims("vy")).info[0].value == "There are no cases to count yet."
    add(make_thread("what a loser", id="invented"), demo=True)
    assert "Invented demo data: 1 of these 1" in shown(open_page("overview", user=claims("vy")))

    add(make_thread("you idiot", id="a", authors=["Marisol"]), group="Marisol's class")
    add(make_thread("hello", id="b"), group="8B")
    app = open_page("overview", user=claims("vy"))
    assert "worker: 0 of 2. Only flagged by the model: 1." in shown(app)
    assert "Invented" not in shown(app)
    assert not any("Marisol" in str(getattr(node, "proto", "")) for node in app)
    assert "Invented demo data: 1 of these 3" in shown(app.toggle[0].set_value(True).run())
    assert "worker: 0 of 1. Only flagged by the model: 0." in shown(
        app.main.selectbox[2].select_index(1).run()
    )
