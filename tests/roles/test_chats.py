import pytest

from tests.scenarios import analysed, scored

# In each: two bullies, a target who hits back, a defender who quotes and then insults, and a bystander.
# The model flags every one of those lines.
CHATS = {
    "en": (
        ["Tess", "Bram", "Cleo", "Dov", "Yan"],
        [
            "here are my notes",
            "Tess you ugly freak",
            "she is so pathetic lol",
            "why are you doing this to me",
            'calling her a "freak" is bullying',
            "Bram you're the loser here",
            "shut up Bram you jerk",
            "the quiz is on friday",
        ],
    ),
    "zh": (
        ["小安", "阿虎", "莉莉", "家豪", "班長"],
        [
            "筆記在這",
            "小安你這個廢物",
            "她真的很噁心哈哈",
            "你們為什麼這樣對我",
            "罵她「廢物」就是霸凌",
            "阿虎你才是白痴",
            "阿虎你閉嘴啦混蛋",
            "星期五小考",
        ],
    ),
    "ja": (
        ["ゆき", "ごう", "れな", "しゅん", "あや"],
        [
            "ノートあるよ",
            "ゆきってほんとキモい",
            "あいつうざいよねw",
            "なんで私ばっかり",
            "「キモい」とか言うのいじめだよ",
            "ごう お前の方がクズだろ",
            "ごう うるさいバカ",
            "小テストは金曜ね",
        ],
    ),
    "vi": (
        ["Lan", "Hùng", "Nhi", "Quân", "Tú"],
        [
            "vở của mình đây",
            "Lan ơi mày ngu như heo",
            "nó xấu xí thật haha",
            "mình đã làm gì sai",
            'gọi bạn là "đồ ngu" là bắt nạt đó',
            "Hùng mày mới là đồ hèn",
            "câm mồm đi Hùng",
            "thứ sáu kiểm tra nha",
        ],
    ),
}
SPEAKERS = [0, 1, 2, 0, 3, 3, 0, 4]
ABUSE = [0.02, 0.95, 0.85, 0.1, 0.7, 0.9, 0.9, 0.02]


def chat(language, abuse=ABUSE):
    names, texts = CHATS[language]
    return names, scored(list(zip((names[index] for index in SPEAKERS), texts, abuse, strict=True)))


@pytest.mark.parametrize("abuse", [ABUSE, [None] * 8], ids=["scored", "word lists alone"])
@pytest.mark.parametrize("language", CHATS)
def test_a_target_who_hits_back_and_a_defender_who_insults_are_no_perpetrators(language, abuse):
    names, pair = chat(language, abuse)
    people = analysed(pair).people
    assert people.role[names[0]] == "target"
    assert list(people.side[names]) == ["neutral", "negative", "negative", "positive", "neutral"]


def test_a_small_chat_says_that_it_was_not_clustered():
    (note,) = analysed(chat("en")[1]).notes
    assert "matched to the role profiles directly" in str(note)


def test_evidence_is_the_message_that_shows_the_role():
    evidence = analysed(chat("en")[1]).evidence().groupby("person").id.agg(list)
    assert evidence["Bram"] == ["m2"]
    assert sorted(evidence["Dov"]) == ["m5", "m6"]


def test_friends_who_insult_each_other_and_laugh_are_no_perpetrators():
    lines = [
        ("Max", "who took my pen", 0.1),
        ("Ola", "me, you idiot", 0.8),
        ("Max", "lol you are such a loser", 0.8),
        ("Ola", "hahaha love you", 0.1),
    ]
    assert set(analysed(scored(lines, severity="slight")).people.side) == {"neutral"}


def test_one_threat_counts_however_much_else_its_author_writes():
    small_talk = [(name, "see you at six", 0.02) for _ in range(40) for name in ("Rhys", "Sam", "Kit")]
    lines = [*small_talk, ("Rhys", "Sam pay tomorrow or I send the video", 0.9), ("Sam", "im begging", 0.05)]
    people = analysed(scored(lines, severity="none", cues={"m121": ("threat",)})).people
    assert dict(people.side) == {"Rhys": "negative", "Sam": "neutral", "Kit": "neutral"}
    assert people.role["Sam"] == "target"


def test_comforting_someone_in_distress_makes_no_target():
    lines = [("Ro", "i cant go on", 0.05), ("Pip", "Ro we are here for you", 0.05), ("Mo", "so sorry", 0.02)]
    people = analysed(scored(lines, cues={"m1": ("self_harm",)})).people
    assert dict(people.side) == {"Ro": "neutral", "Pip": "positive", "Mo": "positive"}
    assert "target" not in set(people.role)


def test_abuse_of_someone_absent_names_no_participant_as_the_target():
    lines = [
        ("Al", "that new girl is a freak", 0.9),
        ("Bo", "she is disgusting", 0.9),
        ("Cy", "bus is late", 0.0),
    ]
    people = analysed(scored(lines, severity="serious")).people
    assert list(people.side) == ["negative", "negative", "neutral"]
    assert "target" not in set(people.role)


def test_a_workers_target_replaces_the_guess():
    roles = analysed(chat("en")[1], targets=["Yan"]).people.role
    assert list(roles.index[roles == "target"]) == ["Yan"]
