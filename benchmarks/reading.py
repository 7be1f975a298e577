"""Time and peak memory of `upstander read` on generated chats of 20,000 and 200,000 lines."""

import html
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.results import publish

SIZES = (20_000, 200_000)
WORDS = ("明天的集合是幾點", "nobody wants you here 😒", "お前は来なくていいよ", "Mai kiểm tra bài nào vậy?")

Lines = Iterator[tuple[int, datetime, str, str]]


def chat(size: int) -> Lines:
    """Yield the number, time, author and text of each message of a generated chat."""
    start = datetime(2023, 1, 1)
    for number in range(size):
        yield (
            number,
            start + timedelta(seconds=97 * number),
            f"Pupil {number % 30}",
            f"{WORDS[number % 4]} {number}",
        )


def whatsapp(lines: Lines) -> Iterator[str]:
    """Yield a chat as the lines of a WhatsApp export."""
    for _, when, author, text in lines:
        yield f"[{when:%d/%m/%Y, %H:%M:%S}] {author}: {text}\n"


def line(lines: Lines) -> Iterator[str]:
    """Yield a chat as the lines of a LINE export."""
    yield "[LINE] Chat history in 9B\n"
    day = None
    for _, when, author, text in lines:
        if when.date() != day:
            day = when.date()
            yield f"\n{when:%a, %m/%d/%Y}\n"
        yield f"{when:%H:%M}\t{author}\t{text}\n"


def sheet(lines: Lines) -> Iterator[str]:
    """Yield a chat as the lines of a CSV file."""
    yield "thread,author,time,text\n"
    for _, when, author, text in lines:
        yield f"9B,{author},{when:%Y/%m/%d %H:%M},{text}\n"


def telegram(lines: Lines) -> Iterator[str]:
    """Yield a chat as the pieces of a Telegram JSON export."""
    yield '{"name": "9B", "id": 1, "messages": ['
    for number, when, author, text in lines:
        message = {
            "id": number,
            "date_unixtime": f"{when.timestamp():.0f}",
            "from": author,
            "from_id": author,
        }
        yield "," * (number > 0) + json.dumps(message | {"text": text}, ensure_ascii=False, indent=1)
    yield "]}"


def instagram(lines: Lines) -> Iterator[str]:
    """Yield a chat as the pieces of an Instagram HTML page."""
    yield "<html><title>9B</title>"
    for _, when, author, text in lines:
        yield (
            f'<div class="_a6-g"><h2 class="_a6-h">{author}</h2><div class="_a6-p"><div><div></div>'
            f'<div>{html.escape(text)}</div></div></div><div class="_a6-o">{when:%b %d, %Y %I:%M %p}</div></div>'
        )
    yield "</html>"


def tiktok(lines: Lines) -> Iterator[str]:
    """Yield a chat as the lines of TikTok's text download."""
    yield ">>> Chat History with 9B::\n"
    for _, when, author, text in lines:
        yield f"{when} UTC {author}: {text}\n"


def measure(write: Callable[[Lines], Iterator[str]], size: int, folder: Path) -> dict[str, float]:
    """Write a generated chat of `size` messages, and measure the `read` command on it."""
    with (folder / "chat").open("w", encoding="utf-8") as file:
        file.writelines(write(chat(size)))
    command = [sys.executable, "-m", "engine.cli", "read", str(folder / "chat")]
    environment = os.environ | {"UPSTANDER_WORKSPACE": str(folder / "workspace")}
    start = time.perf_counter()
    with (folder / "receipt").open("w") as receipt:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=receipt, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status or f"Messages: {size} " not in (folder / "receipt").read_text(encoding="utf-8"):
        raise RuntimeError(f"{write.__name__} was misread")
    return {
        "seconds": round(seconds, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        figures = {
            write.__name__: {size: measure(write, size, Path(scratch)) for size in SIZES}
            for write in (whatsapp, line, sheet, telegram, instagram, tiktok)
        }
    publish("reading", figures)
