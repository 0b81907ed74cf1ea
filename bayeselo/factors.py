"""The sparse factors of a positive definite matrix."""

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import SuperLU, splu

from bayeselo.arrays import Floats

_MOST_GROWTH = 1.5


class Factors:
    def __init__(self, matrix: "csc_array[np.float64]", earlier: "Factors | None" = None) -> None:
        """`earlier` are those of the matrix before it grew. Their order of rows is kept while it is good.

        Choosing an order is over half of the work, and holds a server up, as SciPy keeps the GIL for it.
        """
        self.size: int = matrix.shape[0]
        self._rows = np.arange(self.size)
        kept = earlier if earlier and earlier._lu.nnz <= earlier._most_entries else None
        if kept:
            self._rows[: kept.size] = kept._rows[np.argsort(kept._lu.perm_c)]
            matrix = matrix[self._rows][:, self._rows]
        self._lu: SuperLU[np.float64] = splu(
            matrix,
            permc_spec="NATURAL" if kept else "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        self._most_entries: float = kept._most_entries if kept else _MOST_GROWTH * self._lu.nnz

    def solve(self, targets: Floats) -> Floats:
        solutions = np.empty_like(targets)
        solutions[self._rows] = self._lu.solve(targets[self._rows])
        return solutions
