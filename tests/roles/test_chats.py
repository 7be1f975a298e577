from dataclasses import replace
from datetime import timedelta

import pytest

from engine.assessments import Assessment, Episode, MessageScore, role_name, shown_role
from engine.casework import decisions
from engine.casework.case import load_case, set_scenario
from engine.roles.definitions import SIDE_OF
from engine.roles.scenarios import analyse_scored, open_scenario
from engine.roles.timeline import message_times, timeline
from engine.scoring.pipeline import assess
from engine.scoring.priority import judge
from tests.builders import START, make_thread
from tests.cases import add_scored
from tests.scenarios import analysed, crowd, scored

# Two bullies and a follower, a target who hits back, a defender who insults once, a friend and a bystander.
BULLYING = [
    ("Tess", "here are my notes", "neutral", None),
    ("Bram", "Tess you ugly freak", "attack", "Tess"),
    ("Cleo", "haha so true", "join", "Tess"),
    ("Eli", "people like her should stay home", "attack", "Tess"),
    ("Tess", "why are you doing this to me", "protest", "Bram"),
    ("Dov", 'calling her a "freak" is bullying', "defend", "Tess"),
    ("Dov", "Bram you're the loser here", "attack", "Bram"),
    ("Tess", "shut up Bram you jerk", "attack", "Bram"),
    ("Fay", "sit with me tomorrow", "comfort", "Tess"),
    ("Yan", "the quiz is on friday", "neutral", None),
    ("Eli", "and not come back", "attack", "Tess"),
]


def chat(lines, severity="medium", cues=None, **fields):
    """`lines` are (author, text, stance, aimed_at), and `cues` are urgent ones by message id."""
    thread = make_thread(*(line[1] for line in lines), authors=[line[0] for line in lines], **fields)
    scores = tuple(
        MessageScore(
            id=message.id,
            abuse=0.9 if stance in ("attack", "join") else 0.1,
            flagged=stance in ("attack", "join"),
            cues=(cues or {}).get(message.id, ()),
            urgent_cues=(cues or {}).get(message.id, ()),
            stance=stance,
            aimed_at=aimed_at,
        )
        for message, (_, _, stance, aimed_at) in zip(thread.messages, lines, strict=True)
    )
    episodes = (Episode(first="m1", last=scores[-1].id, severity=severity, priority=0.5),)
    given = Assessment(
        id=thread.id, model="set@1", language="en", validity="validated", messages=scores, episodes=episodes
    )
    return thread, judge(thread, given)


def small_talk(*names, rounds=40):
    return [(name, "see you at six", "neutral", None) for _ in range(rounds) for name in names]


def test_each_members_role_follows_from_their_stances():
    analysis = analysed(chat(BULLYING))
    assert dict(analysis.people.role) == {
        "Tess": "target",
        "Bram": "zealous_perpetrator",
        "Cleo": "fueling_bystander",
        "Eli": "controlled_perpetrator",
        "Dov": "encouraging_bystander",
        "Fay": "sympathetic_bystander",
        "Yan": "conforming_bystander",
    }
    assert list(analysis.people.attacked[["Tess", "Bram", "Yan"]]) == [4, 2, 0]
    assert analysis.notes == ()


@pytest.mark.parametrize(
    ("line", "cues", "side"),
    [
        (("Gus", "you two are vile", "attack", "Tess"), (), "neutral"),
        (("Gus", "grow up Bram, you coward", "attack", "Bram"), (), "positive"),
        (("Gus", "lol yes", "join", "Tess"), (), "negative"),
        (("Gus", "I will hurt you", "attack", "Tess"), ("threat",), "negative"),
    ],
)
def test_one_angry_line_after_a_pile_on_is_not_taken_for_joining_it(line, cues, side):
    assert analysed(chat([*BULLYING[:3], line], cues={"m4": cues})).people.side["Gus"] == side


def test_a_chat_s_roles_have_a_school_s_five_words():
    analysis = analysed(chat(BULLYING))
    words = analysis.people.role.map(lambda role: role_name(role, in_chat=analysis.is_chat))
    assert list(words) == [
        "Target",
        "Led the attack",
        "Joined in",
        "Led the attack",
        *["Defended"] * 2,
        "Looked on",
    ]
    assert all(SIDE_OF[shown_role(role, in_chat=True)] == side for role, side in SIDE_OF.items())


def test_words_make_no_role_without_a_stance():
    lines = [("Max", "you idiot lol", "banter", "Ola"), ("Ola", "stay strong, sharing this", "neutral", None)]
    assert set(analysed(chat(lines, "none")).people.role) == {"conforming_bystander"}


def test_evidence_is_the_message_that_shows_the_role():
    evidence = analysed(chat(small_talk("Bram", "Dov", rounds=1) + BULLYING)).evidence()
    by_person = evidence.groupby("person").id.agg(list)
    assert (by_person["Bram"], by_person["Dov"][0]) == (["m4"], "m8")


def test_attacking_in_two_chats_is_purposeful():
    roles = analysed(chat(BULLYING), chat(BULLYING[:2])).people.role
    assert list(roles[["Bram", "Eli"]]) == ["purposeful_perpetrator", "controlled_perpetrator"]


