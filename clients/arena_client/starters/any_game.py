"""A bot for any game. One instance plays one game."""

import random
from typing import Any

from arena_client import Bot


class MyBot(Bot):
    game = None

    def act(self, observation: Any, actions: list[str]) -> str:
        """Returns one of the actions. Print the observation to see what this game tells you."""
        return random.choice(actions)
