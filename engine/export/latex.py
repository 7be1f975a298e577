"""Writes a table as LaTeX for a paper. Every cell is text, so none can become a command."""

import re
from collections.abc import Sequence

from engine.export.images import drawn

_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be taken for arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
}
_MINUS = re.compile(r"(?<![\w.])-(?=\d)")
_FIGURE = re.compile(r"-?\d|–$")
_NEEDS = r"% Needs \usepackage{booktabs,graphicx}, and XeLaTeX or LuaLaTeX for text beyond Latin letters."


def to_latex(
    headings: Sequence[str], rows: Sequence[Sequence[object]], *, caption: str, notes: Sequence[str] = ()
) -> str:
    """Return a `table` with booktabs rules and `notes` below it. One that is too wide shrinks to the line."""
    cells = [
        [f"{cell:,}" if isinstance(cell, int | float) else str(cell or "") for cell in row] for row in rows
    ]
    columns = "".join(
        "r" if all(map(_FIGURE.match, own)) else "l" for _, *own in zip(headings, *cells, strict=True)
    )
    lines = [
        _NEEDS,
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(headings),
        r"\midrule",
        *map(_row, cells),
        r"\bottomrule",
        r"\end{tabular}}",
        *[rf"\par\smallskip{{\footnotesize\raggedright {_escaped(' '.join(notes))}\par}}"] * bool(notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    return _MINUS.sub("$-$", "".join(_SIGNS.get(sign, sign) for sign in drawn(text)))
