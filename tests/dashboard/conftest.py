from html.parser import HTMLParser
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.navigation import page_file

APP = Path(__file__).parents[2] / "dashboard" / "app.py"


@pytest.fixture(autouse=True)
def no_standby(monkeypatch):
    """Opening the Add threads page starts no process. The browser's tests have the real one."""
    monkeypatch.setattr("engine.workspace.standby.stand_by", lambda model: None)


@pytest.fixture
def open_page():
    """`open_page("case", id=…)` runs the Case page through the entry script, with that query."""

    def run(page="inbox", /, user=None, **query):
        app = AppTest.from_file(APP, default_timeout=60)
        app.user = user or {}
        app.run()
        if page != "inbox":
            app.switch_page(page_file(page))
        if page != "inbox" or query:
            app.query_params.update(query)
            app.run()
        assert not app.exception
        return app

    return run


class _Words(HTMLParser):
    text = ""

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def shown():
    """`shown(app)` is the text that a reader sees in the page's HTML, headings, captions and alerts."""

    def text_of(app):
        parser = _Words()
        parser.feed("\n".join(element.proto.body for element in app.main.get("html")))
        parser.close()
        kinds = ("title", "header", "subheader", "markdown", "caption", "text", "info", "warning", "error")
        return "\n".join([parser.text, *(element.value for kind in kinds for element in app.main.get(kind))])

    return text_of
