import json

import pytest

from engine.cli.output import print_json_lines, print_table
from tests.cases import add_case

CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u200e\u200f\u061c\x1b\x9b\u2028"


@pytest.mark.parametrize("command", ["inbox", "inbox --json", f"delete a{CONTROLS[:-1]}b --yes"])
def test_no_direction_override_or_control_reaches_the_terminal(upstander, command):
    add_case("hello", title=f"class{CONTROLS}chat")
    result = upstander(*command.split())
    assert result.out + result.err
    assert set(CONTROLS).isdisjoint(result.out + result.err)


def test_headings_and_cells_stay_text(capsys):
    print_table(["[bold]\u202ename"], [["שלום\u202e 👩\u200d💻"]])
    assert capsys.readouterr().out.split() == ["[bold]name", "שלום", "👩\u200d💻"]


def test_json_lines_lose_no_character(capsys):
    print_json_lines([{"text": CONTROLS}])
    assert json.loads(capsys.readouterr().out) == {"text": CONTROLS}
