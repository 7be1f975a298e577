"""A mixed table as plain numbers, and back."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype


@dataclass(frozen=True)
class Encoding:
    """Numbers are scaled to their range, categories are numbered, and a gap is NaN.

    A column has either `categories`, or a `low` and a `span`. Encoded `values` are (columns, rows),
    so that the compiled loops run along a column.
    """

    names: pd.Index
    categories: dict[int, pd.Index]
    low: np.ndarray
    span: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame, categorical: Collection[Hashable] = ()) -> "Encoding":
        """A column that doesn't hold numbers is categorical whether it is named or not."""
        if unknown := [name for name in categorical if name not in table.columns]:
            raise ValueError(f"categorical names {unknown}, but the columns are {list(table.columns)}.")
        categories = {}
        low, span = np.zeros(table.shape[1]), np.ones(table.shape[1])
        for position, (name, column) in enumerate(table.items()):
            known = column.dropna().infer_objects()
            if known.empty:
                span[position] = np.nan
            elif name in categorical or is_bool_dtype(known) or not is_numeric_dtype(known):
                categories[position] = pd.Index(known.unique(), dtype=object)
            else:
                low[position] = known.min()
                span[position] = known.max() - low[position] or 1
                if not np.isfinite(span[position]):
                    raise ValueError(f"Column {name!r} holds an infinite number.")
        return cls(table.columns, categories, low, span)

    @property
    def widths(self) -> np.ndarray:
        """Each column's number of categories, which is 0 for numbers."""
        return np.array([len(self.categories.get(position, ())) for position in range(len(self.names))])

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """A new category differs from all known ones. A column that was empty stays empty."""
        values = np.full(table.shape[::-1], np.nan)
        for position, (_, column) in enumerate(table.items()):
            if position in self.categories:
                codes = self.categories[position].get_indexer(column.astype(object))
                values[position] = np.where(column.isna(), np.nan, codes)
            elif not np.isnan(self.span[position]):
                numbers = column.to_numpy(float, na_value=np.nan)
                values[position] = (numbers - self.low[position]) / self.span[position]
        return values

    def decode(self, centres: np.ndarray) -> pd.DataFrame:
        """From (clusters, columns) to the table's own units and categories."""
        table = pd.DataFrame(centres * self.span + self.low)
        for position, categories in self.categories.items():
            table[position] = categories[centres[:, position].astype(int)].infer_objects()
        return table.set_axis(self.names, axis=1)
