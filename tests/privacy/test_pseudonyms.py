import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.privacy.known_names import MOST_PEOPLE_TAKEN_APART
from engine.privacy.pseudonyms import Pseudonyms


def hidden(text, name, author="u1"):
    return Pseudonyms({author: name}).hide(text).replace("[Person 1]", "■")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Mei Chen", "MEI CHEN, chen mei and Mei's bag", "■, ■ and ■'s bag"),
        ("Mei Chen", "meiiii, m.e.i, ｍｅｉ, m\u200bei, meis bag", "■, ■, ■, ■, ■s bag"),
        ("Mei Chen", "#WeHateMei #ihatemeichen", "#WeHate■ #ihate■"),
        ("Mei Chen", "WhatsApp Chat with Mei_Chen.txt", "WhatsApp Chat with ■.txt"),
        ("Mei Chen", "@mei 你看Mei啦", "@■ 你看■啦"),
        ("Mei Chen", "kitchen meiosis", "kitchen meiosis"),
        ("MeiChen09", "ask mei", "ask ■"),
        ("🌸Sakura🌸 (Saku)", "sakura or saku", "■ or ■"),
        ("Will Smith", "Will, I will go", "■, I will go"),
        ("The Boss", "The end", "The end"),
        ("Zoe", "zoë!", "■!"),
        ("Анна Иванова", "где анна?", "где ■?"),
        ("陳怡君", "陈怡君和陳怡君，怡君，小君，陳同學", "■和■，■，■，■"),
        ("陈丽华", "麗華很煩，陳 麗 華", "■很煩，■"),
        ("王小明", "@小明你明明知道，明天見", "@■你明明知道，明天見"),
        ("歐陽娜娜", "欧阳和娜娜", "■和■"),
        ("今天吃什么", "今天没什么", "今天没什么"),
        ("山田 太郎", "山田くんと太郎、山田太郎", "■くんと■、■"),
        ("佐藤花子", "佐藤さん、花子", "■さん、■"),
        ("さくらちゃん", "サクラとｻｸﾗとさくら", "■と■と■"),
        ("ケン", "ケンとケンカした", "■とケンカした"),
        ("あい", "あいつ、あいのこと", "あいつ、■のこと"),
        ("葵", "葵ちゃん、向日葵", "■ちゃん、向日葵"),
        ("Nguyễn Thị Hương", "nguyen thi huong, HƯƠNG, Hu\u031bo\u031bng", "■, ■, ■"),
        ("Trần Văn Dũng", "Đừng tin dung, đúng không Dũng", "Đừng tin ■, đúng không ■"),
        ("Lê Thuý", "con thúy", "con ■"),
        ("Nguyen Huong", "con hương", "con ■"),
        ("Minh Đức Anh", "Ảnh của mình, thông minh, Minh ơi", "Ảnh của mình, thông minh, ■ ơi"),
        ("Tran Van Dung", "Đừng tin dũng, Đúng, Vẫn dùng", "Đừng tin ■, Đúng, Vẫn dùng"),
        ("Jessica Taylor", "jess, Jessie, jessicaaa", "■, ■, ■"),
        ("xX_DarkLord_Xx", "darklord lol", "■ lol"),
        ("刘子涵", "Liu Zihan，zi-han，LZH，涵姐，刘X涵", "■，■，■，■，■"),
        ("Kevin 吳", "小吳", "■"),
        ("まい", "うまい、おしまい、まいが", "うまい、おしまい、■が"),
        ("はな", "それはない、はなが来た", "それはない、■が来た"),
        ("김민수", "김민수는", "■는"),
    ],
)
def test_a_name_is_hidden_however_it_is_written_and_other_words_stay(name, text, expected):
    assert hidden(text, name) == expected


