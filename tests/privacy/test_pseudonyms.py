import re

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
        ("Tran Van Dung", "Đừng tin dũng. Đúng. Vẫn dùng", "Đừng tin ■. Đúng. Vẫn dùng"),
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


@pytest.mark.parametrize("gap", ["\n", "\v", "\f", "\x85", "\u2028"])
def test_every_kind_of_line_break_parts_words(gap):
    assert hidden(f"go away{gap}Marisol{gap}class{gap}fund", "Marisol") == f"go away{gap}■{gap}class{gap}fund"
    assert Pseudonyms({}).possible_names([f"class{gap}fund"]) == []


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


def blanked(text, names=(), **options):
    hidden = Pseudonyms({name: name for name in names}, **options).hide(text)
    return re.sub(r"\[[^]]+\]", "■", hidden)


@pytest.mark.parametrize(
    "name",
    "蓮 陽翔 湊 大輝 翔太 悠真 大翔 颯太 拓海 陽葵 結衣 美咲 葵 凛 結菜 七海 さくら 美羽 彩花 ゆいな".split(),  # noqa: SIM905
)
def test_a_japanese_name_needs_no_title(name):
    assert blanked(f"{name}も言ってた") == "■も言ってた"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Tyrone Okafor", "shut up ty", "shut up ■"),
        ("Madison Clarke", "nobody asked Mads, mad isnt it", "nobody asked ■, mad isnt it"),
        ("Callum Reid", "cal, call me, callll", "■, call me, ■"),
        ("Ines Duarte", "in a sock", "in a sock"),
        ("山田 花子", "はなちゃんうざい やまだきもい", "■うざい ■きもい"),
        ("鈴木健太", "スズケンとけんた", "■と■"),
        ("陳怡君", "陳胖，君寶，胖子", "■，■，胖子"),
        ("Lê Minh Anh", "minh anh nói đúng, anh ấy thông minh", "■ nói đúng, anh ấy thông minh"),
    ],
)
def test_a_participant_s_nicknames_are_guessed(name, text, expected):
    assert blanked(text, [name]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aisha and Niamh said so, ask Kacper", "■ and ■ said so, ask ■"),
        ("Hope and River are coming, i hope", "■ and ■ are coming, i hope"),
        ("子涵跟宥蓁也討厭你 歐陽娜也是", "■跟■也討厭你 ■也是"),
        ("文靜說她很文靜", "■說她很文靜"),
        ("Duệ bảo nó ngu. Âu Gia Minh cũng vậy", "■ bảo nó ngu. ■ cũng vậy"),
        ("光と空も抜けた", "■と■も抜けた"),
        ("Thảo với quỳnh và thằng Bảo, anh Khôi", "■ với ■ và thằng ■, anh ■"),
        ("everyone at St Mary's Academy, all of 9C", "everyone at ■, all of ■"),
        ("她讀建國國中 八年三班17號", "她讀■ ■"),
        ("桜丘中学校の2年B組", "■の■"),
        ("cả THCS Nguyễn Du lớp 9A2", "cả ■ lớp ■"),
        ("insta itsmadsxo, roblox PinkUnicornGirl", "insta ■, roblox ■"),
        ("抖音叫小君愛吃糖", "抖音叫■"),
        ("her birthday is 12/04/2010, 生日是8月14日", "her birthday is ■, 生日是■"),
        ("spam 9123 4567 or 6123-4567", "spam ■ or ■"),
        ("nhà nó ở 25 Nguyễn Trãi", "nhà nó ở ■"),
    ],
)
def test_absent_people_schools_accounts_and_birthdays_are_hidden(text, expected):
    assert blanked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "shut up biatch, nobody likes u lmaooo",
        "my favourite colour, see u Monday at 5PM for the 2023-2024 maths thing",
        "我們學校的人都討厭你 胖子去死",
        "お前まじでキモいから学校くんな",
        "mai tao bảo mày ngu như chó",
    ],
)
def test_insults_and_everyday_talk_stay(text):
    assert blanked(text) == text


def test_a_name_found_once_is_hidden_throughout_with_its_nicknames():
    texts = ["你看到苗若曦的朋友圈没", "mrx要哭了"]
    assert (blanked(texts[1]), blanked(texts[1], texts=texts)) == ("mrx要哭了", "■要哭了")


def test_what_may_be_a_name_is_offered_and_can_then_be_hidden():
    texts = ["Mei, it was Biscuit again", "poor Biscuit, tell Emily"]
    (offered,) = Pseudonyms({"x1": "Mei"}, texts=texts).possible_names(texts)
    assert offered == ("Biscuit", 2, "[Person 1], it was Biscuit again")
    assert Pseudonyms({"x1": "Mei"}, others=[offered.name]).hide(texts[1]) == "poor [Person 2], tell [name]"


def test_a_name_that_a_worker_chose_is_hidden_even_if_it_is_a_word():
    assert blanked("hỏi anh đi", others=["anh"]) == "hỏi ■ đi"


def test_a_text_longer_than_sudachi_takes_is_read():
    assert blanked("それでね" * 5000 + " 蓮も").endswith(" ■も")


def test_the_word_me_is_not_taken_for_the_phone_s_owner():
    assert hidden("Me and him. give me that", "Me", "Me") == "Me and him. give me that"
