"""A table to cluster, in the forms that the methods and the indices need."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.clustering import gower
from engine.clustering.encoding import Encoding
from engine.clustering.evolution import Genes


@dataclass(frozen=True)
class MixedTable:
    """`name` is the file or scenario that errors speak of."""

    name: str
    frame: pd.DataFrame
    categorical: Sequence[Hashable] = ()

    def __len__(self) -> int:
        return len(self.frame)

    def sample(self, size: int, seed: int) -> "MixedTable":
        return self if len(self) <= size else replace(self, frame=self.frame.sample(size, random_state=seed))

    @property
    def fingerprint(self) -> int:
        return hash((self.name, pd.util.hash_pandas_object(self.frame).to_numpy().tobytes()))

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding.of(self.frame, self.categorical)

    @cached_property
    def values(self) -> np.ndarray:
        return self.encoding.encode(self.frame)

    @cached_property
    def different_rows(self) -> int:
        return len(self.frame.dropna(how="all").drop_duplicates())

    @cached_property
    def pairwise(self) -> np.ndarray:
        return gower.pairwise(self.values)

    @property
    def dimensions(self) -> int:
        return len(Genes(self.encoding.widths))

    @cached_property
    def points(self) -> np.ndarray:
        """(rows, dimensions) for the Euclidean methods, which can't skip a gap and get the mean there.

        Two categories lie 1 apart, as the two ends of a number's range do.
        """
        blocks = []
        for cells, width in zip(self.values, self.encoding.widths, strict=True):
            known = np.isfinite(cells)
            if known.any():
                block = (cells[:, None] == np.arange(width)) / np.sqrt(2) if width else cells[:, None]
                blocks.append(np.where(known[:, None], block, block[known].mean(axis=0)))
        return np.hstack(blocks)
