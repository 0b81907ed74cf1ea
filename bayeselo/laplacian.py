"""Linear systems in the negative Hessian, which is a weighted graph Laplacian.

It is singular once for each group, since only gaps matter. Every solution here has mean zero in each group.
SciPy is imported only for large pools: its import takes longer than rating a small one.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayeselo.arrays import Floats
from bayeselo.pairs import Pairs

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import SuperLU

LARGEST_DENSE = 300
_MOST_CONJUGATE_GRADIENT_STEPS = 150


class Laplacian:
    def __init__(self, pairs: Pairs, weights: Floats) -> None:
        self.pairs = pairs
        self.weights = weights
        self.diagonal = pairs.sum_by_player(weights, weights)
        self._needs_factors = False

    def solve(self, targets: Floats, tolerance: float) -> Floats:
        """Solve for each column of `targets`, to at least this relative residual."""
        if self.pairs.players <= LARGEST_DENSE:
            return self.centred(np.asarray(np.linalg.solve(self.lifted(), targets)))
        targets = self.centred(targets)
        solutions = None if self._needs_factors else self._conjugate_gradients(targets, tolerance)
        if solutions is None:
            # The graphs that stall conjugate gradients are long and thin, and those factorise cheaply.
            self._needs_factors = True
            solutions = self._factors.solve(targets)
        return self.centred(solutions)

    def times(self, columns: Floats) -> Floats:
        product: Floats = self.diagonal[:, None] * columns
        product -= np.asarray(self._upper @ columns)
        product -= np.asarray(self._upper.T @ columns)
        return product

    def centred(self, columns: Floats) -> Floats:
        return np.column_stack([self.pairs.centred(column) for column in columns.T])

    @property
    def lift(self) -> float:
        return float(self.diagonal.mean()) / self.pairs.players

    def lifted(self) -> Floats:
        """The dense matrix, made invertible by adding `lift` to every entry within a group."""
        pairs = self.pairs
        matrix = np.zeros((pairs.players, pairs.players))
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = -self.weights
        np.fill_diagonal(matrix, self.diagonal)
        np.add(matrix, self.lift, out=matrix, where=pairs.groups[:, None] == pairs.groups)
        return matrix

    def _conjugate_gradients(self, targets: Floats, tolerance: float) -> Floats | None:
        """All columns at once, which SciPy's routine cannot do. None if it stalls."""
        solutions, residuals = np.zeros_like(targets), targets.copy()
        directions = residuals / self.diagonal[:, None]
        errors = _column_products(residuals, directions)
        goals = errors * tolerance**2
        tiny = np.finfo(float).tiny
        for _ in range(_MOST_CONJUGATE_GRADIENT_STEPS):
            if (errors <= goals).all():
                return solutions
            images = self.times(directions)
            lengths = (errors > goals) * errors / np.maximum(_column_products(directions, images), tiny)
            solutions += lengths * directions
            residuals -= lengths * images
            scaled = residuals / self.diagonal[:, None]
            previous, errors = errors, _column_products(residuals, scaled)
            directions *= errors / np.maximum(previous, tiny)
            directions += scaled
        return None

    @cached_property
    def _upper(self) -> "csr_array[np.float64]":
        from scipy.sparse import csr_array

        pairs = self.pairs
        return csr_array((self.weights, pairs.second, pairs.row_starts), shape=(pairs.players, pairs.players))

    @cached_property
    def _factors(self) -> "SuperLU[np.float64]":
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        # Tying one player of each group to zero picks one of the solutions.
        tied = self.diagonal.copy()
        tied[np.unique(self.pairs.groups, return_index=True)[1]] *= 2
        matrix = (diags_array(tied) - self._upper - self._upper.T).tocsc()
        return splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _column_products(one: Floats, other: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", one, other)
    return products
