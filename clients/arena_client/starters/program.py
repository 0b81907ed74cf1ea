"""A bot that speaks JSON lines. One process plays one game. Log to standard error only."""

import json
import random
import sys
from typing import Any


def choose(observation: Any, actions: list[str]) -> str:
    return random.choice(actions)


def send(**message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            # In a resumed game, message["steps"] holds what you have seen and done so far.
            send(type="ready")
        elif message["type"] == "turn":
            # A turn without a list takes any string or JSON, and has a default.
            actions = message["actions"] or [message["default"]]
            action = choose(message["observation"], actions)
            send(type="act", number=message["number"], action=action)
