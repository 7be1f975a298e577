import csv
import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from engine.casework import merging, retention
from engine.casework.case import load_case
from engine.casework.training_data import labelled_count
from engine.errors import AccessError, InputError
from engine.lab.jobs import start_adapting, start_training
from engine.lab.labelling import rating, results, sets
from engine.threads import Profile
from engine.workspace import backups, jobs, labelling, models
from engine.workspace.accounts import SOLE_USER, Account
from engine.workspace.audit import access_log
from engine.workspace.database import writing
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add_case
from tests.labelling_sets import sort, sorted_set

REI, REN = (Account(f"{name}@example.org", frozenset(["researcher"])) for name in ("rei", "ren"))
WORDS = {"y": "abusive", "n": "harmless", "?": "unsure"}


def answer(set_id, rater, keys, account=SOLE_USER, **options):
    """One key for each position from the first, and a space for none."""
    given = [(at, WORDS[key]) for at, key in enumerate(keys) if key != " "]
    return rating.save_answers(set_id, rater, given, account, **options)


def waiting(set_id, rater):
    return [prompt.position for prompt in rating.labelling_deck(set_id, rater, SOLE_USER).ahead]


def lines(count):
    return make_thread(*(f"{'you idiot' if at % 2 else 'see you at lunch'} {at}" for at in range(count)))


