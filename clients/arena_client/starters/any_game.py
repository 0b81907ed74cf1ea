"""A bot for any game. One instance plays one game."""

import random
from typing import Any

from arena_client import Bot


class MyBot(Bot):
    game = None

    def act(self, observation: Any, actions: list[str] | None) -> Any:
        """Returns one of the actions. Print the observation to see what this game tells you."""
        if actions is None:  # This turn has no list: return a string, a dict, a list or a number.
            return self.default
        return random.choice(actions)
