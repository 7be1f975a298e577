"""Defines `upstander read`, and the options and receipts that every command which reads files shares."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.cli.output import has_terminal, print_json_lines, tell
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.readers import ParsedFile, ReadOptions

app = typer.Typer()

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Exports, sheets, thread files, a batch's folder, or one chat's screenshots in order.",
    ),
]
EncodingOption = Annotated[
    str | None, typer.Option("--encoding", help="The files' encoding, such as cp950, if it is misread.")
]
DayOrderOption = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, typer.Option("--day-order", help="The order in dates like 3/9/24.")
]
YearOption = Annotated[
    int | None,
    typer.Option("--year", min=1970, max=2100, help="The first year of dates written without one."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="FIELD=HEADING", help="A sheet's column, such as text=Remark. Repeatable."
    ),
]
ChatOption = Annotated[
    list[str] | None,
    typer.Option(
        "--chat",
        metavar="NUMBER_OR_TITLE",
        help="Take only this chat from an account's download. Repeatable.",
    ),
]


@contextmanager
def reading_files(
    files: list[Path], options: "ReadOptions", *, chats: list[str] | None = None
) -> Iterator[list["ParsedFile"]]:
    """Yield a list of all the files that can be read. If none can, it exits before the block."""
    with reading_in_turn(files, options, chats) as each:
        if parsed_files := list(each):
            yield parsed_files


@contextmanager
def reading_in_turn(
    files: list[Path],
    options: "ReadOptions",
    chats: Sequence[str] | None = None,
    *,
    unchosen: Literal["leave", "ask", "all"] = "leave",
) -> Iterator[Iterator["ParsedFile"]]:
    """Yield the readable files one by one, with receipts on stderr. A bad file exits 2 after the block.

    `chats` are those to take from an account's download, and `unchosen` says what to do if none is given.
    """
    from engine.workspace.files import read_files

    if chats and (len(files) > 1 or unchosen == "all"):
        raise InputError("--chat chooses from one file at a time, and not together with --all-chats.")
    errors: list[InputError] = []

    def parsed_files() -> Iterator["ParsedFile"]:
        for whole in read_files(files, options, on_error=errors.append):
            try:
                parsed = _chosen(whole, chats, unchosen)
            except InputError as error:
                errors.append(error)
                continue
            tell(f"{parsed.source.file}:", *(f"  {line}" for line in parsed.receipt.lines()))
            yield parsed
        tell(*map(str, errors))

    yield parsed_files()
    if errors:
        raise typer.Exit(2)


def _chosen(parsed: "ParsedFile", chats: Sequence[str] | None, unchosen: str) -> "ParsedFile":
    from engine.readers import accounts

    if chats and not parsed.account:
        raise InputError("{file} is no account's download: leave out --chat.", file=parsed.source.file)
    if accounts.needs_choice(parsed) and not chats and unchosen == "ask":
        chats = _ask_for_chats(parsed)
    if chats:
        return accounts.choose(parsed, accounts.chats_called(parsed, chats))
    if parsed.account and unchosen != "leave":
        return accounts.choose(parsed, range(len(parsed.threads)))
    return parsed


def _ask_for_chats(parsed: "ParsedFile") -> list[str]:
    """List a download's chats and ask for their numbers. Without a terminal, say how to give them."""
    from engine.readers import accounts

    tell(str(accounts.ChatsNeeded(parsed)))
    for number, chat in enumerate(map(accounts.outline, parsed.threads), 1):
        last = f", last on {chat.last:%Y-%m-%d}" if chat.last else ""
        tell(f"{number:>4}  {chat.title} ({chat.people}): messages: {chat.messages}{last}")
    typed = typer.prompt("Their numbers", default="", err=True) if has_terminal() else ""
    if numbers := typed.replace(",", " ").split():
        return list(numbers)
    template = "Nothing of {file} was added. Give --chat NUMBER for each chat that you need, or --all-chats."
    raise InputError(template, file=parsed.source.file)


def read_options(
    encoding: str | None,
    day_order: Literal["dmy", "mdy", "ymd"] | None,
    year: int | None,
    column: list[str] | None,
    name: list[str] | None = None,
) -> "ReadOptions":
    """Return the readers' options for a command's flags."""
    from engine.readers import ReadOptions

    return ReadOptions(
        encoding=encoding,
        day_order=day_order,
        year=year,
        columns=columns_in(column or []),
        names=tuple(name or ()),
    )


@app.command()
def read(
    files: Files,
    encoding: EncodingOption = None,
    day_order: DayOrderOption = None,
    year: YearOption = None,
    column: ColumnOption = None,
    chat: ChatOption = None,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", help="A name with a space, in LINE's desktop export. Repeatable."),
    ] = None,
    source: Annotated[
        bool, typer.Option("--source", help="Add each thread's file, hash and reader.")
    ] = False,
) -> None:
    """Print any supported file in the thread format."""
    from engine.readers.formats.thread_format import to_record
    from engine.workspace.files import threads_in

    options = read_options(encoding, day_order, year, column, name)
    with reading_files(files, options, chats=chat) as parsed_files:
        # A source that came with a thread file is part of that thread, and is always printed.
        unasked = set() if source else {parsed.source for parsed in parsed_files}
        threads = (replace(t, source=None) if t.source in unasked else t for t in threads_in(parsed_files))
        print_json_lines(map(to_record, threads))


def columns_in(flags: list[str]) -> dict[str, str]:
    """Parse `--column` flags into a heading for each field."""
    for flag in flags:
        if "=" not in flag:
            raise InputError("--column {flag} needs the form FIELD=HEADING, such as text=Remark.", flag=flag)
    return {field.strip(): heading.strip() for field, _, heading in (flag.partition("=") for flag in flags)}