def on_disk(folder, word):
    return any(word.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_least_certain_come_first_and_a_second_rater_starts_on_what_the_first_answered():
    set_id = sorted_set(make_thread("sure 2%", "torn 55%", " ", "likely 80%", "torn 48%"))
    assert waiting(set_id, "Ann") == [4, 1, 3, 0]
    answer(set_id, "Ann", "y")
    assert (waiting(set_id, "Ann"), waiting(set_id, "Bo")) == ([4, 1, 3], [0, 4, 1, 3])
    assert "abusive" not in repr(rating.labelling_deck(set_id, "Bo", SOLE_USER))


def test_a_message_comes_with_its_neighbours_its_opening_and_what_it_replies_to_but_no_other_thread():
    long = lines(20)
    reply = replace(long.messages[18], text="torn 50%", reply_to="m4")
    long = replace(long, messages=(*long.messages[:18], reply, long.messages[19]))
    set_id = sorted_set(long, make_thread("another chat", id="t2"))
    shown = rating.labelling_deck(set_id, "Ann", SOLE_USER).ahead[0].lines
    assert [line.position for line in shown] == [0, 3, *range(12, 20)]
    assert [line.position for line in shown if line.gap] == [3, 12]
    assert [line.note for line in shown[:3]] == ["opens the thread", "it replies to this", ""]


def test_kappa_is_on_the_raters_own_answers_and_settling_changes_only_the_labels():
    set_id = sorted_set(lines(12))
    answer(set_id, "Ann", "yyyyynnnnny?")
    answer(set_id, "Bo", "yyyynnnnny??")
    (before,) = results.tally_of(set_id, SOLE_USER).agreements()
    # They agree on 8 of the 10 that both could tell, and chance gives 5: (0.8 - 0.5) / (1 - 0.5).
    assert (before.kappa.value, before.same.value, before.same.count) == (0.6, 0.8, 10)
    assert results.tally_of(set_id, SOLE_USER).counts() == {"abusive": 5, "harmless": 4, "unsure": 1, None: 2}

    disputed = rating.settling_deck(set_id, SOLE_USER).ahead
    assert [(one.position, one.disclosed["Ann"]) for one in disputed] == [(4, "abusive"), (9, "harmless")]
    assert answer(set_id, "Bo", "    y") == 1
    assert {4, 9}.isdisjoint(waiting(set_id, "Cy"))
    answer(set_id, "Ann", "    n    ?", settles=True)
    answer(set_id, "Cy", "    y", settles=True)
    tally = results.tally_of(set_id, SOLE_USER)
    assert tally.agreements() == [before]
    assert (tally.labels()[4], 9 in tally.labels(), rating.settling_deck(set_id, SOLE_USER).left) == (
        True,
        False,
        0,
    )
    rows = list(csv.reader(io.StringIO(results.answers_csv(set_id, SOLE_USER).decode("utf-8-sig"))))
    assert rows[5][2:] == ["see you at lunch 4", "1", "abusive", "harmless", "abusive"]


def test_a_set_holds_no_name_and_none_of_the_file_s_labels(workspace_folder):
    thread = make_thread(
        "Marisol you idiot", "stop", authors=["u1", "u2"], profiles={"u2": Profile(name="Marisol")}
    )
    labelled = tuple(replace(one, abusive=True) for one in thread.messages)
    set_id = sorted_set(replace(thread, title="Marisol", severity="serious", messages=labelled))
    assert on_disk(workspace_folder, "you idiot") and not on_disk(workspace_folder, "Marisol")
    answer(set_id, "Ann", " n")
    (copy,) = results.labelled_source(set_id, SOLE_USER).load().threads
    assert (copy.severity, [one.abusive for one in copy.messages]) == (None, [None, False])


def test_only_the_owner_and_those_it_is_shared_with_reach_a_set_and_only_the_owner_exports_it():
    set_id = sorted_set(lines(2), account=REI)
    for_raters = [
        lambda: rating.labelling_deck(set_id, "", REN),
        lambda: rating.settling_deck(set_id, REN),
        lambda: answer(set_id, REI.name, "y", REN),
        lambda: results.tally_of(set_id, REN),
    ]
    for_the_owner = [
        lambda: results.labelled_source(set_id, REN),
        lambda: results.answers_csv(set_id, REN),
        lambda: sets.share(set_id, [], REN, who=REN.name),
        lambda: sets.delete(set_id, REN, who=REN.name),
    ]
    assert sets.sets_of(REN) == []
    for attempt in for_raters:
        with pytest.raises(AccessError, match="not shared"):
            attempt()
    sets.share(set_id, [" Ren@example.org"], REI, who=REI.name)
    for attempt in for_raters:
        attempt()
    assert rating.raters_of(set_id, REI) == [REN.name]
    for attempt in for_the_owner:
        with pytest.raises(AccessError, match="Only the account that made"):
            attempt()
    assert [one.action for one in access_log(set_id)] == ["lab", "sharing"]


def test_labels_leave_a_case_alone_and_its_copy_goes_with_it_even_after_a_merge(
    workspace_folder, monkeypatch
):
    kept, first = add_case("see you at lunch", id="a"), add_case("good morning", id="b")
    doomed = add_case(*(f"okapi idiot {at}" for at in range(40)), id="c")
    set_id = sort(sets.copy_cases("Year 8", [kept, doomed], SOLE_USER, who="Rei"))
    before = load_case(doomed)
    answer(set_id, "Ann", "n" + "yn" * 20)
    assert (load_case(doomed), labelled_count()) == (before, 0)
    assert [one.action for one in access_log(doomed)] == ["lab"]

    monkeypatch.setattr(jobs, "_spawn", lambda job_id: None)
    source = results.labelled_source(set_id, SOLE_USER)
    assert set(jobs.cases_of(start_adapting(source, source.load()))) == {kept, doomed}
    merging.merge_cases(doomed, first, who="Wen")
    retention.delete_cases([first], who="Wen")
    assert not on_disk(workspace_folder, "okapi")
    assert results.tally_of(set_id, SOLE_USER).labels() == {0: False}
    assert answer(set_id, "Ann", " y") == 1


def test_a_set_trains_a_model_survives_a_backup_and_is_deleted_with_its_runs(
    workspace_folder, tmp_path, inline_jobs
):
    set_id = sorted_set(lines(60))
    answer(set_id, "Ann", "ny" * 30)
    source = results.labelled_source(set_id, SOLE_USER)
    start_training(source, source.load(), "majority")
    backups.back_up(tmp_path / "backup", who="Wen")
    deleted = sets.delete(set_id, SOLE_USER, who="Rei")
    assert (deleted.models, jobs.list_jobs("train", sets.SORTING)) == (
        [str(models.own_folder("majority-1"))],
        [],
    )
    assert not on_disk(workspace_folder, "you idiot")

    retention.restore(tmp_path / "backup", who="Wen")
    assert len(results.tally_of(set_id, SOLE_USER).labels()) == 60
    assert [one.action for one in access_log(set_id)] == ["lab", "backup", "deletion", "restore"]
    retention.restore(tmp_path / "backup", who="Wen")
    assert sets.delete(set_id, SOLE_USER, who="Rei").copies == [backups.kept_copies()[-1].name]


def test_the_retention_period_deletes_a_set_that_nobody_has_changed():
    old, used = sorted_set(lines(2)), sorted_set(lines(2))
    with writing() as db:
        for set_id in (old, used):
            sets.change(db, set_id, last_activity=datetime.now(UTC) - timedelta(days=40))
    answer(used, "Ann", "y")
    set_setting("retention_days", 30)
    assert retention.apply_retention().labelling_sets == 1
    assert labelling.set_ids() == [used]


@pytest.mark.parametrize(
    ("name", "text", "told"), [(" ", "hi", "Give the set a name"), ("Year 8", " ", "no message")]
)
def test_a_set_needs_a_name_and_some_text(name, text, told):
    with pytest.raises(InputError, match=told):
        sets.make_set(name, [make_thread(text)], SOLE_USER, who="Rei")
