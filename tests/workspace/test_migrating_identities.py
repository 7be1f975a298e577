"""A released workspace gets today's people, search and matching.

`identities.backup` was written by the first release, from model-written Messenger, Reddit and WhatsApp files.
"""

import shutil
from pathlib import Path

import pytest

from engine.casework import merging
from engine.casework.case import list_cases, load_case
from engine.casework.inbox import Filters
from engine.workspace import database
from tests.cases import add_file, scoring_by_words

TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def _released(workspace_folder):
    workspace_folder.mkdir()
    shutil.copy(TESTS / "releases/version-1/identities.backup", database.database_path())


def cases_on(platform):
    return [load_case(case.id) for case in list_cases() if case.platform == platform]


def test_namesakes_in_two_messenger_chats_become_two_people():
    first, second = cases_on("messenger")
    assert first.people["Alex Chen"] != second.people["Alex Chen"]


def test_deleted_reddit_accounts_become_nobody_and_keep_their_lines():
    cases = cases_on("reddit")
    lines = [one for case in cases for one in (*case.thread.messages, *case.thread.markers)]
    assert ([one.author for one in lines], [case.people for case in cases]) == ([None] * 3, [{}, {}])


def test_search_finds_what_was_stored_in_small_capitals():
    assert len(list_cases(Filters(search="you loser"))) == 2


def test_an_open_question_stays_open_and_can_be_answered():
    (question,) = merging.questions_about([case.id for case in list_cases()])
    with scoring_by_words():
        merged = merging.merge_cases(question.case_id, question.earlier_id, who="Ana")
    assert load_case(merged).summary.message_count == 4


def test_a_second_phone_finds_a_stored_chat():
    chat = (
        (TESTS / "casework/exports_again/merge_closed/a.txt")
        .read_text(encoding="utf-8")
        .replace(": ", " 7B: ")
    )
    asked = merging.questions_about(add_file(chat.encode(), "second phone.txt").doubtful)
    assert (asked[0].shared, asked[0].renamed) == (3, 2)
