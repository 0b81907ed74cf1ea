"""What stands between the protocol's messages and one kind of bot."""

from collections.abc import Sequence
from typing import Any, Protocol

Json = dict[str, Any]


class IllegalAction(ValueError):
    """The bot chose something that was not on offer."""


class Driver(Protocol):
    """Plays one game with one bot.

    Each action is `observe`, `choose`, `learn`. An action that is replayed from `steps` has no `choose`.
    """

    def start(self, message: Json) -> None:
        """Takes the server's `start` message."""

    def observe(self, observation: Any) -> None:
        """Takes what the bot may know before it acts."""

    def choose(self, actions: Sequence[str], seconds_left: float | None) -> str:
        """Returns one of `actions`, or raises `IllegalAction`. With no clock, `seconds_left` is None."""

    def learn(self, action: str, result: Any) -> None:
        """Takes what came of the action."""

    def end(self, message: Json) -> None:
        """Takes the server's `end` message."""
