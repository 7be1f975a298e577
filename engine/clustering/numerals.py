"""Numbers as people and spreadsheets write them: 1.234,5 or 1,234.5, with signs and units around."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

Decimal = Literal[".", ","]

_AROUND = r"^(-?)[$€£¥₫]\s*|\s*[%$€£¥₫]$"
_PATTERNS: dict[Decimal, str] = {
    ".": r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[, '’][0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?",
    ",": r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+)(?:e[+-]?[0-9]+)?",
}


def bare(cells: pd.Series) -> pd.Series:
    """Without a currency or percent sign, and with every way of writing minus as one."""
    signed = cells.str.replace("[−–]", "-", regex=True).str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    return signed.str.replace(_AROUND, r"\1", regex=True)


def fits(cells: pd.Series, decimal: Decimal) -> pd.Series:
    return cells.str.fullmatch(_PATTERNS[decimal])


def evident_decimal(columns: Iterable[pd.Series]) -> Decimal | None:
    """The mark that more cells can only be read with, such as 0,25 or 1,234.5."""
    lead = sum(int(fits(cells, ".").sum() - fits(cells, ",").sum()) for cells in columns)
    return "." if lead > 0 else "," if lead < 0 else None


def parse(cells: pd.Series, decimal: Decimal) -> pd.Series:
    """NaN for what is no number."""
    digits = cells.where(fits(cells, decimal)).str.replace(f"[^0-9e+{decimal}-]", "", regex=True)
    return digits.str.replace(",", ".").astype(float)
