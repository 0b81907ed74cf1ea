"""The floor of any game's ladder."""

import random
from typing import Any

from arena_client import Bot


class AnyGame(Bot):
    """Acts at random."""

    def act(self, observation: Any, actions: list[str]) -> str:
        return random.choice(actions)
