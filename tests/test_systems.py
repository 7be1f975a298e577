"""What differs between Windows, macOS and Linux in commands, jobs, private files and reading HTML."""

import io
import json
import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest

from engine import permissions, processes
from engine.cli import main, output, with_wildcards_expanded
from engine.readers import values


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


def test_windows_gets_a_list_of_the_user_alone_unless_the_disk_takes_none(tmp_path, monkeypatch):
    class Refusal(Exception):
        winerror, strerror = 50, "The request is not supported."

    security = Mock(GetTokenInformation=lambda *_: ("S-user", 0), ConvertSidToStringSid=str)
    security.GetFileSecurity().GetSecurityDescriptorOwner.return_value = "S-user"
    security.ConvertStringSecurityDescriptorToSecurityDescriptor = lambda text, revision: text
    libraries = {
        "win32security": security,
        "pywintypes": Mock(error=Refusal),
        "win32api": Mock(),
        "win32file": Mock(),
    }
    for name, library in libraries.items():
        monkeypatch.setitem(sys.modules, name, library)
    monkeypatch.setattr(permissions, "sys", Mock(platform="win32"))
    (tmp_path / "token").touch()

    permissions.make_private(tmp_path)

    assert [call.args[::2] for call in security.SetFileSecurity.call_args_list] == [
        (str(tmp_path), "D:P(A;OICI;FA;;;S-user)"),
        (str(tmp_path / "token"), "D:P(A;;FA;;;S-user)"),
    ]
    security.SetFileSecurity.side_effect = Refusal
    permissions.private_file(tmp_path / "backup")
    Refusal.winerror = 21
    with pytest.raises(OSError):
        permissions.private_file(tmp_path / "backup")


def test_the_older_html_parser_on_windows_is_given_nothing_that_it_would_cut_short(monkeypatch):
    page = "a &#55357; &#0; &#x110000; \0 &#150; &colon; &lt;b&gt; &#x1F602; &#10; &foo;\r\nz"
    read = "a \ufffd \ufffd \ufffd \ufffd – : <b> 😂 \n &foo;\nz"
    assert values.text_of(page) == read
    monkeypatch.setattr(values.etree, "LIBXML_VERSION", (2, 11, 9))
    assert values.text_of(page) == read
    assert values.as_html5_reads(page).startswith(
        "a \ufffd \ufffd \ufffd \ufffd – &#58; &#60;b&#62; &#x1F602; &#10;"
    )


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
