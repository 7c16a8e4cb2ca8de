"""The little of a sparse matrix that finding topics needs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moodline.study.terms import Numbers

Dense = NDArray[np.float64]


@dataclass(frozen=True)
class Sparse:
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    values: Dense
    shape: tuple[int, int]

    @classmethod
    def of_ones(cls, rows: Numbers, columns: Numbers, shape: tuple[int, int]) -> "Sparse":
        return cls(rows.astype(np.intp), columns.astype(np.intp), np.ones(len(rows)), shape)

    @property
    def transposed(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, (self.shape[1], self.shape[0]))

    def __matmul__(self, other: Dense) -> Dense:
        sums = [
            np.bincount(self.rows, column[self.columns] * self.values, self.shape[0])
            for column in np.ascontiguousarray(other.T)
        ]
        return np.array(sums, np.float64).T

    def scaled(self, factors: Dense) -> "Sparse":
        """With each stored value multiplied by its own factor."""
        return Sparse(self.rows, self.columns, self.values * factors, self.shape)

    def take(self, kept: NDArray[np.bool_]) -> "Sparse":
        """These rows."""
        inside = kept[self.rows]
        rows = (kept.cumsum() - 1)[self.rows[inside]]
        shape = (int(kept.sum()), self.shape[1])
        return Sparse(rows, self.columns[inside], self.values[inside], shape)

    def row_sums(self) -> Dense:
        return np.asarray(np.bincount(self.rows, self.values, self.shape[0]), np.float64)
