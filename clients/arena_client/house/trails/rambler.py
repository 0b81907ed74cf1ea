"""The weakest house bot for Trails."""

import random
from typing import Any

from arena_client import Bot
from arena_client.house.trails.grid import Grid


class Rambler(Bot):
    """A bot that takes any move that does not hit a wall at once."""

    game = "trails"

    def act(self, observation: Any, actions: list[str]) -> str:
        grid = Grid(observation)
        cells = grid.safe_moves(grid.my_head)
        safe = [action for action in actions if action in cells]
        random.shuffle(safe)
        return max(safe, key=lambda action: self.worth(grid, cells[action]), default=actions[0])

    def worth(self, grid: Grid, cell: int) -> float:
        return 0
