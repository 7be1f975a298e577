import pytest

from engine.text import language_of, message_languages, thread_language
from tests.builders import make_thread


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("你真的很煩", "zh"),
        ("這是我の最愛啦大家快看", "zh"),
        ("お前ほんとうざい", "ja"),
        ("ｷﾓｲ", "ja"),
        ("nobody wants u here lol", "en"),
        ("stupid ugly freak", "en"),
        ("mày biến đi cho khuất mắt", "vi"),
        ("hom nay khong ai choi voi no nha", "vi"),
        ("Tu es vraiment nul, personne ne t'aime", "fr"),
        ("Eres un idiota y nadie te quiere", "es"),
        ("너 진짜 못생겼다", "ko"),
        ("😀 123 https://a.example", "und"),
    ],
)
def test_a_line_alone(text, language):
    assert language_of(text) == language


def test_kanji_alone_take_the_language_of_their_chat():
    assert message_languages(make_thread("宿題やった？", "まだだよ", "了解")) == ["ja", "ja", "ja"]


def test_a_mixed_chat_keeps_each_lines_language_and_is_named_by_most_of_its_text():
    thread = make_thread("明天的報告誰要先講", "i can do it", "好啊那就交給你了", "mình làm được")
    assert message_languages(thread) == ["zh", "en", "zh", "vi"]
    assert thread_language(thread) == "zh"
