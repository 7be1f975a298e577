"""`upstander batch --scheduler`, against a real scheduler and two worker processes."""

import shutil
import socket
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

import engine
from engine.batch import cluster as clusters
from engine.batch import run as batch
from engine.batch.folder import Folder
from engine.batch.workers import model_for_workers
from engine.models.card import BUNDLED
from engine.models.hsan.behaviours import BEHAVIOURS_FILE
from engine.readers import ReadOptions
from tests.batch.runs import MODEL, assert_exactly_once, chats, parts, set_aside, table, write
from tests.disks import is_private
from tests.readers.files import json_lines

SAMPLES = Path(__file__).parents[1] / "readers" / "samples"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(upstander, cluster, out):
    def run(*arguments, out=out):
        return upstander("batch", *MODEL, *arguments, "--out", out, "--scheduler", cluster.address)

    return run


def test_every_format_gets_the_scores_that_score_gives(run, upstander, out):
    samples = sorted(set(SAMPLES.glob("[!.]*")) - {SAMPLES / "expected.json"})
    # Some samples are the same conversation in another format.
    files = list({engine.read(file)[0].messages: file for file in samples}.values())
    result = run(*files)
    assert (
        result.code == 0 and "text is sent to the scheduler" in result.err and "Scoring: 0 of" in result.err
    )
    expected = upstander("score", *files, *MODEL, "--json").records
    threads = table(out, "threads").astype(object).where(lambda cells: cells.notna(), None)
    assert list(threads.id) == [one["id"] for one in expected]
    for column in ("model", "language", "assessment", "severity", "urgent"):
        assert list(threads[column]) == [one[column] for one in expected]
    assert list(threads.priority) == pytest.approx([one["priority"] for one in expected], abs=1e-5)
    assert list(table(out, "messages").id) == [line["id"] for one in expected for line in one["messages"]]


def test_a_model_s_folder_is_sent_and_loaded_once_by_each_worker(run, cluster, tmp_path, out):
    shutil.copytree(BUNDLED / "han", tmp_path / "mine")
    earlier = len(cluster.seen("weights"))
    threads = chats(40)
    assert run(write(tmp_path / "a.jsonl", threads), "--model", tmp_path / "mine").code == 0
    assert_exactly_once(out, threads)
    loads = cluster.seen("weights")[earlier:]
    assert len(parts(out)) > 2 >= len(loads) == len({pid for pid, _ in loads}) > 0
    assert all(file.startswith(str(cluster.folder)) and not Path(file).exists() for _, file in loads)


def test_a_model_s_head_for_behaviours_is_sent_with_it(tmp_path):
    folder = shutil.copytree(BUNDLED / "han", tmp_path / "mine")
    (folder / BEHAVIOURS_FILE).write_bytes(b"its own")
    client = Mock(submit=lambda task, files, **_: task(files))
    assert model_for_workers(client, str(folder), same_disk=False)[1][BEHAVIOURS_FILE] == b"its own"


def test_a_killed_worker_s_threads_are_scored_by_another(run, cluster, tmp_path, out):
    threads = chats(30, ids=["kills-once"])
    assert run(write(tmp_path / "a.jsonl", threads)).code == 0
    assert (cluster.folder / "killed").exists()
    assert_exactly_once(out, threads)
    assert set_aside(out) == []


def test_a_thread_that_crashes_the_model_or_its_workers_is_set_aside_alone(run, tmp_path, out):
    threads = chats(6, ids=["a", "crashes", "b", "always-kills"])
    result = run(write(tmp_path / "a.jsonl", threads))
    assert result.code == 0 and "threads: 2" in result.err
    assert_exactly_once(out, [threads[0], threads[2], *threads[4:]])
    crashed, killed = set_aside(out)
    assert (crashed["thread"], crashed["place"], killed["thread"], killed["place"]) == (
        "crashes",
        2,
        "always-kills",
        4,
    )
    assert "no such tensor" in crashed["reason"] and "every worker" in killed["reason"]


def test_all_bad_records_are_listed_and_only_a_bad_file_exits_2(run, tmp_path, out):
    file = write(tmp_path / "in" / "a.jsonl", threads := chats(3))
    file.write_bytes(file.read_bytes() + b"{broken\n" * 25)
    assert run(file).code == 0
    assert [(one["kind"], one["file"], one["place"]) for one in set_aside(out)] == [
        ("record", str(file), line) for line in range(4, 29)
    ]
    (tmp_path / "in" / "photo.png").write_bytes(b"\x89PNG")
    (tmp_path / "in" / "gone.csv").symlink_to(tmp_path / "nowhere")
    result = run(tmp_path / "in", out=tmp_path / "again")
    assert (
        result.code == 2
        and "photo.png is a picture" in result.err
        and "gone.csv does not exist" in result.err
    )
    assert_exactly_once(tmp_path / "again", threads)


