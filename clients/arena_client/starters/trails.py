"""A bot for Trails. One instance plays one game."""

import random
from typing import Any

from arena_client import Bot

MOVES = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


class MyBot(Bot):
    game = "trails"

    def act(self, observation: Any, actions: list[str]) -> str:
        """Returns a move into a free cell, if there is one. The first action is straight on."""
        grid: list[str] = observation["grid"]  # Rows from the top, in which "." is a free cell.
        x, y = observation["heads"][observation["you"]]

        def is_free(action: str) -> bool:
            column: int = x + MOVES[action][0]
            row: int = y + MOVES[action][1]
            return 0 <= row < len(grid) and 0 <= column < len(grid) and grid[row][column] == "."

        return random.choice(list(filter(is_free, actions)) or actions)
