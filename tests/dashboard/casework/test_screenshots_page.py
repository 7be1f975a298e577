import pytest

from engine.casework import pictures, transcription
from engine.casework.case import list_cases, load_case
from engine.workspace.audit import access_log
from tests.mock_screenshots import group_chat, needs_ocr, recognised
from tests.pages import action

pytestmark = [pytest.mark.usefixtures("inline_jobs"), needs_ocr]


def images(app):
    return [element.proto.body for element in app.get("html") if "<img" in element.proto.body]


@pytest.mark.parametrize("keep", [False, True])
def test_pictures_dropped_among_the_files_are_checked_and_kept_only_if_asked(
    open_page, shown, monkeypatch, keep
):
    monkeypatch.setattr(transcription, "read_screenshot", lambda picture: recognised(picture.data))
    app = open_page("add")
    files = [(f"{number}.png", data, "image/png") for number, data in enumerate(group_chat())]
    app.file_uploader(key="files").set_value(files).run()
    assert (len(images(app)), sum(len(table.value) for table in app.dataframe)) == (2, 6)
    assert "Never store a sexual image of a child" in shown(app)

    app.text_input(key="phone-owner-0").set_value("Mia")
    app.checkbox[0].set_value(keep).run()
    action(app, "add-transcript").click().run()

    [summary] = list_cases()
    assert (summary.title, summary.message_count, images(app)) == ("Year 9 lot", 6, [])
    assert set(load_case(summary.id).names) == {"Tess Moor", "Owen Pike", "Mia"}
    assert len(pictures.kept_pictures(load_case(summary.id).sources)) == 2 * keep
    if keep:
        app = open_page("case", id=summary.id)
        tab = next(key for key in app.session_state if key.startswith("tab-"))
        app.session_state[tab] = "Source files"
        assert [len(image) < 2_000 for image in images(app.run())] == [True, True]
        assert "picture" not in [one.action for one in access_log(summary.id)]
        app.session_state[tab] = "Source files"
        next(button for button in app.button if button.label == "Show the picture").click().run()
        assert [len(image) < 2_000 for image in images(app)] == [False, True]
        assert [one.action for one in access_log(summary.id)].count("picture") == 1
