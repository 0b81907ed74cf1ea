"""The weakest house bot, which plays any game."""

import random
from typing import Any

from arena_client import Bot


class AnyGame(Bot):
    """A bot that acts at random, and plays the default where there is no list."""

    def act(self, observation: Any, actions: list[str] | None) -> str | None:
        return random.choice(actions) if actions else self.default
