from engine.casework import decisions
from engine.casework.case import load_case
from engine.casework.report.excerpt import MOST_CHARACTERS, MOST_MESSAGES, chosen_positions
from engine.casework.report.render import Formatter
from engine.casework.report.sections import conversation
from tests.cases import THREAT, UNREADABLE, add_case


def case_of(texts, flagged=()):
    case_id = add_case(*texts, authors=["Bo"] * len(texts))
    for message_id in flagged:
        decisions.overrule_message(case_id, message_id, flagged=True, who="Ana")
    return load_case(case_id)


def test_a_chat_at_the_limit_is_whole():
    assert chosen_positions(case_of(["hi"] * MOST_MESSAGES)) == list(range(MOST_MESSAGES))


def test_a_long_chat_keeps_its_ends_and_the_abuse_in_context():
    texts = ["hi"] * 3000
    texts[1500] = "idiot"
    assert chosen_positions(case_of(texts)) == [*range(5), *range(1498, 1503), *range(2980, 3000)]


def test_a_threat_and_a_workers_verdict_outrank_a_flood_of_insults():
    texts = ["idiot"] * 3000
    texts[2500], texts[2700] = THREAT, "hi"
    chosen = chosen_positions(case_of(texts, flagged=["m2701"]))
    assert len(chosen) == MOST_MESSAGES
    assert {*range(2498, 2503), *range(2698, 2703)} <= set(chosen)


def test_a_chat_that_was_not_assessed_shows_its_latest_messages():
    assert chosen_positions(case_of([UNREADABLE] * 3000)) == [*range(5), *range(2005, 3000)]


def test_long_messages_are_left_out_whole_and_never_cut():
    assert len(chosen_positions(case_of(["x" * (MOST_CHARACTERS // 3)] * 9))) == 3


def test_every_gap_says_what_it_leaves_out():
    case = case_of(["hi", "idiot", "loser", "idiot", "hi", "hi"])
    section = conversation(case, [0, 3], Formatter({}), "en")
    assert [line.number or line.text.split(". St")[0] for line in section.lines] == [
        "1",
        "Left out: #2 to #3. Flagged or with a cue: 2",
        "4",
        "Left out: #5 to #6. Flagged or with a cue: 0",
    ]
    assert "Messages shown: 2 of 6. Flagged messages or cues shown: 1 of 3." in section.paragraphs[-1]
