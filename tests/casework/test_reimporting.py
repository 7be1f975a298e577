"""Exports of one chat become one case, different chats stay apart, and no line is dropped or doubled.

The files in `exports_again/` are model-written.
"""

import json
import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from engine.casework import decisions, merging
from engine.casework.case import list_cases, load_case
from engine.casework.importing import add_reading
from engine.readers import ReadOptions, read
from engine.threads import is_crowd
from tests.cases import add_file, scoring_by_words

EXPORTS = Path(__file__).parent / "exports_again"


@pytest.fixture(autouse=True)
def _scored_by_words():
    with scoring_by_words():
        yield


def add_export(name, **options):
    return add_reading(read((EXPORTS / name).read_bytes(), Path(name).name, ReadOptions(**options)))


def add_all(folder):
    return [add_export(f"{folder}/{path.name}") for path in sorted((EXPORTS / folder).iterdir())]


def stored():
    """Each case's messages, the oldest case first."""
    return [load_case(one.id).thread.messages for one in sorted(list_cases(), key=lambda one: one.first_seen)]


def questions():
    return merging.questions_about([case.id for case in list_cases()])


def answer_yes():
    while asked := questions():
        merging.merge_cases(asked[0].case_id, asked[0].earlier_id, who="Ana")


def close(case_id):
    decisions.decide({case_id: None}, "closed", "Dealt with", who="Ana")


@pytest.mark.parametrize(("folder", "lines"), [("next_week", 3), ("swap_date", 1)])
def test_the_same_words_on_another_day_are_new_lines(folder, lines):
    first, second = sorted(path.name for path in (EXPORTS / folder).iterdir())
    close(*add_export(f"{folder}/{first}").new)
    assert add_export(f"{folder}/{second}").new_messages == lines
    answer_yes()
    (messages,) = stored()
    assert list(Counter(one.time.date() for one in messages).values()) == [lines, lines]
    assert [one.time for one in messages] == sorted(one.time for one in messages)
    assert list_cases()[0].status == "new"


def test_reading_a_file_again_in_the_other_day_order_corrects_its_dates():
    (case_id,) = add_export("dayorder/a.txt", day_order="mdy").new
    assert add_export("dayorder/a.txt", day_order="dmy").updated == [case_id]
    case = load_case(case_id)
    assert [f"{one.time:%d %b}" for one in case.thread.messages] == ["03 Apr", "04 Apr", "04 Apr"]
    assert [(event.kind, event.value) for event in case.events] == [("redated", "1")]


def test_a_picture_s_date_is_corrected_with_the_rest():
    chat = b"03/04/2024, 21:05 - Mia: hello\n03/04/2024, 21:06 - Jo: <Media omitted>\n"
    for order in ("mdy", "dmy"):
        add_reading(read(chat, "chat.txt", ReadOptions(day_order=order)))
    (case,) = list_cases()
    assert [one.time for one in load_case(case.id).thread.markers] == [datetime(2024, 4, 3, 21, 6)]


@pytest.mark.parametrize("names", [("ava", "mia"), ("mia", "ava")])
def test_one_threat_sent_to_two_children_is_two_cases(names):
    for name in names:
        add_export(f"forwarded/{name}.txt")
    assert ({case.title: case.message_count for case in list_cases()}, questions()) == (
        {"Ava": 2, "Mia": 1},
        [],
    )


@pytest.mark.parametrize("count", [1, 3, 8])
@pytest.mark.parametrize("reply", ["", "19/03/2024, 20:30 - Mia: stop\n"])
def test_threats_sent_to_two_children_in_chats_without_titles_are_never_joined(count, reply):
    threats = "".join(f"19/03/2024, 20:0{n} - Jo: I will hurt you, warning {n}\n" for n in range(count))
    add_file((threats + reply).encode(), "chat.txt")
    add_file((threats + "19/03/2024, 20:30 - Ava: stop\n").encode(), "chat.txt")
    assert [len(messages) for messages in stored()] == [count + bool(reply), count + 1]


@pytest.mark.parametrize(("folder", "sizes"), [("no_author_small_talk", [6, 5]), ("AB_authors", [5, 4])])
def test_small_talk_joins_nothing(folder, sizes):
    add_all(folder)
    assert [len(messages) for messages in stored()] == sizes


@pytest.mark.parametrize(
    "folder",
    ["phoneB_one_name", "phoneB_two_names", "phoneB_all_names", "android_ios", "sheet_corrected", "tz_shift"],
)
def test_another_copy_of_a_chat_adds_nothing_and_leaves_its_case_closed(folder):
    first, second = sorted(path.name for path in (EXPORTS / folder).iterdir())
    (case_id,) = add_export(f"{folder}/{first}").new
    close(case_id)
    before = load_case(case_id)
    assert add_export(f"{folder}/{second}").unchanged == [case_id]
    after = load_case(case_id)
    assert (after.thread, after.names, after.summary.status) == (before.thread, before.names, "closed")
    assert len(after.sources) == 2


