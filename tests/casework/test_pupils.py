from dataclasses import replace
from datetime import date

import pytest

from engine.casework import actions, decisions, merging, naming, pupils, retention
from engine.casework.case import load_case
from engine.casework.report.build import brief_of
from engine.casework.training_data import pseudonymised
from engine.errors import InputError, WorkspaceError
from engine.threads import Marker, Profile
from engine.workspace import audit, backups
from engine.workspace.database import folder
from engine.workspace.standings import Concern
from tests.builders import START, make_thread
from tests.cases import add, add_case, scoring_by_words


def person(case_id, author):
    return load_case(case_id).people[author]


def told(key):
    """Each entry's part, with a message's id or else the entry's kind."""
    return [
        (entry.part, entry.what.score.id if isinstance(entry.what, Concern) else entry.what.kind)
        for entry in pupils.pupil_record(key).chronology
    ]


def found(name):
    return [one.person for one in pupils.find_pupils(name)]


def test_a_record_spans_cases_only_once_a_worker_merges_the_aliases():
    later = add_case("hi", "Mei is a loser", authors=["Mei", "Bo"], minutes=[500, 501])
    earlier = add_case("idiot", authors=["mei_07"])
    mei = person(later, "Mei")

    def story():
        return [(each.case_id, each.part) for each in pupils.pupil_record(mei).chronology]

    assert story() == [(later, "received")]
    pupils.merge_alias(*found("MEI_"), mei, who="Kim")
    assert story() == [(earlier, "wrote"), (later, "received")]
    assert [(one.who, one.action) for one in audit.access_log(earlier)] == [("Kim", "record_change")]
    pupils.separate_account(pupils.pupil_record(mei).appearances[1].account_id, who="Kim")
    assert story() == [(later, "received")]


@pytest.mark.parametrize("corrected", [False, True])
def test_the_chronology_holds_attacks_distress_removal_and_work_in_order(corrected):
    removal = Marker(kind="removed", author="Bo", subject="Mei", after="m4", time=START.replace(hour=22))
    texts = "hi", "Mei is a loser", "Mei you idiot", "so tired of it", "lunch?"
    case_id = add_case(*texts, authors=["Mei", "Bo", "Cal", "Mei", "Dee"], markers=(removal,))
    if corrected:
        decisions.overrule_message(case_id, "m3", flagged=False, who="Kim")
    decisions.decide({case_id: None}, "escalated", "She is low", who="Kim")
    actions.add_action(case_id, "Ring home", owner="Kim", due=date(2024, 4, 1), who="Kim")
    attacks = [("received", "m2")] + [("received", "m3")] * (not corrected)
    work = [("work", "decision"), ("work", "action")]
    assert told(person(case_id, "Mei")) == [*attacks, ("wrote", "m4"), ("near", "removed"), *work]
    assert told(person(case_id, "Dee")) == []


def test_a_forward_is_not_what_its_sender_wrote():
    thread = make_thread("you idiot", authors=["Dee"])
    (case_id,) = add(replace(thread, messages=(replace(thread.messages[0], forwarded_from="Bo"),))).new
    assert pupils.pupil_record(person(case_id, "Dee")).concerns("wrote") == []


@pytest.mark.parametrize("name", ["陈怡君", "U773", "yijun", "🐟", "tuna", "Chen"])
def test_a_record_is_found_by_any_name(name):
    case_id = add_case("hi", "loser", authors=["u7730", "Bo"], profiles={"u7730": Profile(name="陳怡君")})
    key = person(case_id, "u7730")
    pupils.merge_alias(person(add_case("hello", authors=["YiJun"]), "YiJun"), key, who="Kim")
    naming.name_target(case_id, "u7730", ["tuna", "🐟"], who="Kim")
    pupils.set_names(key, ["Ivy  Chen", " "], who="Kim")
    assert found(name) == [key]
    assert pupils.pupil_record(key).name == "Ivy Chen"


