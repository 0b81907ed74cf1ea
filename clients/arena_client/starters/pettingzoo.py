"""A policy for any PettingZoo game. The bot is the last function or class in this file."""

import random
from typing import Any


def policy(observation: Any, agent: str, actions: list[Any]) -> Any:
    """Returns an action, as `env.step` takes it: an int, a NumPy number or an array.

    `observation` is what the environment gives `agent`, with its NumPy arrays. `actions` has the legal
    actions, or one of them if they cannot be listed. You can also ask for `reward` and `info`.
    """
    return random.choice(actions)
