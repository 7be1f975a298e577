import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text import LANGUAGES, clean, fold, sentence_spans, words

AWKWARD = st.text(
    st.sampled_from("你噁心，。！ \nab.İﬁ㍿ﾊﾞ\u0301\u200b😀ạ*<>/:1") | st.characters(), max_size=60
)


def originals(text):
    return [text[word.start : word.end] for word in words(text)]


def sentences(text, language="zh"):
    cleaned = clean(text, language)
    return [text[slice(*cleaned.original(*span))] for span in sentence_spans(cleaned.text)]


def test_traditional_chinese_is_cut_like_simplified_and_keeps_its_own_characters():
    assert originals("網路霸凌很噁心") == ["網路", "霸凌", "很", "噁心"]
    assert [word.form for word in words("網路霸凌很噁心")] == originals("网路霸凌很恶心")


def test_sentences_end_at_the_papers_punctuation_and_at_spaces_between_chinese():
    text = "你很笨，真的。是嗎？對！好；走開\n快點 不要回來"
    assert sentences(text) == ["你很笨，", "真的。", "是嗎？", "對！", "好；", "走開", "快點", "不要回來"]


def test_numbers_are_no_sentence_break():
    assert sentences("I paid 3.50, not 1,000. Ok", "en") == ["I paid 3.50,", "not 1,000.", "Ok"]


def test_links_and_tags_are_not_read_but_words_in_brackets_are():
    assert originals("看 https://a.example/x?y=1 <b>Idiot</b> <you loser>") == ["看", "Idiot", "you", "loser"]


@pytest.mark.parametrize(
    ("typed", "language", "read"),
    [
        ("s t u p i d", "en", "stupid"),
        ("so f.a.t", "en", "so fat"),
        ("u r a star", "en", "u r a star"),
        ("uuuugly", "en", "uugly"),
        ("ＬＯ\u200bＳＥＲ", "en", "loser"),
        ("你 是 白 癡", "zh", "你是白痴"),
        ("真是白.痴", "zh", "真是白痴"),
        ("ﾊﾞｶ ｳｻﾞｲ", "ja", "バカ ウザイ"),
        ("馬鹿じゃないの", "ja", "馬鹿じゃないの"),
        (unicodedata.normalize("NFD", "Đồ ngốc"), "vi", "đồ ngốc"),
        ("n g u quá", "vi", "ngu quá"),
    ],
)
def test_disguises_are_undone_in_the_copy_that_models_read(typed, language, read):
    assert clean(typed, language).text == read


def test_a_word_covers_its_whole_disguise_in_the_original():
    assert originals("so s.t.u.p.i.d f**k 😀") == ["so", "s.t.u.p.i.d", "f**k", "😀"]
    decomposed = unicodedata.normalize("NFD", "đồ ngốc")
    assert originals(decomposed) == decomposed.split()


def test_a_mixed_line_is_cut_script_by_script():
    assert originals("你是loser啦") == ["你", "是", "loser", "啦"]


def test_folding_makes_either_script_find_the_other():
    assert fold("妳好噁心") == fold("你好恶心") == "你好恶心"


@given(AWKWARD, st.sampled_from(LANGUAGES))
def test_words_lie_in_order_inside_the_original(text, language):
    found = words(text, language)
    assert all(0 <= word.start < word.end <= len(text) for word in found)
    assert [word.start for word in found] == sorted(word.start for word in found)


@given(AWKWARD)
def test_sentences_lose_nothing_but_white_space(text):
    cleaned = clean(text * 5, "zh").text
    joined = "".join(cleaned[start:end] for start, end in sentence_spans(cleaned))
    assert "".join(joined.split()) == "".join(cleaned.split())
