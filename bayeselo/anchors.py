"""Players whose ratings are given, and the pool as it stands once they are held still.

Anchors cannot move against each other, so in the Hessian they act as one player. That joins their groups.
"""

from functools import cached_property

import numpy as np

from bayeselo import covariance
from bayeselo.arrays import Floats, Ints, sum_by
from bayeselo.laplacian import Laplacian
from bayeselo.pairs import Pairs

# The anchors' node is tied to a spare one, so that it has a pair even if anchors met only each other.
_ANCHORS, _SPARE, _FIRST_FREE = range(3)
# Between anchors that are absurdly far apart, the curvature rounds to nothing.
_LEAST_CURVATURE = 1e-10


class HeldPlayers:
    def __init__(self, pairs: Pairs, anchors: Ints) -> None:
        self.anchors = anchors
        self._pairs = pairs
        self.linked = np.isin(pairs.groups, pairs.groups[anchors])
        """Whether each player's group has an anchor."""
        self._free = self.linked.copy()
        self._free[anchors] = False
        self._nodes = np.where(self._free, np.cumsum(self._free) - 1 + _FIRST_FREE, _ANCHORS)
        size = int(self._free.sum()) + _FIRST_FREE
        one, other = self._nodes[pairs.first], self._nodes[pairs.second]
        self._moving = one != other
        keys = (np.minimum(one, other) * size + np.maximum(one, other))[self._moving]
        keys, self._merged_pair = np.unique(np.append(keys, _SPARE), return_inverse=True)
        self._merged = Pairs(size, keys // size, keys % size)

    @cached_property
    def groups(self) -> Ints:
        """Each player's group, numbered from the largest, with all anchored groups as one."""
        labels = np.where(self.linked, -1, self._pairs.groups)
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-sizes, kind="stable"))[labels]

    def extends(self, earlier: "HeldPlayers") -> bool:
        """Whether everyone in the earlier pool has the same row of `hessian` in this one."""
        return np.array_equal(self._nodes[: len(earlier._nodes)], earlier._nodes)

    def placed(self, strengths: Floats, given: Floats) -> Floats:
        """The strengths with each anchor at its given one, and its group moved along."""
        groups, count = self._pairs.groups, len(self._pairs.group_sizes)
        moves = sum_by(groups[self.anchors], given - strengths[self.anchors], count)
        moves /= np.maximum(np.bincount(groups[self.anchors], minlength=count), 1)
        placed: Floats = strengths + moves[groups]
        placed[self.anchors] = given
        return placed

    def solve(self, hessian: Laplacian, targets: Floats, tolerance: float = 1e-8) -> Floats:
        """Solve the free players' part of `hessian` for each column. Everyone else gets 0."""
        forces = np.zeros((self._merged.players, targets.shape[1]))
        forces[_FIRST_FREE:] = targets[self._free]
        forces[_ANCHORS] = -forces.sum(axis=0)
        solutions = hessian.solve(forces, tolerance)
        from_anchors: Floats = solutions[self._nodes] - solutions[_ANCHORS]
        return from_anchors

    def variances(self, curvature: Floats) -> Floats:
        """The variance of each free player's distance from the anchors. Everyone else gets 0."""
        hessian = self.hessian(curvature)
        with_anchors = hessian.solve(hessian.units(np.array([_ANCHORS])), 1e-8)[:, 0]
        variances = covariance.variances(hessian) - 2 * with_anchors + with_anchors[_ANCHORS]
        # A large group's variances are estimates, whose error must not take one below the least it can be.
        return np.where(self._free, np.maximum(variances, 1 / hessian.diagonal)[self._nodes], 0)

    def hessian(self, curvature: Floats) -> Laplacian:
        """The negative Hessian with the anchors as one player, which is what `solve` takes."""
        weights = np.append(np.maximum(curvature[self._moving], _LEAST_CURVATURE), 1.0)
        return Laplacian(self._merged, sum_by(self._merged_pair, weights, len(self._merged)))
