"""What differs between Windows, macOS and Linux in starting a command or a job."""

import io
import json
import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

from engine import processes
from engine.cli import main, output, with_wildcards_expanded


@pytest.mark.parametrize(
    ("system", "detached"),
    [
        # CREATE_NO_WINDOW, BELOW_NORMAL_PRIORITY_CLASS and CREATE_NEW_PROCESS_GROUP, from Windows' headers.
        ("win32", {"creationflags": 0x08004200}),
        ("darwin", {"start_new_session": True}),
        ("linux", {"process_group": 0}),
    ],
)
def test_a_job_is_detached_in_a_way_that_its_system_obeys(monkeypatch, system, detached):
    monkeypatch.setattr(processes, "sys", Mock(platform=system))
    monkeypatch.setattr(subprocess, "Popen", popen := Mock())
    processes.start_in_background(["job"])
    popen.assert_called_once_with(["job"], stdin=subprocess.DEVNULL, **detached)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")
def test_a_job_outlasts_the_hang_up_of_a_closed_terminal():
    program = "import signal, engine.processes as p; p.settle_in_background(); signal.raise_signal({:d})"
    assert processes.start_in_background([sys.executable, "-c", program.format(signal.SIGHUP)]).wait() == 0


def test_wildcards_are_expanded_in_order_and_other_signs_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("2.png", "1.png", "[LINE] a.txt", "L a.txt"):
        (tmp_path / name).touch()
    same = ["[LINE] a.txt", "100%%.txt", "$PATH", "~$a.xlsx", "none*.csv"]
    expanded = with_wildcards_expanded(["?.png", "[LINE]*", *same])
    assert list(expanded) == ["1.png", "2.png", "[LINE] a.txt", *same]


def test_a_command_runs_without_a_console(monkeypatch):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    with pytest.raises(SystemExit) as stop:
        main(["score", "missing.csv"])
    # The server asks stdout whether it is a terminal.
    assert (stop.value.code, sys.stdout.writable()) == (2, True)


def test_redirected_output_is_utf_8_with_the_same_newlines_everywhere(monkeypatch, tmp_path):
    (tmp_path / "chat.csv").write_text("text\n謝謝\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252", newline="\r\n"))
    with pytest.raises(SystemExit):
        main(["read", str(tmp_path / "chat.csv")])
    sys.stdout.flush()
    assert "謝謝".encode() in file.getvalue() and b"\r" not in file.getvalue()


def test_json_survives_a_windows_pipe_that_is_read_in_a_local_code_page(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="cp437") as shell:
        with os.fdopen(writing, "w", encoding="utf-8") as pipe, monkeypatch.context() as windows:
            windows.setattr(sys, "platform", "win32")
            windows.setattr(sys, "stdout", pipe)
            output.print_json_lines([{"text": "謝謝 đừng"}])
        assert json.loads(shell.read()) == {"text": "謝謝 đừng"}
