"""A batch's folder gives back what went in, and `add` and `roles` take its scores as they are."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from unittest.mock import Mock, patch

import pytest

from engine.batch.output import read_batch
from engine.batch.schema import MESSAGES, THREADS
from engine.casework.case import list_cases, load_case
from engine.demo import SCENARIOS_FOLDER
from engine.models.hsan.model import Hierarchy
from engine.scoring.pipeline import assess, with_behaviours
from engine.scoring.priority import judge
from engine.threads import EVENTS
from engine.workspace.files import read_files, threads_in
from tests.batch.runs import table

SAMPLES = Path(__file__).parents[1] / "readers" / "samples"
FILES = [
    SCENARIOS_FOLDER / "class-fund.jsonl",
    SAMPLES / "threads.jsonl",
    SAMPLES / "line_ja.txt",
    SAMPLES / "weibospider_comment.jsonl",
]
MODEL = ("--model", "hsan")
RELEASED = Path(__file__).parents[1] / "releases/version-1/batch"


@pytest.fixture
def out(upstander, cluster, tmp_path):
    assert (
        upstander("batch", *FILES, *MODEL, "--out", tmp_path / "out", "--scheduler", cluster.address).code
        == 0
    )
    return tmp_path / "out"


@pytest.fixture
def no_scoring():
    ran = AssertionError("a model ran")
    return lambda: patch.multiple(Hierarchy, score=Mock(side_effect=ran), grade=Mock(side_effect=ran))


def rounded(value):
    return json.loads(json.dumps(asdict(value)), parse_float=lambda number: round(float(number), 3))


def test_threads_and_assessments_come_back_whole(out):
    files, originals = list(read_batch(out)), list(read_files(FILES))
    threads = threads_in(originals)
    assert threads_in(files) == threads
    assert [(one.source, one.platform_ids) for one in files] == [
        (one.source, one.platform_ids) for one in originals
    ]
    found = [rounded(one) for file in files for one in file.assessments]
    assert found == [rounded(one) for one in assess(threads, model="hsan")]
    assert table(out, "messages").abuse.max() > 0.5
    assert "attack" in set(table(out, "messages").stance) and table(out, "messages").aimed_at.notna().any()


def test_add_stores_a_scenario_without_running_a_model(upstander, out, no_scoring):
    with no_scoring():
        assert upstander("add", out, "--scenario", "Study").code == 0
        assert "New cases" not in upstander("add", out).err
        assert "New cases" not in upstander("add", FILES[0]).err
    cases, threads = list_cases(), table(out, "threads")
    assert sorted((case.thread_id, case.scenario, case.model) for case in cases) == sorted(
        (row.id, "Study", row.model) for row in threads.itertuples()
    )
    stored = [one.abuse for case in cases for one in load_case(case.id).assessment.messages]
    assert sorted(filter(None, stored)) == sorted(table(out, "messages").abuse.dropna())


@pytest.mark.parametrize("flags", [(), ("--timeline",)])
def test_roles_are_those_of_the_files_without_running_a_model(
    upstander, cluster, tmp_path, no_scoring, flags
):
    out = tmp_path / "out"
    assert upstander("batch", *FILES, "--out", out, "--scheduler", cluster.address).code == 0
    assert any(table(out, "messages").behaviours.dropna().map(len))
    expected = upstander("roles", *FILES, "--json", *flags).records
    with no_scoring():
        assert upstander("roles", out, "--json", *flags).records == expected
        with pytest.raises(AssertionError, match="a model ran"):
            upstander("roles", out, *MODEL)


def test_a_cheaper_model_runs_alone_and_its_crowds_are_read_only_for_roles(upstander, out):
    assert table(out, "messages").behaviours.isna().all()
    assert upstander("roles", out, "--json").records == upstander("roles", *FILES, *MODEL, "--json").records


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("threads/part-000000.parquet", None, "unfinished"),
        ("messages/part-000000.parquet", lambda data: data[:99], "damaged"),
        ("batch.json", lambda data: data[:99], "damaged"),
        ("batch.json", lambda data: data.replace(b'"format_version": 2', b'"format_version": 3'), "newer"),
    ],
)
def test_a_folder_that_is_unfinished_damaged_or_newer_is_refused(upstander, out, file, change, cause):
    if change:
        (out / file).write_bytes(change((out / file).read_bytes()))
    else:
        (out / file).unlink()
    result = upstander("add", out)
    assert result.code == 2 and cause in result.err


def test_a_folder_of_the_first_release_opens_whole():
    """The folder is never written again: a later version of the format gets its own."""
    files = list(read_batch(RELEASED))
    # That release skipped the events that are read today.
    assert threads_in(files) == [
        replace(thread, markers=tuple(one for one in thread.markers if one.kind not in EVENTS))
        for thread in threads_in(read_files([SAMPLES / "threads.jsonl", SAMPLES / "line_ja.txt"]))
    ]
    for file in files:
        for thread, assessment in zip(file.threads, file.assessments, strict=True):
            assert [one.id for one in assessment.messages] == [one.id for one in thread.messages]
            assert assessment.severity and all(one.abuse is not None for one in assessment.messages)
            assert all(one.stance for one in assessment.messages) and assessment == judge(thread, assessment)


def test_a_folder_of_the_first_release_gets_roles_and_its_crowd_behaviours(upstander):
    pairs = [
        pair for file in read_batch(RELEASED) for pair in zip(file.threads, file.assessments, strict=True)
    ]
    found = upstander("roles", RELEASED, "--json").records
    assert sum(one["messages"] for one in found) == sum(len(thread.messages) for thread, _ in pairs)
    thread, stored = pairs[0]
    read = with_behaviours(replace(thread, platform="weibo"), stored)
    assert all(one.behaviours is not None for one in read.messages)
    assert tuple(replace(one, behaviours=None) for one in read.messages) == stored.messages


def test_every_column_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "batch.md").read_text(encoding="utf-8")
    assert [name for name in (*THREADS.names, *MESSAGES.names) if f"`{name}`" not in page] == []
