"""The linear model behind the means.

A side's points are its side's own mean, plus its entrant's strength, plus a share of each other entrant's.
The shares are how the sides' points vary together: -1 for the opponent in a zero-sum game, 1 for a partner,
and 0 for a side that makes no difference. With errors that vary together in the same way, generalised least
squares comes to this: every entrant and every side is expected to have the total of points that it has.
"""

from collections.abc import Sequence

import numpy as np

from bayeselo.arrays import Floats, Ints

_NEGLIGIBLE = 1e-10


class Games:
    """Games that all have the same number of sides, in arrays by game and side."""

    def __init__(self, players: Ints, points: Floats) -> None:
        self.players, self.points = players, points
        self.deviations: Floats = points - points.mean(axis=0)
        self.shares = _shares(self.deviations)

    def information(self, size: int) -> Floats:
        """Its part of the normal equations' matrix, with the sides' own means eliminated."""
        matrix = np.zeros(size * size)
        for side, shares in enumerate(self.shares):
            cells = self.players[:, side, None] * size + self.players
            np.add.at(matrix, cells.ravel(), np.tile(shares, len(cells)))
        sat = np.array([np.bincount(column, minlength=size) for column in self.players.T])
        information: Floats = matrix.reshape(size, size) - sat.T @ self.shares @ sat / len(self.players)
        return information

    def residuals(self, strengths: Floats) -> Floats:
        expected = strengths[self.players] @ self.shares
        residuals: Floats = self.deviations - expected + expected.mean(axis=0)
        return residuals


class Solution:
    """The players' strengths, and what the games leave open about them."""

    def __init__(self, parts: Sequence[Games], size: int) -> None:
        totals = sum(np.bincount(part.players.ravel(), part.deviations.ravel(), size) for part in parts)
        values, vectors = np.linalg.eigh(sum(part.information(size) for part in parts))
        is_known = values > _NEGLIGIBLE * max(1, values[-1])
        self.known: Floats = vectors[:, is_known] / np.sqrt(values[is_known])
        """Times its own transpose, this is the strengths' covariance where a game's error has variance 1."""
        self.unknown: Floats = vectors[:, ~is_known]
        """The differences that no game shows, such as that between two who were always partners."""
        self.strengths: Floats = self.known @ (self.known.T @ totals)


def linked_groups(parts: Sequence[Games], size: int) -> Ints:
    """Each player's group, from 0 for the largest. All who played alone are in one."""
    met = np.eye(size, dtype=bool)
    for part in parts:
        hosts = part.players[:, :1] if part.players.shape[1] > 1 else part.players[:1]
        met[hosts, part.players] = met[part.players, hosts] = True
    roots = np.full(size, -1)
    for player in range(size):
        reached = np.array([player])
        while len(reached := reached[roots[reached] < 0]):
            roots[reached] = player
            reached = np.flatnonzero(met[reached].any(axis=0))
    _, groups, sizes = np.unique(roots, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]


def _shares(deviations: Floats) -> Floats:
    """The covariance of the sides' points, scaled so that a side's own is 1 on average.

    It is drawn towards one in which all sides are alike, as far as chance explains the difference (Ledoit and
    Wolf's shrinkage). That keeps a zero sum and shared points exact.
    """
    games, sides = deviations.shape
    if not (spread := deviations.std()):
        return np.eye(sides)
    scaled = deviations / spread
    found = scaled.T @ scaled / games
    alike = np.full((sides, sides), (found.sum() - sides) / max(1, sides * (sides - 1)))
    np.fill_diagonal(alike, 1)
    chance = max(0, np.mean(np.sum(scaled**2, axis=1) ** 2) - np.sum(found**2)) / games
    difference = np.sum((found - alike) ** 2)
    shares: Floats = alike if chance >= difference else found + chance / difference * (alike - found)
    return shares
