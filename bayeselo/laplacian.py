"""Linear systems in the negative Hessian, which is a weighted graph Laplacian.

It is singular once for each group, since only gaps matter. Every solution here has mean zero in each group.
SciPy is imported only for large pools: its import takes longer than rating a small one.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bayeselo.arrays import Floats, Ints
from bayeselo.pairs import Pairs

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

    from bayeselo.factors import Factors

_Operator = Callable[[Floats], Floats]

LARGEST_DENSE = 300
_MOST_CONJUGATE_GRADIENT_STEPS = 300
_QUICK_STEPS = 30


class Laplacian:
    def __init__(self, pairs: Pairs, weights: Floats, similar: "Laplacian | None" = None) -> None:
        """`similar` is the same pool before its latest games and players. Its factors speed up `solve`."""
        self.pairs = pairs
        self.weights = weights
        self.diagonal = pairs.sum_by_player(weights, weights)
        self._needs_factors = False
        self._similar_factors = _factors_of(similar)

    def reweighted(self, weights: Floats) -> "Laplacian":
        """The same graph with other weights, and with what was learnt about how to solve it."""
        other = Laplacian(self.pairs, weights)
        other._needs_factors, other._similar_factors = self._needs_factors, self._similar_factors
        return other

    def solve(self, targets: Floats, tolerance: float, rough_inverse: _Operator | None = None) -> Floats:
        """Solve for each column of `targets`, to at least this relative residual.

        A `rough_inverse` that is better than the diagonal's saves iterations.
        """
        if self.pairs.players <= LARGEST_DENSE:
            return self.centred(np.asarray(np.linalg.solve(self.lifted(), targets)))
        targets = self.centred(targets)
        rough_inverse = rough_inverse or self._rough_inverse
        solutions = (
            None if self._needs_factors else self._conjugate_gradients(targets, tolerance, rough_inverse)
        )
        if solutions is None:
            # The graphs that stall conjugate gradients are long and thin, and those factorise cheaply.
            self._needs_factors = True
            solutions = self._factors.solve(targets)
        return self.centred(solutions)

    def is_thin(self) -> bool:
        """Whether solving goes by factors, which makes further solves cheap."""
        self.solve(self.units(np.zeros(1, np.int64)), 1e-8)
        return self._needs_factors

    def factorise_unless_quick(self, similar: "Laplacian | None") -> None:
        """Solves by factors from now on, unless the pool is so well mixed that they would be dense."""
        probe = self.units(np.zeros(1, np.int64))
        if self._conjugate_gradients(probe, 1e-8, self._rough_inverse, _QUICK_STEPS) is None:
            self._needs_factors = True
            self._similar_factors = _factors_of(similar)

    def refined(self, target: Floats, solution: Floats, imbalance: float) -> Floats:
        """The solution, improved until its residuals add up to about `imbalance`.

        A small relative residual can hide a large error in the gap between two barely linked crowds.
        """
        if self.pairs.players <= LARGEST_DENSE:
            return solution
        residual = target[:, None] - self.times(solution[:, None])
        total = float(np.abs(residual).sum())
        return solution if total <= imbalance else solution + self.solve(residual, imbalance / total)[:, 0]

    def times(self, columns: Floats) -> Floats:
        product: Floats = self.diagonal[:, None] * columns
        product -= np.asarray(self._upper @ columns)
        product -= np.asarray(self._lower @ columns)
        return product

    def centred(self, columns: Floats) -> Floats:
        if len(self.pairs.group_sizes) == 1:
            centred: Floats = columns - columns.mean(axis=0)
            return centred
        return np.column_stack([self.pairs.centred(column) for column in columns.T])

    def units(self, chosen: Ints) -> Floats:
        """The targets whose solutions are these players' columns of the covariance."""
        columns = np.zeros((self.pairs.players, len(chosen)))
        columns[chosen, np.arange(len(chosen))] = 1
        return self.centred(columns)

    def sparse(self) -> "csr_array[np.float64]":
        from scipy.sparse import diags_array

        return diags_array(self.diagonal, format="csr") - self._upper - self._lower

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

    def _rough_inverse(self, columns: Floats) -> Floats:
        rough: Floats = columns / self.diagonal[:, None]
        if factors := self._similar_factors:
            rough[: factors.size] = factors.solve(columns[: factors.size])
        return rough

    def _conjugate_gradients(
        self,
        targets: Floats,
        tolerance: float,
        rough_inverse: _Operator,
        most_steps: int = _MOST_CONJUGATE_GRADIENT_STEPS,
    ) -> Floats | None:
        """Solve all columns at once, which SciPy's routine cannot do. Returns None if it stalls."""
        solutions, residuals = np.zeros_like(targets), targets.copy()
        directions = rough_inverse(residuals)
        errors = _column_products(residuals, directions)
        goals = errors * tolerance**2
        tiny = np.finfo(float).tiny
        for _ in range(most_steps):
            if (errors <= goals).all():
                return solutions
            images = self.times(directions)
            lengths = (errors > goals) * errors / np.maximum(_column_products(directions, images), tiny)
            solutions += lengths * directions
            residuals -= lengths * images
            scaled = rough_inverse(residuals)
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
    def _lower(self) -> "csc_array[np.float64]":
        return self._upper.T

    @cached_property
    def _factors(self) -> "Factors":
        from scipy.sparse import diags_array

        from bayeselo.factors import Factors

        # Tying one player of each group to zero picks one of the solutions.
        tied = np.zeros(self.pairs.players)
        tied[np.unique(self.pairs.groups, return_index=True)[1]] = 1
        matrix = (self.sparse() + diags_array(tied * self.diagonal)).tocsc()
        return Factors(matrix, self._similar_factors)


def _factors_of(laplacian: Laplacian | None) -> "Factors | None":
    return laplacian._factors if laplacian and laplacian._needs_factors else None


def _column_products(one: Floats, other: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", one, other)
    return products