def test_merging_two_phones_that_overlap_in_one_line_does_not_double_it():
    ids = [
        *add_file(b"19/03/2024, 20:00 - Mia: hi\n19/03/2024, 20:01 - Jo: idiot\n", "a.txt").new,
        *add_file(
            b"19/03/2024, 20:01 - +44 7700 900123: idiot\n19/03/2024, 20:02 - Mia: stop\n", "b.txt"
        ).new,
    ]
    merging.merge_cases(*ids, who="Ana")
    assert [[one.author for one in messages] for messages in stored()] == [["Mia", "Jo", "Mia"]]


def test_a_second_phone_s_names_are_remembered_for_its_later_exports():
    add_all("phoneB_one_name")
    lines = (EXPORTS / "phoneB_one_name/b.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    add_file("".join([*lines[10:17], "20/03/2024, 09:00 - +44 7700 900123: idiot\n"]).encode(), "c.txt")
    (messages,) = stored()
    assert (len(messages), messages[-1].author) == (21, "Jo")


def test_an_export_that_bridges_two_cases_extends_one_and_asks_about_the_other():
    assert add_all("bridge")[-1].doubtful
    answer_yes()
    (whole,) = read((EXPORTS / "bridge/c.txt").read_bytes(), "c.txt").threads
    assert stored() == [whole.messages]


@pytest.mark.parametrize(("sender", "status"), [("Jo", "new"), ("Ava", "closed")])
def test_a_closed_case_returns_when_its_attacker_sends_pictures(sender, status):
    (case_id,) = add_export("new_media_only/a.txt").new
    decisions.overrule_message(case_id, load_case(case_id).thread.messages[4].id, flagged=True, who="Ana")
    close(case_id)
    later = (
        (EXPORTS / "new_media_only/b.txt")
        .read_text(encoding="utf-8")
        .replace("Jo: <Media", f"{sender}: <Media")
    )
    assert add_file(later.encode(), "b.txt").extended == [case_id]
    case = load_case(case_id)
    assert (case.summary.status, len(case.thread.markers)) == (status, 9)


def test_labels_that_come_later_are_kept():
    add_all("labels_later")
    add_export("labels_later/a.csv")
    (messages,) = stored()
    assert [one.abusive for one in messages] == [n in (4, 7, 18) for n in range(20)]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_sheet_sorted_newest_first_joins_in_order_of_time(names):
    for name in names:
        add_export(f"sheet_sorted/{name}.csv")
    (messages,) = stored()
    assert [one.time.minute for one in messages] == list(range(0, 60, 3))


def test_a_sheet_sorted_by_author_joins_in_order_of_time():
    add_export("sheet_sorted/a.csv")
    heading, *rows = (EXPORTS / "sheet_sorted/b.csv").read_text(encoding="utf-8").splitlines()
    add_file("\n".join([heading, *sorted(rows)]).encode(), "b.csv")
    (messages,) = stored()
    assert [one.time.minute for one in messages] == list(range(0, 60, 3))


def test_a_longer_sheet_without_times_extends_its_case():
    rows = [f"{'Al' if n % 2 else 'Bo'},this is remark number {n}" for n in range(9)]
    for count in (6, 9):
        add_file("\n".join(["Author,Text", *rows[:count]]).encode(), "a.csv")
    assert [len(messages) for messages in stored()] == [9]


def messenger(path, *lines):
    messages = [
        {"sender_name": name, "timestamp_ms": 1_710_000_060_000 + minute * 60_000, "content": text}
        for minute, name, text in reversed(lines)
    ]
    added = add_file(
        json.dumps({"thread_path": f"inbox/{path}", "messages": messages}).encode(), "message_1.json"
    )
    return added.case_ids[0]


def test_namesakes_in_different_messenger_chats_are_two_people():
    first, second = (messenger(path, (0, "Alex Chen", path)) for path in ("class_1", "team_2"))
    alex = load_case(first).people["Alex Chen"]
    assert messenger("class_1", (9, "Alex Chen", "later")) == first
    assert load_case(first).people["Alex Chen"] == alex != load_case(second).people["Alex Chen"]


def test_a_messenger_chat_downloaded_by_both_of_its_people_is_one_case():
    lines = [(0, "Jo", "hi"), (1, "Mia", "what now"), (2, "Jo", "idiot"), (3, "Mia", "stop")]
    assert messenger("jo_1", *lines) == messenger("mia_2", *lines)


def test_two_children_s_messenger_chats_with_one_person_are_asked_about():
    for name in ("Ava", "Mia"):
        messenger("jo_1", (0, "Jo", "I will hurt you"), (len(name) + ord(name[0]), name, "stop"))
    assert (len(list_cases()), len(questions())) == (2, 1)


def test_reddit_s_deleted_accounts_are_nobody_and_their_comments_are_not_doubled():
    def comments(author):
        record = {
            "id": "c1",
            "link_id": "t3_p1",
            "author": author,
            "body": "idiot",
            "created_utc": 1710000060,
        }
        return add_file(json.dumps(record).encode() + b"\n", "comments.jsonl")

    (case_id,) = comments("[deleted]").new
    case = load_case(case_id)
    assert (is_crowd(case.thread), case.people, case.thread.messages[0].author) == (True, {}, None)
    comments("jo")
    comments("[deleted]")
    assert [[one.author for one in messages] for messages in stored()] == [["jo"]]


def test_a_deleted_account_is_nobody_in_a_sheet_or_a_thread_file_too():
    add_file(b"Author,Text\n[deleted],go away\nJo,hello\n", "a.csv")
    add_file(b'{"id": "p1", "messages": [{"author": "[deleted]", "text": "idiot"}]}')
    assert [[one.author for one in messages] for messages in stored()] == [[None, "Jo"], [None]]


PEOPLE = ["Ava", "Mia", "Jo", "Kit"]
SMALL_TALK = ["ok", "lol", "hi", "good night", "idiot", "你好"]
WORDS = ["who", "has", "the", "ball", "page", "twelve", "bring", "it", "tomorrow", "after", "school", "never"]
PICTURE = "<Media omitted>"


@dataclass(frozen=True)
class Said:
    time: datetime
    author: str
    text: str


def generated_chat(rng):
    """Sixty lines over some days, half of them small talk or pictures, and many within one minute."""
    time, lines = datetime(2024, 3, 19, 20), []
    for number in range(60):
        time += timedelta(seconds=rng.choice([1, 7, 20, 60, 200, 3_600, 20_000]))
        if number % 2:
            lines.append(Said(time, rng.choice(PEOPLE), rng.choice([*SMALL_TALK, PICTURE])))
        else:
            lines.append(Said(time, PEOPLE[number // 2 % 4], " ".join(rng.sample(WORDS, 5))))
    return lines


def exported(lines, rng):
    """The lines as some phone exports them: with or without seconds, on its clock and with its names."""
    names = {
        name: rng.choice([name, name, f"{name} 7B", f"+44 7700 90012{n}"]) for n, name in enumerate(PEOPLE)
    }
    shift = timedelta(minutes=rng.choice([0, 0, 60, -480, 330, 7]))
    header = rng.choice(["{:%d/%m/%Y, %H:%M} - ", "[{:%d/%m/%Y, %H:%M:%S}] "])
    return "".join(
        f"{header.format(one.time + shift)}{names[one.author]}: {one.text}\n" for one in lines
    ).encode()


@pytest.mark.parametrize("seed", range(25))
def test_re_exports_of_generated_chats_give_each_chat_s_lines_exactly_once(seed):
    rng = random.Random(seed)
    chats = [generated_chat(rng) for _ in range(2)]
    spans = [(0, rng.randint(28, 34)), (rng.randint(8, 14), rng.randint(46, 52)), (rng.randint(24, 32), 60)]
    files = [exported(chat[start:end], rng) for chat in chats for start, end in spans]
    files += rng.sample(files, 2)
    rng.shuffle(files)

    for file in files:
        add_file(file, "chat.txt")
        answer_yes()

    cases = [load_case(case.id) for case in list_cases()]
    assert len(cases) == 2
    for chat in chats:
        lines = [one for one in chat if one.text != PICTURE]
        ((thread, people),) = (
            (one.thread, one.people) for one in cases if one.thread.messages[0].text == lines[0].text
        )
        assert [one.text for one in thread.messages] == [one.text for one in lines]
        follows = {one.id: number for number, one in enumerate(thread.messages, 1)}
        pictures = [number for number, one in enumerate(chat) if one.text == PICTURE]
        assert sorted(follows[one.after] for one in thread.markers) == [
            at - n for n, at in enumerate(pictures)
        ]
        together = list(zip(lines, thread.messages, strict=True))
        assert len({(said.author, people[one.author]) for said, one in together}) == len(PEOPLE)
        assert len(set(people.values())) == len(PEOPLE)
        assert len({said.time.replace(second=0) - one.time.replace(second=0) for said, one in together}) == 1