def test_a_target_who_never_writes_has_a_record():
    case_id = add_case("tuna is a loser", "lunch?", authors=["Bo", "Cal"])
    naming.name_target(case_id, "Noor", ["tuna"], who="Kim")
    assert told(*found("noor")) == [("received", "m1")]


def test_a_short_name_is_found_among_longer_ones():
    names = [*(f"Alice{number}" for number in range(30)), "Al"]
    case_id = add_case(*["hi"] * len(names), authors=names)
    assert found("al")[0] == person(case_id, "Al")


def test_merging_keeps_what_was_typed_on_both_records():
    one, other = (person(add_case(f"hi {name}", authors=[name]), name) for name in ("Mei", "mei_07"))
    for key, word in ((one, "First"), (other, "Second")):
        pupils.set_names(key, [word], who="Kim")
        pupils.set_summary(key, word, who="Kim")
    pupils.merge_alias(other, one, who="Kim")
    record = pupils.pupil_record(one)
    assert (record.typed_names, record.summary) == (["First", "Second"], "First\n\nSecond")
    with pytest.raises(InputError, match="merged or deleted"):
        pupils.set_summary(other, "Lost", who="Kim")
    with pytest.raises(WorkspaceError, match="another window"):
        pupils.set_summary(one, "Stale", who="Kim", seen="First")


def test_a_record_survives_a_merge_of_cases_and_its_undoing():
    earlier = add_case("hello there", authors=["Mei"])
    later = add_case("hi", "Mei is a loser", authors=["Mei", "Bo"], minutes=[500, 501])
    pupils.set_summary(person(later, "Mei"), "She is low", who="Kim")
    with scoring_by_words():
        merging.merge_cases(earlier, later, who="Kim")
        assert pupils.pupil_record(person(earlier, "Mei")).summary == "She is low"
        merging.undo_merge(earlier, who="Kim")
    assert pupils.pupil_record(person(later, "Mei")).summary == "She is low"


def test_a_record_goes_with_the_last_case_and_comes_back_with_a_backup(tmp_path):
    first, second = (add_case(f"hi {name}", authors=[name]) for name in ("Mei", "mei_07"))
    key, alias = person(first, "Mei"), person(second, "mei_07")
    pupils.set_summary(alias, "Quillon is low", who="Kim")
    pupils.merge_alias(alias, key, who="Kim")
    pupils.set_names(key, ["Quillon Varga"], who="Kim")
    backups.back_up(backup := tmp_path / "backup.zip", who="Kim")
    retention.delete_cases([first], who="Kim")
    assert found("quillon") == [key]
    retention.delete_cases([second], who="Kim")
    assert pupils.pupil_record(key) is None
    assert [path for path in folder().rglob("*") if path.is_file() and b"Quillon" in path.read_bytes()] == []
    retention.restore(backup, who="Kim")
    assert pupils.pupil_record(key).summary == "Quillon is low"


def test_undoing_a_merge_takes_one_namesakes_summary_off_the_other():
    earlier = add_case("hello there", authors=["Mei"])
    later = add_case("hi", "Mei is a loser", authors=["Mei", "Bo"], minutes=[500, 501])
    pupils.set_summary(person(later, "Mei"), "She is low", who="Kim")
    with scoring_by_words():
        merging.merge_cases(earlier, later, who="Kim")
        retention.delete_cases([add_case("unrelated", authors=["Zed"])], who="Kim")
        merging.undo_merge(earlier, who="Kim")
    assert [pupils.pupil_record(person(one, "Mei")).summary for one in (earlier, later)] == ["", "She is low"]


