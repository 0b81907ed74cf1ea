"""Intervals from each player's own likelihood curve: the original program's `exactdist`.

The curve is read at the original's grid points. Unlike the original's, the grid has no ends, and it is
made finer for a player whose whole interval would fall between a few points.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Floats, Ints, split_by, sum_by
from bayeselo.likelihood import Likelihood, shifts
from bayeselo.model import ELO_PER_UNIT, Model

_GRID_STEP = 3000 / 1001 / ELO_PER_UNIT
_LATTICE_STEP = 20 / ELO_PER_UNIT
_BLOCK_PLAYERS = 512
_BLOCK_STEPS = 128
_MOST_POINTS = 8192
_NEGLIGIBLE_LOG = 12.0


def margins(
    likelihood: Likelihood,
    strengths: Floats,
    model: Model,
    deviations: Floats,
    confidence: float,
    *,
    keeps_mean: bool = True,
) -> tuple[Floats, Floats]:
    """How far each interval of one group reaches above and below the player.

    `deviations` are the standard deviations with known opponents, which say where to look.
    """
    players = len(strengths)
    # Moving one player moves the others the opposite way, to keep the mean.
    stretch = players / (players - 1) if keeps_mean else 1.0
    deviations = deviations / stretch
    coarseness = _GRID_STEP / deviations
    halvings = np.where(coarseness > 1, np.ceil(np.log2(4 * coarseness)), 0).astype(np.int64)
    steps = _GRID_STEP / 2.0**halvings
    blocks = _blocks(strengths / steps, halvings)

    tail = (1 - confidence) / 2
    depth = _NEGLIGIBLE_LOG - np.log(tail)
    lower, upper = np.empty((2, players))
    all_curves = _Curves.by_block(likelihood, strengths, model, blocks, stretch)
    for block, curves in zip(blocks, all_curves, strict=True):
        reach = 1.25 * np.sqrt(2 * depth) * deviations[block]
        points, masses = _masses(curves, strengths[block], reach, steps[block[0]], depth)
        lower[block] = _quantile(points, masses, tail)
        upper[block] = _quantile(points[::-1], masses[:, ::-1], tail)
    return upper - strengths, strengths - lower


def _blocks(positions: Floats, halvings: Ints) -> list[Ints]:
    """Players who are close enough to share one stretch of one grid."""
    bands = np.floor(positions / _BLOCK_STEPS).astype(np.int64)
    return [
        band[start : start + _BLOCK_PLAYERS]
        for band in split_by(bands * (halvings.max() + 1) + halvings)
        for start in range(0, len(band), _BLOCK_PLAYERS)
    ]


@dataclass(frozen=True, eq=False)
class _Curves:
    """The log-likelihoods of a block of players, each as a function of that player's strength.

    Every contest adds the same curve, log(1 + e^x), shifted by the opponent's strength. With the weights
    spread over a lattice of shifts, one matrix product gives all the curves.
    """

    lattice: Floats
    weights: Floats
    wins: Floats
    stretch: float

    @staticmethod
    def by_block(
        likelihood: Likelihood, strengths: Floats, model: Model, blocks: list[Ints], stretch: float
    ) -> "Iterator[_Curves]":
        pairs = likelihood.pairs
        block_of = np.empty(pairs.players, np.min_scalar_type(len(blocks)))
        row_of = np.empty(pairs.players, np.int64)
        for number, block in enumerate(blocks):
            block_of[block], row_of[block] = number, np.arange(len(block))
        as_first, as_second = (_by_block(block_of[side], len(blocks)) for side in (pairs.first, pairs.second))
        for block, leading, trailing in zip(blocks, as_first, as_second, strict=True):
            player = np.concatenate([pairs.first[leading], pairs.second[trailing]])
            opponent = np.concatenate([pairs.second[leading], pairs.first[trailing]])
            # Seen from the second player, the four contests come in reverse.
            weights = np.hstack(
                [likelihood.weights.take(leading, axis=1), likelihood.weights.take(trailing, axis=1)[::-1]]
            )
            centres = strengths[opponent] + (stretch - 1) * strengths[player]
            lattice, spread = _spread(row_of[player], len(block), centres, weights, shifts(model))
            yield _Curves(lattice, spread, likelihood.wins[block], stretch)

    def at(self, points: Floats) -> Floats:
        positions = self.stretch * points
        logs: Floats = np.outer(self.wins, positions)
        logs -= self.weights @ np.logaddexp(0, positions - self.lattice[:, None])
        return logs


def _by_block(labels: NDArray[Any], blocks: int) -> list[Ints]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=blocks))[:-1])


def _spread(
    rows: Ints, height: int, centres: Floats, weights: Floats, offsets: Floats
) -> tuple[Floats, Floats]:
    """Share each weight among the three nearest lattice points, by quadratic interpolation."""
    origin = centres.min() - offsets.max() - 2 * _LATTICE_STEP
    width = int((centres.max() - offsets.min() - origin) / _LATTICE_STEP) + 4
    positions = (centres - origin) / _LATTICE_STEP + rows * width
    total, first_moment, second_moment = moments = np.zeros((3, height * width))
    for offset, weight in zip(offsets, weights, strict=True):
        remainder = positions - offset / _LATTICE_STEP
        nearest = (remainder + 0.5).astype(np.int64)
        remainder -= nearest
        for moment in moments:
            moment += sum_by(nearest, weight, height * width)
            weight *= remainder
    spread = total - second_moment
    spread[1:] += (second_moment + first_moment)[:-1] / 2
    spread[:-1] += (second_moment - first_moment)[1:] / 2
    spread = spread.reshape(height, width)
    used = spread.any(axis=0)
    return origin + _LATTICE_STEP * np.flatnonzero(used), spread[:, used]


def _masses(
    curves: _Curves, strengths: Floats, reach: Floats, step: float, depth: float
) -> tuple[Floats, Floats]:
    """Grid points that hold every curve down to `depth` below its peak, and each player's mass at them."""
    bottom, top = (strengths - reach).min(), (strengths + reach).max()
    while True:
        # Only a minute prior gives tails long enough to need a coarser grid.
        spacing = step * np.ceil((top - bottom) / step / _MOST_POINTS)
        points = spacing * np.arange(np.floor(bottom / spacing), np.ceil(top / spacing) + 1)
        logs = curves.at(points)
        logs -= logs.max(axis=1, keepdims=True)
        cut_below, cut_above = logs[:, [0, -1]].max(axis=0) > -depth
        if not (cut_below or cut_above):
            masses = np.exp(np.maximum(logs, -2 * depth))
            return points, masses / masses.sum(axis=1, keepdims=True)
        bottom, top = bottom - cut_below * (top - bottom) / 2, top + cut_above * (top - bottom) / 2


def _quantile(points: Floats, masses: Floats, tail: float) -> Floats:
    cumulative = masses.cumsum(axis=1) - masses / 2
    after = (cumulative >= tail).argmax(axis=1)
    rows = np.arange(len(masses))
    reached, before = cumulative[rows, after], cumulative[rows, after - 1]
    quantiles: Floats = points[after] - (points[1] - points[0]) * (reached - tail) / (reached - before)
    return quantiles
