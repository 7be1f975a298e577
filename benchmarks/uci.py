"""The five mixed-type UCI sets of the DEK paper's Table 2."""

from pathlib import Path

import pandas as pd

from engine.lab.clustering.table import MixedTable

DATA = Path(__file__).parents[2] / "shared" / "data"

_CREDIT = (2, 5, 8, 11, 13, 16, 18)
# The file, its lines of headings, its columns of classes, and its numeric columns counted from 1.
SETS = {
    "australian": ("australian.dat", 0, 1, (2, 3, 7, 10, 13, 14)),
    "diagnosis": ("diagnosis.data", 0, 2, (1,)),
    "heart": ("heart.dat", 1, 1, (1, 4, 5, 8, 10, 11, 12)),
    "german": ("german.data", 0, 1, _CREDIT),
    "south_german": ("SouthGermanCredit.asc", 1, 1, _CREDIT),
}


def load(name: str, data: Path) -> tuple[MixedTable, pd.Series]:
    """The table and each row's class."""
    file, headings, classes, numeric = SETS[name]
    cells = pd.read_csv(data / "uci" / file, sep=r"\s+", header=None, skiprows=headings)
    frame = cells.iloc[:, :-classes]
    categorical = [column for column in range(frame.shape[1]) if column + 1 not in numeric]
    return MixedTable(name, frame, categorical), cells.groupby(list(cells.columns[-classes:])).ngroup()
