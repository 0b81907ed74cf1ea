"""Plans laps: as many games as entrants, in which each entrant has each side once."""

from collections.abc import Collection, Sequence

import numpy as np
import scipy  # It loads `optimize` at first use, which spares every start of the server.
from numpy.typing import NDArray

from arena.tournaments.rounds import Lap
from arena.tournaments.terms import Seed, by_lot
from bayeselo.arrays import Floats, Ints

_BLOCK = 256
"""A larger field is split by lot for each lap, since the work grows with the cube of its size."""
_SEATS_TO_REVISE = 20_000
_MOST_REVISIONS = 12
_CLASH = 1e9


def laps_for(meetings: int, entrants: int, sides: int) -> int:
    """The laps in which each pair meets about so often, or in which a solo entrant plays so many games."""
    in_a_lap = sides * (sides - 1) / (entrants - 1) if sides > 1 else 1
    return max(1, int(meetings / in_a_lap + 0.5))


def ring_lap(seeds: Sequence[Seed], sides: int, *lot: int) -> Lap:
    """Stands the entrants in a ring by lot, and seats each with the next few. It is the same everywhere."""
    ring = sorted(seeds, key=lambda seed: by_lot(*lot, "lap", seed)) * 2
    return tuple(tuple(ring[start : start + sides]) for start in range(len(seeds)))


def level_laps(
    fields: Sequence[Sequence[Seed]],
    sides: int,
    met: NDArray[np.integer],
    lot: int,
    apart: Collection[tuple[Seed, Seed]] = (),
) -> tuple[Lap, ...]:
    """A lap for each field, such that pairs meet about equally often, counting how often they have `met`.

    Where a pair that is to stay `apart` cannot be parted, that game is left out.
    """
    if sides == 1:
        return tuple(tuple((seed,) for seed in field) for field in fields)
    dice, costs = np.random.default_rng(lot), met.astype(float)
    np.fill_diagonal(costs, _CLASH**1.5)
    for one, other in apart:
        costs[one, other] = costs[other, one] = _CLASH
    laps = [[_first_draft(block, sides, costs, dice) for block in _blocks(field, dice)] for field in fields]
    for _ in range(min(_MOST_REVISIONS, _SEATS_TO_REVISE // max(1, sides * sum(map(len, fields))))):
        for lineups in (block for lap in laps for block in lap):
            for side in range(sides):
                _revise(lineups, side, costs, dice)
    return tuple(
        tuple(tuple(lineup.tolist()) for block in lap for lineup in block if _is_allowed(lineup, costs))
        for lap in laps
    )


def _blocks(field: Sequence[Seed], dice: np.random.Generator) -> list[Ints]:
    return np.array_split(dice.permutation(field), -(-len(field) // _BLOCK))


def _first_draft(block: Ints, sides: int, costs: Floats, dice: np.random.Generator) -> Ints:
    """Fills one side after another, each with the entrants that have met those already seated least."""
    lineups = block[:, None]
    for _ in range(1, sides):
        column = _cheapest(block, lineups, costs, dice)
        _count(costs, column, lineups, 1)
        lineups = np.column_stack([lineups, column])
    return lineups


def _revise(lineups: Ints, side: int, costs: Floats, dice: np.random.Generator) -> None:
    """Seats one side afresh, unless that leaves the meetings less level."""
    others, old = np.delete(lineups, side, axis=1), lineups[:, side].copy()
    _count(costs, old, others, -1)
    best = min(
        _cheapest(old, others, costs, dice), old, key=lambda column: _unevenness(column, others, costs)
    )
    _count(costs, best, others, 1)
    lineups[:, side] = best


def _cheapest(seeds: Ints, others: Ints, costs: Floats, dice: np.random.Generator) -> Ints:
    table = costs[others[:, :, None], seeds].sum(axis=1)
    chosen: Ints = seeds[scipy.optimize.linear_sum_assignment(table + dice.random(table.shape) / 2)[1]]
    return chosen


def _unevenness(column: Ints, others: Ints, costs: Floats) -> float:
    """What seating them would add to the sum of the squares of the pairs' meetings."""
    low, high = np.minimum(column[:, None], others), np.maximum(column[:, None], others)
    cells, added = np.unique(low * len(costs) + high, return_counts=True)
    return float((added * (2 * costs.flat[cells] + added)).sum())


def _count(costs: Floats, column: Ints, others: Ints, meetings: int) -> None:
    np.add.at(costs, (column[:, None], others), meetings)
    np.add.at(costs, (others, column[:, None]), meetings)


def _is_allowed(lineup: Ints, costs: Floats) -> bool:
    return bool(np.count_nonzero(costs[lineup[:, None], lineup] >= _CLASH) == len(lineup))
