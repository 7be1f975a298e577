"""Adding some chats of a whole account's download, and what forwards and a group's name count for."""

import io
import json
import zipfile

import pytest

import engine
from engine.casework.case import list_cases, load_case, original_file
from engine.casework.importing import add_reading, start_import
from engine.readers.accounts import ChatsNeeded, choose
from tests.readers.files import SAMPLES, open_file, sample, zipped

INSTAGRAM = sample("instagram_message_1.html")
OTHER_CHAT = INSTAGRAM.replace("Geography set 2", "Bryony").replace("geography sheet", "secret")


def kept(case_id):
    """The members of every original of a case."""
    archives = [io.BytesIO(original_file(one.hash)) for one in load_case(case_id).sources if one.kept]
    return {
        name: one.read(name).decode() for one in map(zipfile.ZipFile, archives) for name in one.namelist()
    }


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_download_s_chats_are_listed_and_none_is_stored_until_some_are_chosen(upstander, workspace_folder):
    download = SAMPLES / "snapchat_chat_history.json"
    asked = upstander("add", download)
    assert asked.code == 2 and "2  Pool crew (bryony44, fern_ay, thistle.v): messages: 3" in asked.err
    assert not workspace_folder.exists()
    assert "Other chats, neither added nor kept: 1" in upstander("add", download, "--chat", "1").err
    [first] = list_cases()
    assert "your haircut" in kept(first.id)["chats.jsonl"] and "swimming" not in str(kept(first.id))
    assert b"bryony" not in everything_in(workspace_folder)
    upstander("add", download, "--chat", "pool crew")
    [second] = [case for case in list_cases() if case.id != first.id]
    assert "swimming" in kept(second.id)["chats.jsonl"]
    assert "already here: 2" in upstander("add", download, "--all-chats").err


def test_a_chat_that_is_not_there_is_an_error(upstander):
    for file, chat in [("sms_backup.xml", "3"), ("sms_backup.xml", "Mum"), ("line_en.txt", "1")]:
        result = upstander("add", SAMPLES / file, "--chat", chat)
        assert (result.code, file in result.err) == (2, True)
    assert [one["title"] for one in upstander("read", SAMPLES / "sms_backup.xml", "--chat", "2").records] == [
        "Aunt Rue"
    ]


def test_nothing_stores_a_download_of_which_no_chat_was_chosen():
    download = open_file(sample("sms_backup.xml"))
    with pytest.raises(ChatsNeeded):
        add_reading(download)
    with pytest.raises(ChatsNeeded):
        start_import([download], None)


def test_a_chosen_chat_s_own_files_are_kept_as_they_came():
    members = {"inbox/set_1/message_1.html": INSTAGRAM, "inbox/bryony_2/message_1.html": OTHER_CHAT}
    whole = open_file(zipped(members))
    [case_id] = add_reading(choose(whole, [0])).new
    assert kept(case_id) == {"inbox/set_1/message_1.html": INSTAGRAM}
    assert load_case(case_id).thread.source.hash == whole.source.hash


def test_an_account_s_other_data_is_not_kept_even_with_all_its_chats():
    account = json.loads(sample("tiktok_user_data.json")) | {"Searches": ["how to feel better"]}
    case_id, _ = add_reading(choose(open_file(account), [0, 1])).new
    assert "whale" in str(kept(case_id)) and "feel better" not in str(kept(case_id))


def test_the_pages_of_one_chat_make_one_case(upstander, tmp_path):
    first = sample("telegram_messages.html")
    pages = {
        "messages.html": first,
        "messages2.html": first.replace("03.04.", "04.04.").replace("message5", "message6"),
    }
    for name, page in pages.items():
        (tmp_path / name).write_text(page, encoding="utf-8", newline="")
    upstander("add", *(tmp_path / name for name in pages))
    [case] = list_cases()
    assert case.message_count == 8 and kept(case.id) == pages


def test_a_forward_is_scored_but_not_held_against_whoever_passed_it_on():
    export = sample("discord_forwarded.json").replace("show that to a teacher", "I am so sorry, are you ok?")
    [case_id] = add_reading(open_file(export)).new
    case = load_case(case_id)
    forward = case.assessment.messages[1]
    assert case.thread.messages[1].forwarded_from == ""
    assert (forward.flagged, forward.aimed_at, case.assessment.target) == (True, None, None)
    assert [score.flagged for score in case.assessment.messages] == [False, True, False]
    assert "one_attacker" not in [reason.code for reason in case.assessment.reasons]


def test_a_hurtful_group_name_is_scored_once_and_a_harmless_one_stays_an_event(upstander, tmp_path):
    hurtful = "Mia is a worthless ugly freak"
    lines = ["Mia: hello", *(f'Jo changed the group name to "{name}"' for name in ("Maths club", hurtful))]
    chat = tmp_path / "chat.txt"
    chat.write_text("".join(f"19/03/2024, 21:0{n} - {line}\n" for n, line in enumerate(lines)))
    [scored] = upstander("score", chat, "--json").records
    assert [one["flagged"] for one in scored["messages"]] == [False, True]
    assert list(engine.to_frame(engine.score(engine.read(chat))).flagged) == [False, True]
    people = upstander("roles", chat, "--json").records
    assert sorted(one["author"] for one in people) == ["Jo", "Mia"]
    upstander("add", chat)
    assert "already here: 1" in upstander("add", chat).err
    thread = load_case(list_cases()[0].id).thread
    assert [(one.author, one.text) for one in thread.messages] == [("Mia", "hello"), ("Jo", hurtful)]
    assert [one.label for one in thread.markers] == ["Maths club", hurtful]
