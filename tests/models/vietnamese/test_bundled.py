import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.models.registry import DEFAULT_NORMALISER, folder_of
from engine.models.vietnamese.normalize import normalise, rewrite


class Shouter:
    """Tries to change every token."""

    def normalise(self, lines):
        return [["zz"] * len(line) for line in lines]


def read(line, **options):
    return next(normalise([line], **options)).text


@pytest.mark.parametrize(
    ("written", "standard"),
    [
        ("hnay ko đi học đc", "hôm nay không đi học được"),
        ("Ko sao đâu,  mn đừng lo!!", "Không sao đâu,  mọi người đừng lo!!"),
        ("KO ĐƯỢC", "KHÔNG ĐƯỢC"),
        ("hom nay troi dep qua", "hôm nay trời đẹp quá"),
        ("đẹpppp quáaaa", "đẹp quá"),
        ("ko😂được❤️", "không😂được❤️"),
        ("Chiều nay cả lớp được nghỉ học.", "Chiều nay cả lớp được nghỉ học."),
    ],
)
def test_chat_is_read_in_standard_spelling(written, standard):
    assert read(written) == standard


def test_context_chooses_between_readings():
    assert (read("bn nói đúng rồi"), read("giá bn tiền vậy")) == (
        "bạn nói đúng rồi",
        "giá bao nhiêu tiền vậy",
    )


def test_decomposed_accents_get_the_same_changes_at_their_own_offsets():
    line = unicodedata.normalize("NFD", "đẹp wá, ko thể tả")
    (reading,) = normalise([line])
    assert [line[start:end] for start, end, _ in reading.changes] == ["wa\u0301", "ko"]
    assert unicodedata.normalize("NFC", reading.text) == "đẹp quá, không thể tả"


@pytest.mark.parametrize(
    "kept",
    [
        *(
            "https://a.vn/ko?dc=1",
            "www.ko.com",
            "fb.com/k.v",
            "ko.dc@gmail.com",
            "@ko_dc",
            "#ko",
            "anh.jpg",
            "!<b>",
            "&lt;",
        ),
        *(":v", ":D", "xD", "=))", "👨‍👩‍👧", "?!…", "7:30", "20/11", "3 kg", "đ.m", "l*n", "你好", "안녕"),
        *("Nguyen Van Duc", "Mei", "I am a loser", "u r so dumb"),
    ],
)
def test_no_model_can_touch_what_is_not_a_vietnamese_word(kept):
    (reading,) = rewrite(Shouter(), [f"được đấy {kept} được đấy"])
    assert reading.text == f"zz zz {kept} zz zz"


def test_a_name_at_the_start_or_a_listed_one_is_kept():
    lines = ["Minh ơi", "Kim Jun ơi", "ơi tuan ơi"]
    assert [one.text for one in rewrite(Shouter(), lines, ["Le Tuan"])] == [
        "Minh zz",
        "Kim Jun zz",
        "zz tuan zz",
    ]


@pytest.mark.parametrize(
    "line",
    [
        *("", "  \t", "😂", "k", "r u ok", "I think u r a good man, do it", "我不知道 k", "草www k v"),
        *("toi t con ou quoi", "no me gusta la casa", "Ich bin da, du auch?", "a" * 90_000, "ko " * 40_000),
    ],
    ids=lambda line: line[:20],
)
def test_other_languages_and_empty_or_overlong_lines_pass_through(line):
    assert next(rewrite(Shouter(), [line])).text == line


def test_a_long_line_is_read_to_its_end():
    assert read("ko được đâu. " * 2000) == "không được đâu. " * 2000


@given(
    st.lists(
        st.lists(st.sampled_from(["ko", "đc", "ơi", " ", "Ko", "\u0301", "\x1c"]) | st.text(max_size=3)).map(
            "".join
        )
    )
)
def test_the_original_can_be_put_together_again_and_neighbours_make_no_difference(lines):
    for line, reading in zip(lines, normalise(lines), strict=True):
        assert "".join(written for written, _ in reading.pieces()) == line
        assert reading.text == read(line)


def test_the_bundled_model_is_small():
    assert sum(file.stat().st_size for file in folder_of(DEFAULT_NORMALISER).iterdir()) < 3e6
