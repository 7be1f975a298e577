"""The commands that merge and split cases, and the question that `add` asks when two cases may be one."""

from collections.abc import Collection
from typing import Annotated

import typer

from engine.cli.output import JsonOption, has_terminal, print_json_lines, print_table, tell
from engine.errors import InputError
from engine.phrases import N_

app = typer.Typer()

CaseId = Annotated[str, typer.Argument(metavar="ID", help="A case's id, as `upstander inbox` lists it.")]
OtherId = Annotated[str, typer.Argument(metavar="OTHER", help="The other case's id.")]


def ask_about_repeats(case_ids: Collection[str]) -> None:
    """Ask at a terminal whether these cases repeat others. Without one, say how to answer later."""
    from engine.casework.merging import questions_about

    unasked = questions_about(case_ids)
    while unasked:
        question = unasked.pop(0)
        pair = question.case_id, question.earlier_id
        tell(
            f"Is case {pair[0]} the same conversation as case {pair[1]}? {' '.join(map(str, question.phrases))}"
        )
        answer = _ask() if has_terminal() else None
        if answer is None:
            tell(
                f"Both are kept. Answer on either case's page, or with `upstander merge {' '.join(pair)}` "
                f"or `upstander keep-apart {' '.join(pair)}`."
            )
        elif answer:
            merge(*pair)
            unasked = questions_about([question.earlier_id, *case_ids])
        else:
            keep_apart(*pair)


def _ask() -> bool | None:
    """Return a yes or a no, or None for any other answer."""
    typed = typer.prompt("yes, no or later", default="later", err=True).strip().lower()
    return {"y": True, "yes": True, "n": False, "no": False}.get(typed)


@app.command()
def repeats(json: JsonOption = False) -> None:
    """List the pairs of cases that may be one conversation, and that nobody has answered about."""
    from engine.casework.case import stored_ids
    from engine.casework.merging import questions_about

    fields = ("id", "earlier_id", "shared_lines")
    rows = [(one.case_id, one.earlier_id, one.shared) for one in questions_about(stored_ids())]
    if json:
        print_json_lines(dict(zip(fields, row, strict=True)) for row in rows)
    else:
        print_table(fields, rows)


@app.command()
def merge(case_id: CaseId, other_id: OtherId) -> None:
    """Make two cases one, with the lines and people's work of both. The earlier one's id stays."""
    from engine.casework.decisions import usual_worker
    from engine.casework.merging import merge_cases

    kept = merge_cases(case_id, other_id, who=usual_worker())
    tell(f"They are now case {kept}. `upstander unmerge {kept}` undoes this.")


@app.command()
def keep_apart(case_id: CaseId, other_id: OtherId) -> None:
    """Answer that two cases are different conversations."""
    from engine.casework import merging
    from engine.casework.decisions import usual_worker

    merging.keep_apart(case_id, other_id, who=usual_worker())
    tell("They stay two cases.")


@app.command()
def unmerge(case_id: CaseId) -> None:
    """Undo a case's latest merge, whether of another case or of an export that was added."""
    from engine.casework.decisions import usual_worker
    from engine.casework.merging import undo_merge

    tell(f"The merge is undone. The other part is case {undo_merge(case_id, who=usual_worker())}.")


@app.command()
def split(
    case_id: CaseId,
    messages: Annotated[
        str,
        typer.Argument(metavar="NUMBERS", help="Messages counted from 1, such as 4,7-9. 12- is to the end."),
    ],
) -> None:
    """Move some of a case's messages to a new case."""
    from engine.casework.case import load_case
    from engine.casework.decisions import usual_worker
    from engine.casework.merging import split_case

    stored = load_case(case_id).thread.messages
    ids = [stored[number - 1].id for number in _numbers(messages, len(stored))]
    tell(f"Those messages are now case {split_case(case_id, ids, who=usual_worker())}.")


def _numbers(written: str, count: int) -> set[int]:
    numbers: set[int] = set()
    for part in written.replace(" ", "").split(","):
        first, dash, last = part.partition("-")
        last = (last or str(count)) if dash else first
        if not (first.isdecimal() and last.isdecimal() and 1 <= int(first) <= int(last) <= count):
            template = N_("“{part}” names no messages: give numbers from 1 to {count}, such as 1,3-4.")
            raise InputError(template, part=part, count=count)
        numbers.update(range(int(first), int(last) + 1))
    return numbers
