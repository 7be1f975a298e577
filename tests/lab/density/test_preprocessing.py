from importlib.util import find_spec

import pytest

from engine.errors import InputError
from engine.lab.density.preprocessing import pipeline_for
from engine.lab.density.study import preprocessed

needs_ginza = pytest.mark.skipif(not find_spec("ja_ginza"), reason="needs the ja extra")


@needs_ginza
def test_a_japanese_sentence_has_all_eleven_preprocessings():
    found = preprocessed("太郎は本を読んだ。", "ja")
    assert {name: "|".join(elements) for name, elements in found.items()} == {
        "TOK": "太郎|は|本|を|読ん|だ|。",
        "LEM": "太郎|は|本|を|読む|だ|。",
        "POS": "N|PP|N|PP|V|AUX|SYM",
        "TOK+POS": "太郎/N|は/PP|本/N|を/PP|読ん/V|だ/AUX|。/SYM",
        "LEM+POS": "太郎/N|は/PP|本/N|を/PP|読む/V|だ/AUX|。/SYM",
        "TOK+NER": "太郎|<Person>|は|本|を|読ん|だ|。",
        "LEM+NER": "太郎|<Person>|は|本|を|読む|だ|。",
        "CHNK": "太郎は|本を|読んだ。",
        "DEP": "*0 2D 太郎は|*1 2D 本を|*2 -1D 読んだ。",
        "CHNK+NER": "<Person>は|本を|読んだ。",
        "DEP+NER": "*0 2D <Person>は|*1 2D 本を|*2 -1D 読んだ。",
    }


@needs_ginza
def test_empty_foreign_and_overlong_text_loses_nothing_in_the_japanese_parser():
    # Over 49,149 bytes, and with no sentence's end to cut at.
    texts = ["", " \n", "xin chào bạn", "😀" * 12_400, "本を読んだ。\0\ud800犬が来た。"]
    joined = ["".join(token.text for token in tokens) for tokens in pipeline_for("ja").parse(texts)]
    assert joined == ["", "", "xinchàobạn", texts[3], "本を読んだ。犬が来た。"]


def test_without_the_extra_japanese_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr("engine.lab.density.preprocessing.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .*\[ja\]"):
        preprocessed("本を読んだ。", "ja")


def test_other_languages_offer_what_their_pipeline_has():
    assert preprocessed("You LOSER!", "en") == {"TOK": ["you", "loser"]}
    assert preprocessed("我們去北京", "zh") == {
        "TOK": ["我们", "去", "北京"],
        "POS": ["r", "v", "ns"],
        "TOK+POS": ["我们/r", "去/v", "北京/ns"],
        "TOK+NER": ["我们", "去", "北京", "<Place>"],
    }
