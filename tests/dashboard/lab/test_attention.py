import re
from dataclasses import replace

from engine.models.hsan.conversation import ConversationLevel
from engine.workspace.settings import set_setting
from tests.cases import add_case
from tests.models.tiny_encoders import write_classifier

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
    words, _, context = text.partition("A message in its context")
    assert "by its own words" in context
    assert words.count("你這個白痴，") == text.count("Comprehensiveness") == len(app.get("plotly_chart")) == 2
    assert [button.label for button in app.get("download_button")] == ["SVG", "PNG", "JSON"]
    assert "hsan-encoder: contribution" in shown(box(app, "Explain").select("abuse").run())
    assert "han doesn't give each message's abuse" in shown(box(app, "Beside").select("han").run())


def test_a_stored_thread_shows_its_most_attended_message_first_and_literally(open_page, shown):
    case_id = add_case("早安，今天天氣很好", HOSTILE, "明天見")
    text = shown(open_page("attention", id=case_id))
    assert text.index("你這個白癡") < text.index("今天天氣很好")
    assert "<script>f**k</script>" in text


def test_one_button_sets_the_languages_own_pair_and_a_chinese_model_says_why_it_cant_read_english(
    open_page, shown
):
    def set_pair():
        next(one for one in app.button if one.label == "Squashing against softmax").click().run()
        assert "differ in their attention alone" in shown(app)
        return box(app, "Model").value, box(app, "Beside").value

    app = open_page("attention")
    assert "differ in their attention alone" not in shown(app)
    box(app, "Beside").select("svm").run()
    assert set_pair() == ("hsan-paper", "han")
    assert "can't read this thread's language" in shown(app.text_area[0].input("nobody wants you here").run())
    assert set_pair() == ("hsan-paper-en", "han-en")


def test_english_gets_a_second_model_and_japanese_a_second_method(open_page, shown):
    app = open_page("attention").text_area[0].input("nobody wants you here").run()
    assert "han-en: attention" in shown(app) and "only whether a Reddit thread holds misogyny" in shown(app)
    assert "hsan-encoder: contribution" in shown(app.text_area[0].input("お前なんかいらないよ").run())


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


def test_an_edit_is_kept_across_tabs_until_it_is_undone_and_can_be_saved(open_page, shown, monkeypatch):
    app = open_page("attention")
    with monkeypatch.context() as typing:
        typing.setattr("streamlit.data_editor", lambda table, **_: table.assign(Keep=[False, *[True] * 4]))
        open_tab(app, "What if")
    open_tab(open_tab(app, "Layers and heads"), "What if")
    assert "Edited" in shown(app) and not app.dataframe[0].value["Keep"][0]
    assert [button.label for button in app.get("download_button")] == ["SVG", "PNG", "JSON"]
    next(button for button in app.button if button.label == "Undo all").click()
    assert "Edited" not in shown(open_tab(app, "What if"))


def test_a_researcher_s_classifier_is_explained_and_choices_outlast_other_changes(open_page, shown, tmp_path):
    folder = str(write_classifier(tmp_path / "hers", ["LABEL_0", "LABEL_1"]))
    app = open_page("attention").text_area[0].input("你這個白痴").run()
    assert "is neither a model's folder" in shown(app.text_input[0].input(folder + "!").run())
    app.text_input[0].input(folder).run().multiselect[0].select("LABEL_1").run()
    assert f"{folder}: integrated gradients" in shown(app) and f"{folder}: occlusion" in shown(app)
    box(app, "Method").select("occlusion").run()
    box(app, "Beside").select("hsan").run()
    box(app, "Explain").select("LABEL_0").run()
    box(app, "Explain").select("abuse").run()
    assert len(box(open_tab(app, "Layers and heads"), "Layer").options) == 2
    text = shown(open_tab(app, "Side by side"))
    assert (
        f"{folder}: occlusion" in text and "hsan: attention" in text and text.count("Comprehensiveness") == 2
    )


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


def add_chat():
    texts = [
        "here are my notes",
        "Tess you are an ugly freak and everyone hates you",
        "haha so true",
        "please stop",
    ]
    return add_case(*texts, authors=["Tess", "Bram", "Cleo", "Tess"])


def test_a_chosen_message_of_a_chat_shows_its_aim_and_the_lines_that_change_its_score(open_page, shown):
    app = open_page("attention", id=add_chat())
    text = shown(box(app, "Message").select(1).run())
    assert "Attacks → Tess" in text and "from the word level alone" in text
    text = shown(box(app, "Message").select(2).run())
    assert "abuse by its own words" in text
    assert re.search(r"change it most.*everyone hates you\s*\+[\d.]+ points", text, re.DOTALL)


def test_the_list_of_messages_shows_no_words_that_should_be_blurred(open_page):
    set_setting("blur", True)
    assert box(open_page("attention", id=add_chat()), "Message").options == ["1", "2", "3", "4"]


def test_what_if_lists_the_other_messages_whose_verdict_an_edit_changed(open_page, shown, monkeypatch):
    """In a stand-in for the conversation level, only the third message depends on another."""
    grade = ConversationLevel.grade

    def stand_in(network, episode):
        own = grade(network, episode)
        verdicts = [replace(one, strengths={}, stance="neutral", aimed_at=None) for one in own.in_context]
        if "freak" in episode.messages[1].original:
            verdicts[2] = replace(verdicts[2], strengths={"abuse": 1}, stance="join", aimed_at="Tess")
        return replace(own, in_context=verdicts)

    monkeypatch.setattr(ConversationLevel, "grade", stand_in)
    app = open_page("attention", id=add_chat())
    texts = ["here are my notes", "thanks Tess, these are really helpful", "haha so true", "please stop"]
    monkeypatch.setattr("streamlit.data_editor", lambda table, **_: table.assign(Message=texts))
    edit, _, others = shown(open_tab(app, "What if")).partition("Other messages whose verdict changed")
    assert "Message 2" in edit and re.findall(r"Message \d", others) == ["Message 3"]
    assert re.search("was.*Joins in → Tess.*now.*Neutral", others)
