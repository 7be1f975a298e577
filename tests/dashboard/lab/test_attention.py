import re

from engine.workspace.settings import set_setting
from tests.cases import add_case

HOSTILE = "你這個白癡 ![x](http://127.0.0.1:9/x.png) <script>f**k</script>"


def box(app, label, side=0):
    return [one for one in app.selectbox if one.label == label][side]


def open_tab(app, name):
    app.session_state["attention-tab"] = name
    app.run()
    assert not app.exception
    return app


def test_a_fresh_install_sets_squashing_beside_softmax_each_with_its_faithfulness(open_page, shown):
    app = open_page("attention")
    text = shown(app)
    assert "hsan-encoder: attention" in text and "han: attention" in text and "add up to 1.00" in text
    assert text.count("你這個白痴，") == text.count("Comprehensiveness") == len(app.get("plotly_chart")) == 2
    assert [button.label for button in app.get("download_button")] == ["SVG", "PNG", "JSON"]
    assert "hsan-encoder: contribution" in shown(box(app, "Explain").select("abuse").run())
    assert "han doesn't give each message's abuse" in shown(box(app, "Beside").select("han").run())


def test_a_stored_thread_shows_its_most_attended_message_first_and_literally(open_page, shown):
    case_id = add_case("早安，今天天氣很好", HOSTILE, "明天見")
    text = shown(open_page("attention", id=case_id))
    assert text.index("你這個白癡") < text.index("今天天氣很好")
    assert "<script>f**k</script>" in text


def test_in_english_a_second_method_stands_beside_attention_and_a_chinese_model_says_why_not(
    open_page, shown
):
    app = open_page("attention").text_area[0].input("nobody wants you here").run()
    assert "hsan-encoder: contribution" in shown(app)
    assert "can't read this thread's language" in shown(box(app, "Model").select("hsan").run())


def test_nothing_typed_or_an_unknown_case_gets_a_sentence(open_page, shown):
    assert "no message to read" in shown(open_page("attention").text_area[0].input(" ").run())
    assert "nothing-like-it" in shown(open_page("attention", id="nothing-like-it"))


def test_an_edit_and_a_dropped_message_move_both_grades(open_page, shown, monkeypatch):
    """AppTest can't type into a data editor, so a stand-in gives back the edited table."""
    app = open_tab(open_page("attention"), "What if")
    assert "Edited" not in shown(app)
    edits = {"Keep": [True, True, False, True, False], "Message": ["早安", "謝謝你", "x", None, "x"]}
    monkeypatch.setattr("streamlit.data_editor", lambda table, **_: table.assign(**edits))
    text = shown(open_tab(app, "What if"))
    assert text.count("Edited") == 2 and "Message 2" in text and "Message 3" not in text
    before, after = re.search(r"(\d\.\d\d) → (\d\.\d\d)", text).groups()
    assert after < before


def test_only_a_transformer_has_head_maps(open_page, shown):
    app = open_tab(open_page("attention"), "Layers and heads")
    assert len(box(app, "Layer").options) == 6 and app.get("plotly_chart")
    box(app, "Model").select("hsan")
    assert "hsan is no transformer" in shown(open_tab(app, "Layers and heads"))


def test_words_that_cannot_be_blurred_wait_to_be_asked_for(open_page):
    set_setting("blur", True)
    app = open_page("attention")
    for tab in ("What if", "Layers and heads"):
        open_tab(app, tab)
        assert not app.dataframe and not app.get("plotly_chart") and app.toggle(key="attention-unblur")


def test_a_whole_set_needs_threads(open_page, shown):
    app = open_tab(open_page("attention"), "A whole set")
    app.main.button[0].click()
    assert "No thread is stored yet" in shown(open_tab(app, "A whole set"))
