"""The middling house bot for Trails."""

from arena_client.house.trails.grid import Grid
from arena_client.house.trails.rambler import Rambler


class Surveyor(Rambler):
    """A bot that keeps clear of other heads, and moves to where it can still reach the most cells."""

    def worth(self, grid: Grid, cell: int) -> float:
        room = grid.reached_first(cell, 0)[0].bit_count()
        return room / 4 if cell & grid.around(sum(grid.other_heads)) else room
