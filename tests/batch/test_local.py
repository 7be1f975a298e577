"""`upstander batch` with its own workers: stopped in every way, and refused before it starts."""

import os
import signal
import sys
from unittest.mock import Mock

import psutil
import pyarrow.parquet as pq
import pytest

from engine.batch.cluster import is_on_this_computer
from engine.batch.ledger import Shard
from engine.batch.workers import Dispatcher
from engine.errors import InputError
from tests.batch.runs import MODEL, assert_exactly_once, chats, parts, wait_for, write


def are_gone(processes):
    try:
        return all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in processes)
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(
    sys.platform == "win32", reason="Ctrl+C would reach the test run, which shares the console"
)
def test_it_survives_a_kill_an_interrupt_and_a_killed_worker_with_every_thread_once(processes, tmp_path):
    threads, out = chats(600), tmp_path / "out"
    arguments = (write(tmp_path / "a.jsonl", threads), *MODEL, "--out", out, "--workers", 2)
    kept = {}

    def started():
        """Once it has written one more part."""
        command = processes.batch(*arguments)
        wait_for(lambda: len(parts(out)) > len(kept) or command.poll() is not None)
        return command, command.children(recursive=True)

    def after_stopping(children):
        wait_for(lambda: are_gone(children))
        assert all(pq.read_table(file).num_rows for file in [*out.glob("threads/*"), *out.glob("messages/*")])
        assert kept.items() < parts(out).items() and not (out / "set_aside.jsonl").exists()
        kept.update(parts(out))

    command, children = started()
    listening = [one for each in (command, *children) for one in each.net_connections() if not one.raddr]
    assert {one.laddr.ip for one in listening} == {"127.0.0.1"}
    command.kill()
    command.communicate()
    after_stopping(children)

    command, children = started()
    os.killpg(command.pid, signal.SIGINT)
    _, errors = command.communicate()
    assert command.returncode == 130 and "again to go on" in errors and "Traceback" not in errors
    after_stopping(children)

    command, children = started()
    next(one for one in children if one.pid in dict(processes.seen("weights"))).kill()
    _, errors = command.communicate()
    assert command.returncode == 0 and f"earlier run: {len(kept)}" in errors and "Traceback" not in errors
    assert_exactly_once(out, threads)
    assert kept.items() < parts(out).items() and not (out / ".work").exists()
    wait_for(lambda: are_gone(children))
    loaders = [pid for pid, _ in processes.seen("weights")]
    assert len(loaders) == len(set(loaders))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        (["empty"], "empty has no files"),
        (["a.jsonl", "--out", "."], "holds other files"),
        (["a.jsonl", "--out", "a.jsonl"], "is a file"),
        (["a.jsonl", "--out", "a.jsonl/out"], "can't be written"),
        (["a.jsonl", "--model", "nothing"], "nothing is neither"),
        (["a.jsonl", "--scheduler", "8786"], "is no address"),
        (["a.jsonl", "--scheduler", "tcp://127.0.0.1:1", "--workers", "2"], "for local workers"),
    ],
)
def test_a_mistake_gets_one_sentence_and_makes_no_folder(upstander, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.jsonl", chats(1))
    (tmp_path / "empty").mkdir()
    result = upstander("batch", "--out", "out", *arguments)
    (line,) = result.err.splitlines()
    assert result.code == 2 and cause in line
    assert not (tmp_path / "out").exists()


def test_without_dask_it_gives_the_install_line(upstander, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = upstander("batch", write(tmp_path / "a.jsonl", chats(1)), "--out", tmp_path / "out")
    assert result.code == 2 and 'pip install -c constraints.txt -e ".[cluster]"' in result.err


def test_only_a_loopback_scheduler_counts_as_this_computer():
    own = ["tcp://127.0.0.1:1", "localhost:1", "tls://[::1]:1"]
    assert list(filter(is_on_this_computer, [*own, "tcp://127.0.0.1.example:1", "lab.example:1"])) == own


class Connecting(Exception):
    pass


@pytest.mark.parametrize(
    "address", ["tcp://lab.example:1", "lab.example:1", "127.0.0.999:1", "[2001:db8::1]:1"]
)
def test_text_leaves_the_computer_unencrypted_only_when_allowed(upstander, tmp_path, monkeypatch, address):
    monkeypatch.setattr("engine.batch.cluster.scheduler_client", Mock(side_effect=Connecting))
    command = ("batch", write(tmp_path / "a.jsonl", chats(1)), "--model", "svm", "--out", tmp_path / "out")
    result = upstander(*command, "--scheduler", address)
    assert (result.code, "--allow-unencrypted" in result.err, (tmp_path / "out").exists()) == (2, True, False)
    for allowed in ((address, "--allow-unencrypted"), ("tls://" + address.removeprefix("tcp://"),)):
        with pytest.raises(Connecting):
            upstander(*command, "--scheduler", *allowed)


def test_a_local_scheduler_with_a_worker_elsewhere_is_sent_no_text():
    client = Mock(nthreads=lambda: {"tcp://127.0.0.1:1": 1, "tcp://lab.example:1": 1})
    with pytest.raises(InputError, match=r"lab\.example:1 unencrypted"):
        next(Dispatcher(client, Mock(), (), Mock()).parts([Shard(0, range(1), 1)], Mock()))
    client.submit.assert_not_called()
