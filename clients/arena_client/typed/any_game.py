"""A bot that works with the protocol's own observations and actions, and so can play any game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from arena_client.driver import Clock, Json, checked_action


class Bot(ABC):
    """The base class of a bot for any game. One instance plays one game. Only `act` is required.

    Each action calls `observe`, `act` and `acted`, in that order. The attributes are set before `start`.
    Add a method `while_we_wait()` to think on the opponent's time.
    """

    game: ClassVar[str | None] = None
    """Name the game, as in "openspiel:connect_four", and the bot joins only a league that plays it."""
    side: str
    opponent: str
    settings: Json
    """The league's settings for the game."""
    seconds_left: float
    """Your clock when you were last asked to act; infinite with no clock."""

    def start(self) -> None:  # noqa: B027
        """Prepare for the game, which is about to begin. Your clock is not running yet."""

    def observe(self, observation: Any) -> None:  # noqa: B027
        """Remember what you are told. Unlike `act`, this is called again when a game is resumed."""

    @abstractmethod
    def act(self, observation: Any, actions: list[str]) -> str:
        """Choose one of `actions`."""

    def acted(self, action: str, result: Any) -> None:  # noqa: B027
        """Learn what came of the action."""

    def end(self, score: float | None, reason: str) -> None:  # noqa: B027
        """Learn your score: 1 for a win, 0.5 for a draw, 0 for a loss, or None if there is no result."""


class AnyGameDriver:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._observation: Any = None
        self.while_we_wait = getattr(bot, "while_we_wait", None)

    def start(self, message: Json) -> None:
        bot = self._bot
        bot.side = message["side"]
        bot.opponent = message["opponent"]["name"]
        bot.settings = message["settings"]
        bot.seconds_left = message["clock"]["seconds"] if message["clock"] else math.inf
        bot.start()

    def observe(self, observation: Any) -> None:
        self._observation = observation
        self._bot.observe(observation)

    def choose(self, actions: Sequence[str], seconds_left: Clock, opponent_seconds: Clock = None) -> str:
        self._bot.seconds_left = math.inf if seconds_left is None else seconds_left
        return checked_action(self._bot.act(self._observation, list(actions)), actions)

    def learn(self, action: str, result: Any) -> None:
        self._bot.acted(action, result)

    def end(self, message: Json) -> None:
        self._bot.end(message["score"], message["reason"])
