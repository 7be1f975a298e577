import numpy as np
import pytest

from engine.errors import InputError
from engine.roles.lexicon import extended_insults, lexicon_for, word_lists
from engine.text import LANGUAGES
from engine.text.cleaning import searchable
from tests.scenarios import scored


def groups(text, language):
    return lexicon_for(language).groups_in(searchable(text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_fills_every_group(language):
    lists = word_lists(language)
    assert lists.keys() - {"plain"} == word_lists("en").keys()
    assert all(entry and entry == entry.strip() for entries in lists.values() for entry in entries)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "What ＩＤＩＯＴＳ"),
        ("zh", "真是廢物"),
        ("ja", "ｷﾓい"),
        ("vi", "đồ ngu"),
        ("vi", "do ngu"),
        ("zh", "你這loser"),
    ],
)
def test_an_insult_is_found_however_it_is_typed(language, text):
    assert groups(text, language).count("insult") == 1


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "I'd rather not"),
        ("en", 'who wrote "loser" on it'),
        ("en", "you're not a loser"),
        ("zh", "記得倒垃圾"),
        ("zh", "誰寫的「白痴」"),
        ("ja", "見てください"),
        ("vi", "minh rat thich"),
    ],
)
def test_a_longer_word_a_quotation_or_a_denial_is_no_insult(language, text):
    assert "insult" not in groups(text, language)


def test_a_phrase_still_counts_the_pronoun_inside_it():
    assert set(groups("teach her a lesson", "en")) == {"menace", "third_person"}


@pytest.fixture
def fresh_lexicons():
    lexicon_for.cache_clear()
    yield
    lexicon_for.cache_clear()


def test_dlut_adds_its_emotions(tmp_path, monkeypatch, fresh_lexicons):
    path = tmp_path / "dlut.csv"
    path.write_text("词语, 词性, 数, 序, 情感分类\n心花怒放, idiom, 1, 1, PA\n", encoding="utf-8")
    monkeypatch.setenv("UPSTANDER_DLUT", str(path))
    assert groups("我心花怒放", "zh") == ("first_person", "happy")


def test_a_missing_dlut_file_is_named(tmp_path, monkeypatch, fresh_lexicons):
    monkeypatch.setenv("UPSTANDER_DLUT", str(tmp_path / "gone.csv"))
    with pytest.raises(InputError, match=r"gone\.csv"):
        lexicon_for("zh")


def test_extended_insults_are_near_a_core_insult_and_typical_of_flagged_messages():
    def embed(texts):
        nearness = {"idiot": 1, "numpty": 0.9, "genie": 0.8}
        return np.array([[nearness.get(text, 0.0)] for text in texts])

    lines = [("a", "the numpty genie teapot", 0.9)] * 3 + [("b", "the genie is here", 0.1)] * 2
    found = extended_insults([scored(lines)], embed)
    assert [word for word in ("numpty", "genie", "teapot") if found.groups_in(searchable(word))] == ["numpty"]
