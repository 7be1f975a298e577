"""Finds a case's words on the disk, and stands in for a full disk and a killed command."""

import sqlite3
import subprocess
import sys
from functools import partial
from unittest.mock import patch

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