def test_repeats_are_scored_once_and_namesakes_are_both_kept(run, tmp_path, out):
    one, other = chats(0, ids=["same", "same"])
    file = write(tmp_path / "a.jsonl", [one, one, other])
    result = run(file, file, shutil.copy(file, tmp_path / "copy"), write(tmp_path / "b.jsonl", [other]))
    assert_exactly_once(out, [one, other])
    assert table(out, "messages").groupby("thread_key").size().to_dict() == {1: 20, 2: 20}
    assert "read once: 2" in result.err and "scored once: 2" in result.err and "by key: 1" in result.err


def test_a_post_and_its_comments_from_two_files_are_one_thread(run, tmp_path, out):
    post = {"id": "p", "subreddit": "s", "title": "今天天氣很好", "created_utc": 1_700_000_000}
    comment = {"id": "c", "link_id": "t3_p", "body": "謝謝你的幫忙", "created_utc": 1_700_000_100}
    for name, record in (("RC", comment), ("RS", post)):
        (tmp_path / name).write_text(json_lines(record), encoding="utf-8")
    assert run(tmp_path / "RC", tmp_path / "RS").code == 0
    assert table(out, "messages")[["thread_id", "id"]].values.tolist() == [["p", "p"], ["p", "c"]]


def test_a_finished_run_is_private_and_left_alone_even_inside_its_input(run, tmp_path, monkeypatch):
    write(tmp_path / "in" / "deep" / "a.jsonl", threads := chats(12))
    out = tmp_path / "in" / "out"
    assert run(tmp_path / "in", out=out).code == 0
    assert {one.name for one in out.iterdir()} - {".lock"} == {
        "batch.json",
        "messages",
        "set_aside.jsonl",
        "threads",
    }
    assert all(map(is_private, [out, *out.rglob("*")]))
    before = parts(out)
    monkeypatch.setattr(batch, "stream", None)
    assert run(tmp_path / "in", out=out).code == 0
    assert parts(out) == before
    assert_exactly_once(out, threads)


def test_a_deleted_part_is_made_again(run, tmp_path, out):
    file = write(tmp_path / "a.jsonl", threads := chats(12))
    run(file)
    (out / "threads" / "part-000001.parquet").unlink()
    others = parts(out)
    assert run(file).code == 0
    assert others.items() < parts(out).items()
    assert_exactly_once(out, threads)


def test_other_inputs_options_or_model_are_refused_and_change_nothing(run, tmp_path, out):
    first, second = write(tmp_path / "a.jsonl", chats(2)), write(tmp_path / "b.jsonl", chats(1, ids=["b"]))
    third = write(tmp_path / "c.jsonl", chats(1, ids=["c"]))
    run(first, second)
    before = parts(out)
    first = first.rename(tmp_path / "moved")
    assert run(second, first).code == 0
    for arguments, cause in [
        ((first, second, third), "without " + str(third)),
        ((first,), "also has " + str(second)),
        ((first, second, "--year", 2020), "other options"),
        ((first, second, "--model", "han"), "scored by svm@"),
    ]:
        result = run(*arguments)
        assert result.code == 2 and cause in result.err
    assert "b.jsonl changed" in run(first, write(second, chats(3))).err
    assert parts(out) == before


def test_a_run_that_scored_nothing_exits_2_and_may_be_mended(run, tmp_path, out):
    (sheet := tmp_path / "a.csv").write_text("who,remark\nAnn,今天天氣很好\n", encoding="utf-8")
    result = run(sheet)
    assert result.code == 2 and "--column" in result.err
    assert run(sheet, "--column", "text=remark").code == 0
    assert list(table(out, "messages").author) == ["Ann"] and set_aside(out) == []


def test_a_second_command_on_the_folder_is_refused(run, tmp_path, out):
    with Folder(out).taken():
        result = run(write(tmp_path / "a.jsonl", chats(1)))
    assert result.code == 2 and "Another upstander batch" in result.err


def test_a_model_that_the_workers_can_t_use_stops_the_run_and_sets_nothing_aside(run, tmp_path, out):
    shutil.copytree(BUNDLED / "hsan", tmp_path / "mine")
    (tmp_path / "mine" / "weights.safetensors").write_bytes(b"cut")
    result = run(write(tmp_path / "a.jsonl", chats(1)), "--model", tmp_path / "mine")
    assert result.code == 2 and "damaged" in result.err
    assert parts(out) == {} and not (out / "set_aside.jsonl").exists()


def test_a_scheduler_that_does_not_answer_is_named(upstander, tmp_path, out, monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.2)
    with closing(socket.socket()) as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = upstander(
            "batch", write(tmp_path / "a", chats(1)), *MODEL, "--out", out, "--scheduler", address
        )
    assert result.code == 2 and f"No Dask scheduler answers at {address}" in result.err


def test_a_scheduler_with_no_worker_is_waited_for_until_it_is_gone(processes, tmp_path, out, monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 3)
    scheduler = processes.scheduler()
    inputs = [write(tmp_path / "a", chats(1))]
    job = batch.BatchJob(
        inputs=inputs, out=out, options=ReadOptions(), model="svm", scheduler=processes.address
    )

    def progress(done, total, stage):
        if stage == "waiting for a worker" and scheduler.poll() is None:
            scheduler.kill()

    with pytest.raises(engine.UpstanderError, match="scheduler is gone"):
        batch.run_batch(job, progress)
