"""The strongest house bot for Trails."""

from functools import reduce
from itertools import product
from operator import or_

from arena_client.house.trails.grid import Grid
from arena_client.house.trails.rambler import Rambler

_NEAR_MOVES = 5
_OPEN_SIDE_COST = 1.5
"""Keeping to the walls leaves the rest of its room in one piece."""


class Settler(Rambler):
    """A bot that claims the cells which it can reach first, whatever the others do next."""

    def worth(self, grid: Grid, cell: int) -> float:
        near, choices = grid.around(cell, _NEAR_MOVES), []
        for head in grid.other_heads:
            cells = list(grid.safe_moves(head).values())
            # A head that is far away is taken to go every way at once, which saves trying each.
            choices.append(cells if sum(cells) & near else [sum(cells)])
        worst = min(_lead(grid, cell, reduce(or_, replies, 0)) for replies in product(*choices))
        return worst - _OPEN_SIDE_COST * grid.around(cell).bit_count()


def _lead(grid: Grid, cell: int, other_heads: int) -> float:
    if cell & other_heads:
        return -grid.free.bit_count() / 4
    mine, theirs = grid.reached_first(cell, other_heads)
    return grid.room_in(mine | cell) - grid.room_in(theirs) / (4 * len(grid.other_heads))
