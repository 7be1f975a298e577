"""Writes a table as LaTeX for a paper. Every cell is text, so none can become a command."""

import re
from collections.abc import Sequence
from itertools import chain

import regex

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
    # A text font curls these, or joins them with the sign before.
    '"': r'\texttt{"}',
    "`": r"\textasciigrave{}",
    "–": "--",
    "±": r"$\pm$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
}
# Nor may two hyphens become a dash.
_SPECIAL = re.compile(r"-(?=[-–])|[" + re.escape("".join(_SIGNS)) + "]")
_MINUS = re.compile(r"(?<![\w.-])-(?=\d)")
_FIGURE = re.compile(r"-?\d|–$")
_PACKAGES = r"% \usepackage{booktabs,graphicx}"
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
# What pdfLaTeX sets with no package.
_BEYOND_PDFLATEX = re.compile("[^ -~¡-ª¬-ºÀ-ÏÑ-Ýß-ïñ-ýÿ‘’“”—…]")
# A table doesn't break across pages, so further rows would run off the foot of one.
_ROWS_ON_A_PAGE = 35
_LONGEST_CELL = 200


def to_latex(
    headings: Sequence[str], rows: Sequence[Sequence[object]], *, caption: str, notes: Sequence[str] = ()
) -> str:
    """Return a `table` with booktabs rules and `notes` below it, after a comment that gives the preamble it needs.

    One that is too wide shrinks to the line, and one that is too long continues in further tables.
    """
    cells = [list(map(_cell, row)) for row in rows]
    columns = "".join(
        "r" if all(map(_FIGURE.match, own)) else "l" for _, *own in zip(headings, *cells, strict=True)
    )
    text = _escaped(" ".join([caption, *notes, *headings, *chain.from_iterable(cells)]))
    needs_fonts = bool(_BEYOND_PDFLATEX.search(text))
    lines = _preamble(text) if needs_fonts else ["% Add to the preamble:", _PACKAGES]
    for start in range(0, len(cells) or 1, _ROWS_ON_A_PAGE):
        lines += [
            r"\begin{table}",
            # Otherwise a letter that the font lacks is left out without a word.
            *[r"\tracinglostchars=3"] * needs_fonts,
            r"\centering",
            rf"\caption{{{_escaped(caption)}{' (continued)' * bool(start)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _row(headings),
            r"\midrule",
            *map(_row, cells[start : start + _ROWS_ON_A_PAGE]),
            r"\bottomrule",
            r"\end{tabular}}",
            *[rf"\par\smallskip{{\footnotesize\raggedright {_escaped(' '.join(notes))}\par}}"] * bool(notes),
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _preamble(text: str) -> list[str]:
    """Return the comment for a table with letters that pdfLaTeX doesn't have."""
    cjk = [r"% \usepackage{xeCJK}", r"% \setCJKmainfont{Noto Serif CJK SC}"] * bool(_CJK.search(text))
    return [
        "% Compile with XeLaTeX and fonts that have all of this text. Add to the preamble:",
        _PACKAGES,
        *cjk,
    ]


def _cell(value: object) -> str:
    text = f"{value:,}" if isinstance(value, int | float) else str(value or "")
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda sign: _SIGNS.get(sign[0], r"-\kern0pt"), _MINUS.sub("−", drawn(text)))
