"""On the PYTHONPATH of every process that the batch tests start. It logs to $WATCH_LOG, and keeps them on loopback."""

import os
import sys


def _log(*words):
    with open(os.environ["WATCH_LOG"], "a") as log:  # noqa: PTH123
        print(os.getpid(), *words, file=log)


def _watch(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple):
        _log("socket", arguments[1][0])
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            raise PermissionError(f"{arguments[1][0]} is not loopback")
    elif event == "open" and str(arguments[0]).endswith("weights.safetensors") and arguments[1] == "r":
        _log("weights", arguments[0])


sys.addaudithook(_watch)