def test_merged_cases_keep_all_code_names_and_never_drop_a_target():
    earlier = add_case("tuna again", authors=["Bo"])
    later = add_case("here comes 🐟", authors=["Cal"], minutes=[500])
    naming.name_target(earlier, "Noor", ["tuna"], who="Kim")
    naming.name_target(later, "Ivy", ["🐟"], who="Kim")
    with scoring_by_words():
        with pytest.raises(InputError, match="different targets"):
            merging.merge_cases(earlier, later, who="Kim")
        naming.name_target(later, "Noor", ["🐟"], who="Kim")
        merging.merge_cases(earlier, later, who="Kim")
        assert load_case(earlier).summary.flagged_count == 2
        merging.undo_merge(earlier, who="Kim")
    assert [load_case(one).overrules.target.code_names for one in (earlier, later)] == [("tuna",), ("🐟",)]


def test_changing_a_silent_target_loses_nothing_that_was_typed_on_their_record():
    case_id = add_case("tuna is a loser", authors=["Bo"])
    naming.name_target(case_id, "Nor", ["tuna"], who="Kim")
    pupils.set_summary(key := person(case_id, "Nor"), "She is low", who="Kim")
    naming.name_target(case_id, "Nor", ["tuna", "🐟"], who="Kim")
    for name in ("Noor", None):
        with pytest.raises(InputError, match="would delete"):
            naming.name_target(case_id, name, who="Kim")
    assert pupils.pupil_record(key).summary == "She is low"
    pupils.set_summary(key, "", who="Kim")
    naming.name_target(case_id, "Noor", who="Kim")
    assert pupils.pupil_record(key) is None


def test_names_that_another_window_added_stay():
    key = person(add_case("hi", authors=["Mei"]), "Mei")
    pupils.set_names(key, ["Old", "Added"], who="Kim")
    pupils.set_names(key, ["New"], who="Ana", seen=["Old"])
    assert pupils.pupil_record(key).typed_names == ["New", "Added"]


def test_a_pseudonymised_copy_hides_the_records_names_and_code_names_from_any_account():
    chat = add_case("hi", "tuna", authors=["Mei", "Bo"])
    other = add_case("hello", "ask quokka about tuna", authors=["mei_07", "Cal"], minutes=[500, 501])
    naming.name_target(chat, "Mei", ["tuna"], who="Kim")
    pupils.merge_alias(person(other, "mei_07"), key := person(chat, "Mei"), who="Kim")
    pupils.set_names(key, ["Quokka"], who="Kim")
    assert pseudonymised(load_case(other).thread).messages[1].text == "ask [Person 1] about [code name]"


def test_a_record_of_very_many_cases_reads_the_urgent_and_the_latest_and_says_so(monkeypatch):
    monkeypatch.setattr(pupils, "MOST_READ", 2)
    texts = "Mei I will hurt you", "Mei is a loser", "Mei you idiot"
    ids = add(
        *(make_thread(f"hi {n}", text, id=f"t{n}", authors=["Mei", "Bo"]) for n, text in enumerate(texts))
    ).new
    record = pupils.pupil_record(key := person(ids[0], "Mei"))
    assert ({one.case_id for one in record.chronology}, record.case_ids) == ({ids[0], ids[2]}, ids)
    assert "Only 2 of their 3 cases are counted" in brief_of(key).left_out


def test_a_silent_target_follows_their_code_name_into_a_split_case():
    case_id = add_case("hello", "tuna again", "lunch?", authors=["Bo", "Cal", "Dee"])
    naming.name_target(case_id, "Noor", ["tuna"], who="Kim")
    with scoring_by_words():
        coded, plain = (merging.split_case(case_id, [id], who="Kim") for id in ("m2", "m3"))
    assert [one.case_id for one in pupils.pupil_record(person(case_id, "Noor")).chronology] == [coded]
    assert load_case(plain).overrules.target is None


def test_a_pseudonymised_copy_hides_the_name_of_a_linked_account():
    chat = add_case("hi", "have you seen what starfish99 posted", authors=["Mei", "Bo"])
    other = add_case("hello", "hey", authors=["starfish99", "Cal"], minutes=[500, 501])
    pupils.merge_alias(person(other, "starfish99"), person(chat, "Mei"), who="Kim")
    assert pseudonymised(load_case(chat).thread).messages[1].text == "have you seen what [Person 1] posted"