def test_account_ids_are_hidden_but_a_letter_or_a_small_number_only_after_an_at_sign():
    assert hidden("推 KKLOVE99: <@kklove99>", "小胖", author="kklove99") == "推 ■: <@■>"
    assert hidden("a cat, @a", "a", author="a") == "a cat, ■"
    assert hidden("12 cats", "12", author="12") == "12 cats"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ring 0912-345-678", "ring [contact details]"),
        ("mei.chen@example.com", "[contact details]"),
        ("see instagram.com/mei.c now", "see [link] now"),
        ("@stranger.x hi @everyone", "@[name] hi @everyone"),
        ("回复@路人甲:滚", "回复@[name]:滚"),
        ("tell Mr Okafor", "tell Mr [name]"),
        ("林老師、田中さんとお母さん", "[name]老師、[name]さんとお母さん"),
        ("來自: 140.112.1.9", "來自: [account or number]"),
        ("學號11230417", "學號[account or number]"),
        ("her pin is 3091", "her pin is [account or number]"),
        ("bit.ly/3xYz, ihatejess.com and evil.co.uk/x.", "[link], [link] and [link]."),
        ("ask u/bobsmith", "ask u/[name]"),
        ("回复@想念你的夏天啊:@张三你是不是有病", "回复@[name]:@[name]你是不是有病"),
        ("snap: jt.lovesu，IG是yijunnn", "snap: [account or number]，IG是[account or number]"),
        ("her insta is jtxoxo", "her insta is [account or number]"),
        ("jt at gmail dot com", "[contact details]"),
        ("打零九一二三四五六七八", "打[contact details]"),
        ("LS1 4AB、〒160-0023", "[contact details]、[contact details]"),
        ("she moved to 27 Cobbold Rise", "she moved to [contact details]"),
        ("12/3 Lê Lợi, phường 4 nha", "[contact details] nha"),
        ("on 20240309 it cost 150000, 666666", "on 20240309 it cost 150000, 666666"),
    ],
)
def test_details_links_and_strangers_are_hidden(text, expected):
    assert hidden(text, "Mei Chen") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Emily Carter is a slag, tell priya", "■ is a slag, tell ■"),
        ("Jack told Miss Green and Dr Okoro", "■ told Miss ■ and Dr ■"),
        ("蔡佩珊是婊子，不要理許家瑋", "■是婊子，不要理■"),
        ("班主任王芳说雨桐很烦", "班主任■说■很烦"),
        ("蔡Ｏ珊跟張教官說了", "■跟■教官說了"),
        ("鈴木美優ってキモい、あやちゃんと、ゆうくん", "■ってキモい、あやちゃんと、■くん"),
        ("みさきちゃんが松本に言った", "■ちゃんが■に言った"),
        ("Quỳnh ngu, con hương, cô Hạnh", "■ ngu, con ■, cô ■"),
        ("PHẠM THU TRANG và pham thu trang", "■ và ■"),
    ],
)
def test_people_who_never_write_are_hidden_by_a_common_name_or_a_title(text, expected):
    assert hidden(text, "Mei Chen").replace("[name]", "■") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Will you mark it? Hope so. Oh My God, i miss. you know",
        "her insta is private, bottom line: nobody cares",
        "謝謝老師，對方同學，任何同學，歷史老師，連老師都說",
        "大家小心，一張美麗的照片，國王很富豪",
        "宿題ちゃんとやれ、おばあちゃんと店員さん、もういくんだ",
        "Theo tôi, Việt Nam, Hà Nội, con chó. Mai đi học",
    ],
)
def test_everyday_words_that_look_like_names_stay(text):
    assert hidden(text, "Mei Chen") == text


def test_people_are_numbered_in_order_and_a_shared_name_points_at_neither():
    pseudonyms = Pseudonyms({"x1": "Amy Lin", "x2": "Bo Lin"}, workers=["Grace"], others=["Noor", " "])
    assert [pseudonyms.name("x2"), pseudonyms.name("x9"), pseudonyms.worker("Grace")] == [
        "Person 2",
        "Someone",
        "Worker 1",
    ]
    assert pseudonyms.hide("Bo Lin, Amy, Lin, noor, Grace") == (
        "[Person 2], [Person 1], [name], [Person 3], [Worker 1]"
    )


def test_a_crowds_screen_names_stay_whole_but_real_names_are_taken_apart():
    names = {"x1": "stupid cat lover", "x2": "陳怡君(阿肥)", "x3": "Kevin Wu"}
    crowd = Pseudonyms(names | {f"id{number}": f"id{number}" for number in range(MOST_PEOPLE_TAKEN_APART)})
    assert crowd.hide("stupid 怡君 / kevin / 阿肥 / stupid cat lover") == (
        "stupid [Person 2] / [Person 3] / [Person 2] / [Person 1]"
    )


def test_hiding_twice_changes_nothing_more():
    once = Pseudonyms({"x1": "Mei"}).hide("Mei is a horrible person, ask Emily on 0912-345-678")
    assert once == "[Person 1] is a horrible person, ask [name] on [contact details]"
    assert Pseudonyms({"Person 1": "Person 1"}).hide(once) == once


def test_labels_are_translated():
    translate = {"Person {number}": "人物{number}"}
    assert Pseudonyms({"x1": "Mei"}, lambda text: translate.get(text, text)).hide("Mei") == "[人物1]"


PIECES = st.lists(st.sampled_from([*" @._(e\u0301\u200b\ud800ß㍿ｶﾞ明1", "Mei", "0912345678", "http://"]))


@given(PIECES.map("".join), PIECES.map("".join))
def test_spans_are_in_order_apart_and_inside_the_text(name, text):
    spans = Pseudonyms({"x1": name}).spans(text)
    edges = [edge for start, end, _ in spans for edge in (start, end)]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) for start, end, _ in spans)
