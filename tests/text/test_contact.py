import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text.contact import find_contact_details


def found(text):
    return [text[start:end] for start, end in find_contact_details(text)]


@pytest.mark.parametrize(
    ("before", "detail", "after"),
    [
        ("她的電話", "0912-345-678", "快打"),
        ("電話：", "０９１２３４５６７８", ""),
        ("家裡", "(02) 2345-6789", "。"),
        ("", "+886 912 345 678", " 是她"),
        ("手机:", "13812345678", ",轰炸"),
        ("携帯は", "090ー1234ー5678", "だよ"),
        ("sdt nó ", "0933.38.10.29", " nha"),
        ("ring ", "07700 900123", "."),
        ("his is ", "(415) 555-0134", ", go"),
        ("call her on ", "555-0134", ""),
        ("手機", "6000 9142", ""),
        ("her number is ", "9123 4567", " go spam her"),
        ("她的號碼是 ", "6123 4567", ""),
        ("on 2024-03-09 ", "0912345678", " rang"),
        ("", "09\u200b12345678", ""),
        ("mail ", "Mei.Chen+x@example.co.uk", "."),
        ("信箱", "mei＠example.com", "喔"),
        ("身分證", "A123456789", "拿去"),
        ("身份证", "11010519491231002X", ""),
        ("ssn ", "123-45-6789", ""),
        ("マイナンバー", "1234 5678 9012", ""),
        ("LINE ID: ", "mei_0412", " 加她"),
        ("微信号", "wxid_abc123", "快加"),
        ("QQ", "343531531", " 加他"),
        ("her snap is ", "tilly.b09", ""),
        ("住 ", "台北市中正區重慶南路一段122號5樓", "，去找她"),
        ("家 ", "银杏里10号楼601", ""),
        ("家は", "東京都新宿区西新宿2丁目8-1", "だよ"),
        ("住所は", "柏木台5-11-3", ""),
        ("she lives at ", "42 Maple Grove Road, Flat 3", " btw"),
        ("nhà nó ", "số 12 đường Lê Văn Sỹ", ", qua đi"),
    ],
)
def test_a_detail_is_found_exactly_as_it_was_typed(before, detail, after):
    assert found(before + detail + after) == [detail]


def test_two_numbers_in_a_row_are_both_found():
    assert found("0912 345 678 0987 654 321") == ["0912 345 678", "0987 654 321"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-09 21:05:33",
        "09/03/2024 21:05",
        "09.03.2024 at 9",
        "03-09-2024",
        "20240309",
        "open 0900-1730",
        "years 2019 2020 2021",
        "the 2023-2024 season",
        "we won 21-19 21-15 18-21",
        "marks 98 87 76 65 90",
        "high score 12345678",
        "2345678901 points",
        "it costs $2345678901",
        "giá 15.000.000 đồng",
        "1,234,567,890",
        "13800000000元",
        "+10000000",
        "66666666666",
        "pi is 3.14159265358, or 0.123456789",
        "built 174.95.168.226",
        "https://example.com/status/0912345678",
        "要知道14号是周日",
        "我们县级市就那么1-2家",
        "坐地铁到中山路2号线",
        "i was 10 minutes down the road",
        "only 3 more that way",
        "line up at 10",
        "im big on discord tbh",
        "@mei look@this",
    ],
)
def test_dates_scores_prices_and_everyday_talk_are_no_details(text):
    assert found(text) == []


@given(
    st.lists(st.sampled_from([*"019 -+(.@号路\u200b①", "0912345678", "a@b.cc", "qq", "http://"])).map("".join)
)
def test_spans_are_in_order_apart_and_inside_the_text(text):
    edges = [edge for span in find_contact_details(text) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)
