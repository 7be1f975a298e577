import pytest

from tests.readers.files import open_file, said, times


def chat(*lines, day="2024/03/09(土)"):
    return "\n".join(["[LINE] こけしとのトーク履歴", "保存日時：2024/03/12 10:00", "", day, *lines]) + "\n"


def test_the_weekday_settles_the_day_order():
    assert times(chat("7:18pm\tJo\thi", day="Sat, 03/09/2024")) == ["2024-03-09 19:18"]
    assert times(chat("午前12:18\tJo\thi", day="Tue, 03/09/2024")) == ["2024-09-03 00:18"]


@pytest.mark.parametrize(
    "text",
    ["remember\n\n2024/01/01(月)\nthat day", "she wrote\n20:01\tMei\tsorry", 'he said ""no""\nso ""bye""'],
)
def test_inside_quotes_nothing_is_a_date_or_a_message(text):
    content = chat(f'20:05\tJo\t"{text}"', "20:06\tMei\tstop")
    assert said(content) == [("Jo", text.replace('""', '"')), ("Mei", "stop")]
    assert times(content)[1] == "2024-03-09 20:06"


@pytest.mark.parametrize("text", ['"friends"', '"sorry" she says', '"unclosed'])
def test_a_quote_that_the_author_typed_swallows_nothing(text):
    content = chat(f"20:05\tJo\t{text}", '20:06\tMei\tyou said "go"', '20:07\tJo\t"a\nb"')
    assert said(content) == [("Jo", text), ("Mei", 'you said "go"'), ("Jo", "a\nb")]


def test_only_a_whole_placeholder_or_a_nameless_line_is_set_apart():
    lines = [
        "Jo\t[写真]見た？",
        "Jo\t[写真]",
        "\tJoがメッセージの送信を取り消しました",
        "Mei\twho unsent a message",
    ]
    [thread] = open_file(chat(*(f"20:05\t{line}" for line in [*lines, "\tMei joined the group."]))).threads
    assert [message.text for message in thread.messages] == ["[写真]見た？", "who unsent a message"]
    assert [(marker.kind, marker.author) for marker in thread.markers] == [
        ("media", "Jo"),
        ("unsent", "Jo"),
        ("joined", "Mei"),
    ]
    assert thread.title == "こけし"


DESKTOP = """2024.06.03 Monday
08:00 Pip Sparrow Stickers
08:01 Pip Sparrow please stop
08:02 Nettle You started it
and you know it
08:03 Nettle You did
08:04 Moss joined the group.
08:05 de Vries hello
"""


def test_the_desktop_layout_guesses_where_names_end_and_can_be_told():
    assert said(DESKTOP, names=["de Vries"]) == [
        ("Pip Sparrow", "please stop"),
        ("Nettle", "You started it\nand you know it"),
        ("Nettle", "You did"),
        ("de Vries", "hello"),
    ]
    assert open_file(DESKTOP).receipt.guesses.names
