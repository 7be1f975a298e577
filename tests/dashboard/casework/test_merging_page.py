import pytest

from engine.casework import merging
from engine.casework.case import list_cases
from tests.cases import add_case, scoring_by_words
from tests.pages import action


@pytest.fixture(autouse=True)
def _scored_by_words():
    with scoring_by_words():
        yield


@pytest.mark.parametrize("opened", [0, 1])
def test_either_case_s_page_asks_and_merges_with_one_click(open_page, shown, opened):
    ids = add_case("hello", "one"), add_case("hello", "two")
    app = open_page("case", id=ids[opened])
    assert "Lines that they share: 1." in shown(app)
    app = action(app, "merge").click().run()
    assert (app.query_params["id"], [case.message_count for case in list_cases()]) == (ids[0], [3])


def test_keeping_apart_ends_the_question_and_is_logged(open_page, shown):
    earlier, later = add_case("hello", "one"), add_case("hello", "two")
    app = action(open_page("case", id=later), "keep-apart").click().run()
    assert f"Not the same conversation as case {earlier}" in shown(app)
    assert (merging.questions_about([later]), len(list_cases())) == ([], 2)
