from tests.cases import add_case

HOSTILE = "你這個白癡 ![x](http://127.0.0.1:9/x.png) <script>f**k</script>"


def test_an_empty_workspace_opens_on_typed_text_with_both_maps_and_their_legends(open_page, shown):
    app = open_page("attention")
    assert app.text_area and app.get("plotly_chart")
    text = shown(app)
    assert "where the network looks" in text and "harmless" in text
    assert text.count("你這個白痴，") == 2


def test_a_stored_thread_shows_its_most_attended_message_first_and_literally(open_page, shown):
    case_id = add_case("早安，今天天氣很好", HOSTILE, "明天見")
    text = shown(open_page("attention", id=case_id))
    assert text.index("你這個白癡") < text.index("今天天氣很好")
    assert "<script>f**k</script>" in text


def test_text_that_the_model_cannot_read_is_said_to_be_so(open_page, shown):
    app = open_page("attention")
    app.selectbox[0].select("hsan")
    app.text_area[0].input("nobody wants you here").run()
    assert "can't read this thread's language" in shown(app)


def test_nothing_typed_or_an_unknown_case_gets_a_sentence(open_page, shown):
    assert "no message to read" in shown(open_page("attention").text_area[0].input(" ").run())
    assert "nothing-like-it" in shown(open_page("attention", id="nothing-like-it"))
