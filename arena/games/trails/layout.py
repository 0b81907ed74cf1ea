"""Where the sides start and the rocks lie."""

import cmath
from random import Random
from typing import NamedTuple

Cell = tuple[int, int]
"""A column and a row, from 0 at the top left."""

MOVES = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_ROCKS_PER_SIDE = 3
_ROOM = 2
"""No rock is within so many moves of a start."""


class Layout(NamedTuple):
    starts: list[Cell]
    headings: list[str]
    rocks: list[Cell]


def grid_size(players: int) -> int:
    return 11 + 2 * players


def draw_layout(players: int, seed: int) -> Layout:
    """Spaces the sides evenly on a ring, in a random order, with the same rocks around each.

    A square grid makes that exact for two and four sides, and right to the nearest cell for the others.
    """
    chance = Random(seed).random  # The only method whose numbers every version of Python repeats.
    middle = grid_size(players) // 2

    def ring(least: float, most: float) -> list[Cell]:
        radius, turn = middle * (least + (most - least) * chance()), chance()
        points = (cmath.rect(radius, cmath.tau * (turn + side / players)) for side in range(players))
        return [(middle + round(point.real), middle + round(point.imag)) for point in points]

    starts = sorted(ring(0.55, 0.75), key=lambda _: chance())
    rocks: set[Cell] = set()
    for _ in range(_ROCKS_PER_SIDE):
        cells = ring(0.15, 1)
        while any(abs(x - sx) + abs(y - sy) <= _ROOM for x, y in cells for sx, sy in starts):
            cells = ring(0.15, 1)
        rocks.update(cells)
    return Layout(starts, [_inwards(x - middle, y - middle) for x, y in starts], sorted(rocks))


def _inwards(x: int, y: int) -> str:
    """The heading that is nearest to the middle. On a diagonal, it is the one that goes clockwise."""
    return min(
        MOVES, key=lambda to: (MOVES[to][0] * x + MOVES[to][1] * y, MOVES[to][0] * y - MOVES[to][1] * x)
    )