def test_a_flag_makes_no_perpetrator_where_no_bullying_was_found():
    lines = [("Max", "who took my pen", "neutral", None), ("Ola", "me, you idiot", "attack", "Max")]
    people = analysed(chat(lines, "none")).people
    assert set(people.role) == {"conforming_bystander"} and people.attacks["Ola"] == 1


def test_one_threat_counts_however_much_else_its_author_writes():
    lines = [*small_talk("Rhys", "Sam", "Kit"), ("Rhys", "pay or I send the video", "attack", "Sam")]
    people = analysed(chat(lines, "none", cues={"m121": ("threat",)})).people
    assert dict(people.side) == {"Rhys": "negative", "Sam": "neutral", "Kit": "neutral"}


def test_in_a_long_chat_a_rare_attack_counts_only_if_it_is_aimed_at_the_target():
    attacks = [("Rhys", "freak", "attack", "Sam")] * 2 + [("Kit", "stupid bus", "attack", None)]
    people = analysed(chat(small_talk("Rhys", "Sam", "Kit") + attacks)).people
    assert list(people.role) == ["zealous_perpetrator", "target", "conforming_bystander"]


def test_comforting_someone_in_distress_makes_no_target():
    lines = [("Ro", "i cant go on", "neutral", None), ("Pip", "we are here for you", "comfort", "Ro")]
    people = analysed(chat(lines, "none", cues={"m1": ("self_harm",)})).people
    assert list(people.role) == ["conforming_bystander", "sympathetic_bystander"]


def test_abuse_of_someone_absent_names_no_participant_as_the_target():
    attacks = [("Al", "that new girl is a freak", "attack", None), ("Bo", "so true", "join", None)]
    people = analysed(chat(small_talk("Al", "Bo", "Cy") + attacks, "serious")).people
    assert list(people.role) == ["zealous_perpetrator", "fueling_bystander", "conforming_bystander"]


def test_a_role_in_a_time_step_follows_from_the_stances_taken_then():
    lines = [*BULLYING[:3], ("Cleo", "this has gone too far", "defend", "Tess")]
    analysis = analysed(chat(lines, minutes=[0, 1, 2, 61]))
    steps = timeline(analysis, message_times(analysis), "hour").groupby("time").role.agg(set)
    assert steps[START] == {"target", "zealous_perpetrator", "fueling_bystander"}
    assert steps[START + timedelta(hours=1)] == {"encouraging_bystander"}


def test_a_chats_members_are_not_clustered_with_a_crowd():
    thread, assessment = scored(crowd(spreader=30, zealous_perpetrator=30))
    liked = tuple(replace(message, likes=at % 13) for at, message in enumerate(thread.messages))
    people = analysed(chat(BULLYING), (replace(thread, messages=liked), assessment)).people
    alone = analysed(chat(BULLYING)).people.role
    assert dict(people.role[alone.index]) == dict(alone) and set(people.cluster[alone.index]) == {-1}
    assert people.cluster.max() >= 0


def test_workers_overrules_reach_the_roles():
    case_id = add_scored(*chat(BULLYING))
    set_scenario([case_id], "Chat")

    def roles():
        return dict(open_scenario("Chat").analysis.people.set_index("author").role)

    for message in ("m4", "m11"):
        decisions.overrule_message(case_id, message, flagged=False, reason="About the notes", who="Ana")
    decisions.overrule_message(case_id, "m10", flagged=True, reason="An in-joke about her", who="Ana")
    assert load_case(case_id).assessment.target == "Tess" and roles()["Tess"] == "target"
    assert (roles()["Eli"], roles()["Yan"]) == ("conforming_bystander", "controlled_perpetrator")
    decisions.overrule_grade(case_id, "none", "A rehearsal for a play", who="Ana")
    assert load_case(case_id).assessment.target is None
    assert roles()["Bram"] == "conforming_bystander" and "target" not in roles().values()


@pytest.mark.parametrize(
    ("target", "bully", "other", "texts"),
    [
        (
            "Tess",
            "Bram",
            "Cleo",
            [
                "here are my notes",
                "Tess you ugly freak, everyone hates you",
                "Tess is so pathetic",
                "please stop, leave me alone",
            ],
        ),
        (
            "小安",
            "阿虎",
            "莉莉",
            ["筆記在這", "小安你這個廢物，大家都討厭你", "小安真的很噁心", "你們為什麼這樣對我，不要再說了"],
        ),
    ],
)
def test_with_the_real_model_the_target_and_the_attacks_are_the_assessments(target, bully, other, texts):
    thread = make_thread(*texts, *texts[1:], authors=[target, *[bully, other, target] * 2])
    (assessment,) = assess([thread])
    people = analyse_scored([(thread, assessment)]).people.set_index("author")
    assert list(people.index[people.role == "target"]) == [assessment.target] == [target]
    attacks = sum(one.flagged and one.aimed_at == target for one in assessment.messages)
    assert people.attacked[target] == attacks and people.side[bully] == "negative"
