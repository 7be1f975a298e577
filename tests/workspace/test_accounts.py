import json
import time
from dataclasses import replace

import pytest

from engine.casework import decisions
from engine.errors import WorkspaceError
from engine.lab.data.sources import for_the_lab, own_cases
from engine.roles.scenarios import scenario_labels
from engine.threads import Message, Profile, Source, Thread, is_crowd
from engine.workspace import accounts
from tests.cases import add
from tests.team import SECRET, claims, turn_on_sign_in

CHAT = Thread(
    id="class-7b",
    title="Marisol's class",
    scenario="About Marisol",
    messages=(
        Message(id="post-981", author="u77", text="Marisol is an idiot, call her on 0912-345-678", likes=4),
        Message(id="post-982", author="u78", text="stop it Torvald", reply_to="post-981"),
    ),
    profiles={"u77": Profile(name="Torvald", location="Hsinchu"), "u78": Profile(name="Marisol")},
    source=Source(file="Marisol.txt", hash="0" * 64, reader="line"),
)


def kinds(**changes):
    account = accounts.team().account(claims("wen", **changes))
    return account and set(account.kinds)


def test_an_account_s_kinds_are_those_of_the_lists_that_it_is_on():
    turn_on_sign_in(workers=["Wen@Example.org ", "rei@example.org", "kim@example.org"])
    assert kinds() == {"worker"}
    assert kinds(email="rei@example.org") == {"worker", "researcher"}
    assert kinds(email="wen@example.org.invalid") == set()
    assert kinds(email="\N{KELVIN SIGN}im@example.org") == set()
    assert kinds(email_verified=False) == set()
    assert kinds(email=None) == set()


@pytest.mark.parametrize("verified", ["left out", None, False, "false", "False", "", 0])
def test_an_address_counts_only_if_the_provider_says_that_it_is_verified(verified):
    given = claims("eve", email="wen@example.org", email_verified=verified)
    if verified == "left out":
        del given["email_verified"]
    turn_on_sign_in()
    assert accounts.team().account(given) == accounts.Account("eve", frozenset(), "wen@example.org")
    assert kinds(email_verified="true") == {"worker"}
    # Nor does it name someone in the logs who gets in by their group.
    turn_on_sign_in(workers=["staff"], more='claim = "groups"')
    assert accounts.team().account(given | {"groups": ["staff"]}) == accounts.Account("eve", {"worker"})


def test_groups_can_stand_for_addresses():
    turn_on_sign_in(workers=["safeguarding"], more='claim = "groups"')
    account = accounts.team().account(claims("wen", groups=["staff", "safeguarding"]))
    assert (account.name, account.kinds) == ("wen@example.org", {"worker"})
    assert kinds() == set()
    missing = [accounts.team().account(claims("wen", **more)).missing_claim for more in ({}, {"groups": []})]
    assert missing == ["groups", None]


def test_a_sign_in_ends_after_the_set_hours():
    turn_on_sign_in(more="hours = 2")
    assert kinds(iat=time.time() - 7000) == {"worker"}
    assert kinds(iat=time.time() - 7400) is None
    assert kinds(is_logged_in=False) is None


def test_a_file_saved_by_notepad_is_read():
    path = turn_on_sign_in()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert kinds() == {"worker"}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("https://upstander", "http://upstander", "auth.redirect_uri: it must start with https://"),
        ("https://id", "http://id", "auth.server_metadata_url: it must start with https://"),
        ("/oauth2callback", "/", "/oauth2callback"),
        (".org/oauth2", ".org:443/oauth2", "without :443"),
        (SECRET, "zebra", "auth.cookie_secret"),
        ("viewers", "viewer", "accounts.viewer"),
        ('"shared"', "zebra", "line 6"),
    ],
)
def test_a_faulty_file_names_its_fault_but_no_secret(old, new, cause):
    path = turn_on_sign_in()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(WorkspaceError) as error:
        accounts.team()
    assert cause in str(error.value)
    assert "zebra" not in str(error.value)


def test_losing_the_file_does_not_open_a_running_server():
    path = turn_on_sign_in()
    assert accounts.team()
    path.unlink()
    with pytest.raises(WorkspaceError, match="Nobody can sign in"):
        accounts.team()


def test_under_sign_in_the_lab_s_copy_has_the_words_and_nothing_that_leads_to_a_person():
    assert for_the_lab(CHAT) == CHAT
    turn_on_sign_in()
    assert for_the_lab(CHAT) == Thread(
        id="class-7b",
        messages=(
            Message(id="m1", author="Person 1", text="[Person 2] is an idiot, call her on [contact details]"),
            Message(id="m2", author="Person 2", text="stop it [Person 1]", reply_to="m1"),
        ),
    )


@pytest.mark.parametrize(
    ("platform", "kept"),
    [
        *((name, name) for name in ("weibo", "ptt", "Reddit", "youtube", "5ch")),
        *((name, name) for name in ("whatsapp", "LINE", "messenger", "instagram", "telegram", "discord")),
        ("Marisol's LINE group", None),
    ],
)
def test_the_lab_s_copy_keeps_only_a_known_platform_and_stays_a_chat_or_a_crowd(platform, kept):
    turn_on_sign_in()
    many = tuple(Message(id=f"p{at}", author=f"u{at}", text="what a match") for at in range(12))
    for thread in (replace(CHAT, platform=platform), replace(CHAT, platform=platform, messages=many)):
        copy = for_the_lab(thread)
        assert (copy.platform, is_crowd(copy)) == (kept, is_crowd(thread))


@pytest.mark.parametrize("sign_in", [False, True])
def test_rated_cases_reach_the_lab_pseudonymised_and_with_their_labels(sign_in):
    (case_id,) = add(CHAT).new
    decisions.overrule_message(case_id, "post-982", flagged=True, cues=["threat"], who="Kim")
    if sign_in:
        turn_on_sign_in()
    content = own_cases().content.decode()
    assert [
        word for word in ("Marisol", "Torvald", "u77", "post-98", "Hsinchu", "Kim") if word in content
    ] == []
    second = json.loads(content)["messages"][1]
    assert (second["abusive"], second["cues"]) == (True, ["threat"])


def test_a_scenario_s_label_names_no_participant():
    add(CHAT)
    namesake = (Message(id="m1", author="u78", text="hello"),)
    add(replace(CHAT, id="other", messages=namesake, profiles={"u78": Profile(name="Odalys")}, source=None))
    ((name, label),) = scenario_labels().items()
    assert name == "About Marisol"
    assert label.startswith("About [Person ")
