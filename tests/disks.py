"""Finds a case's words on the disk, and stands in for a full disk, Windows' disks and a killed command."""

import os
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import psutil

from tests.builders import make_thread

SECRETS = ["zebrasecret", "祕密暗號", "秘密暗号", "quokkaname", "titlewalrus", "notenarwhal", "scenariogecko"]
SECRET = make_thread(
    "zebrasecret " * 900,
    "祕密暗號",
    authors=["quokkaname", "b"],
    title="titlewalrus",
    scenario="scenariogecko",
)


def traces(folder):
    content = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return [secret for secret in SECRETS if secret.encode() in content]


def is_private(path):
    """Whether every other account is shut out."""
    if sys.platform != "win32":
        return path.stat().st_mode & 0o077 == 0
    import win32api
    import win32security as security

    wanted = security.DACL_SECURITY_INFORMATION | security.OWNER_SECURITY_INFORMATION
    found = security.GetNamedSecurityInfo(str(path), security.SE_FILE_OBJECT, wanted)
    token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
    own = [found.GetSecurityDescriptorOwner(), security.GetTokenInformation(token, security.TokenUser)[0]]
    # Wine keeps only permission bits, and shows the owner's as the system's too.
    own.append(security.CreateWellKnownSid(security.WinLocalSystemSid))
    allowed = found.GetSecurityDescriptorDacl()
    return all(allowed.GetAce(number)[-1] in own for number in range(allowed.GetAceCount()))


@contextmanager
def open_files_stay():
    """While this lasts, a file that is open or mapped into memory can't be moved or removed, nor can its folder.

    That is Windows' own rule, which Linux is made to keep. macOS doesn't list what is mapped.
    """

    def keeping_the_rule(change):
        def checked(*paths, **folders):
            process = psutil.Process()
            in_use = [Path(file.path) for file in (*process.open_files(), *process.memory_maps())]
            for path in paths:
                if folders.get("dir_fd") is not None:
                    path = Path(f"/proc/self/fd/{folders['dir_fd']}").readlink() / path
                if any(file.is_relative_to(Path(path).absolute()) for file in in_use):
                    raise PermissionError(13, "The file is being used by another process", str(path))
            return change(*paths, **folders)

        return checked

    with ExitStack() as stack:
        for name in ("rename", "replace", "unlink") if sys.platform == "linux" else ():
            stack.enter_context(patch.object(os, name, keeping_the_rule(getattr(os, name))))
        yield


def failing(statement):
    """While this lasts, SQL that starts with these words finds the disk full."""

    def check(sql):
        if sql.startswith(statement):
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error

    class Cursor(sqlite3.Cursor):
        def execute(self, sql, *values):
            check(sql)
            return super().execute(sql, *values)

        def executemany(self, sql, values):
            check(sql)
            return super().executemany(sql, values)

    class Connection(sqlite3.Connection):
        def cursor(self):
            return super().cursor(Cursor)

        def execute(self, sql, *values):
            return self.cursor().execute(sql, *values)

        def executemany(self, sql, values):
            return self.cursor().executemany(sql, values)

    return patch("sqlite3.connect", partial(sqlite3.connect, factory=Connection))


def killed_in(function, *arguments, unnamed_files=True):
    """Run a command in a process of its own, which dies without any clean-up on reaching `function`."""
    program = f"""
import os, sys
from unittest.mock import patch
from engine.cli import main
if not {unnamed_files}:
    patch("engine.workspace.drafts._open_unnamed", return_value=None).start()
patch({function!r}, lambda *_, **__: os._exit(9)).start()
main(sys.argv[1:])
"""
    assert subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=False).returncode == 9
