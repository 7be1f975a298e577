import pytest
from babel.messages import Catalog

from dashboard import catalogues
from dashboard.components import language
from engine.workspace.settings import preferences
from tests.cases import add_campaign


@pytest.fixture(scope="module")
def template():
    return catalogues.extract()


@pytest.mark.parametrize("code", catalogues.TRANSLATED)
def test_every_sentence_is_translated_with_its_placeholders(template, code):
    assert catalogues.faults(template, catalogues.load(code)) == []


def test_a_missing_empty_unconfirmed_or_broken_translation_is_found():
    template, catalogue = Catalog(), Catalog()
    for text in ("fine {count}", "missing", "empty", "fuzzy", "renamed {count}", "unclosed {count}"):
        template.add(text)
    catalogue.add("fine {count}", "{count} 件")
    catalogue.add("empty", "")
    catalogue.add("fuzzy", "曖昧", flags=["fuzzy"])
    catalogue.add("renamed {count}", "{数}")
    catalogue.add("unclosed {count}", "{count")
    assert catalogues.faults(template, catalogue) == [entry.id for entry in template][2:]


def test_extraction_looks_inside_f_strings_and_refuses_a_sentence_built_from_parts():
    source = """f"{_('One')} {link(_('Two'))}" + N_("Three") + _(NAMES[key])"""
    assert sorted(catalogues.marked_sentences(source)) == ["One", "Three", "Two"]
    with pytest.raises(ValueError, match="built from parts"):
        list(catalogues.marked_sentences('_(f"{count} cases")'))


@pytest.mark.parametrize(
    ("browser", "expected"),
    [("zh-TW", "zh_Hant"), ("zh-Hans-HK", "zh_Hans"), ("zh", "zh_Hans"), ("ja-JP", "ja"), ("fr-FR", "en")],
)
def test_the_browser_s_language_is_the_first_guess(browser, expected):
    assert language.nearest_language(browser) == expected


def test_the_switch_translates_pages_and_reasons_and_is_remembered(open_page, shown, monkeypatch):
    japanese = {
        "Inbox": "受信箱",
        "{people} people attacked {name} on {days} days.": "{people}人が{name}を{days}日攻撃しました。",
    }
    monkeypatch.setattr(language, "translations", lambda code: japanese if code == "ja" else {})
    add_campaign("Erin", days=12)

    app = open_page().selectbox(key="preference-language").select("ja").run()

    assert app.title[0].value == "受信箱"
    assert "3人がErinを12日攻撃しました。" in shown(app)
    assert preferences().language == "ja"
