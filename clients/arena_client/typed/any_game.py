"""A bot that works with the protocol's own observations and actions, and so can play any game."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from arena_client.driver import Clock, Json, checked_action, delay_of

_T = TypeVar("_T")
_FACTS = "_arena_facts"


class _Fact(Generic[_T]):
    """An attribute that the driver provides. A bot that uses the name for something of its own keeps that."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, bot: object, owner: type | None = None) -> _T:
        try:
            fact: _T = getattr(bot, _FACTS)[self._name]
        except (AttributeError, KeyError):
            raise AttributeError(f"{self._name} is not known yet") from None
        return fact


class Bot(ABC):
    """The base class of a bot for any game. One instance plays one game. Only `act` is required.

    Each action calls `observe`, `act` and `acted`, in that order. The attributes are set before `start`.
    Add a method `while_we_wait()` to think on the opponent's time.
    """

    game: ClassVar[str | None] = None
    """Name the game, as in "openspiel:connect_four", and the bot joins only a league that plays it."""
    side: str
    opponent: str
    """The other player's name in a game of two, and otherwise empty."""
    players = _Fact[list[str]]()
    """Every player's name, by side."""
    side_number = _Fact[int]()
    """Your position in `players`, `points` and `places`."""
    settings: Json
    """The league's settings for the game."""
    seconds_left: float
    """Your clock when you were last asked to act; infinite with no clock."""
    delay = _Fact[float]()
    """The seconds of each turn that are free, before `seconds_left` runs down."""
    default = _Fact[str | None]()
    """In `act`, an action that is sure to be allowed. A turn without a list always has one."""
    refused = _Fact[str | None]()
    """In `act`, why your last answer to this turn was refused, if it was. The third refusal puts you out."""
    points = _Fact[list[float] | None]()
    """In `end`, each side's points. None if there is no result, or the game goes on without you."""
    places = _Fact[list[int] | None]()
    """In `end`, each side's place from 1, or None as for `points`."""

    def start(self) -> None:  # noqa: B027
        """Prepare for the game, which is about to begin. Your clock is not running yet."""

    def observe(self, observation: Any) -> None:  # noqa: B027
        """Remember what you are told. Unlike `act`, this is called again when a game is resumed."""

    @abstractmethod
    def act(self, observation: Any, actions: list[str] | Any) -> Any:
        """Choose one of `actions`. If that is None, return any string, or a dict, a list or a number."""

    def acted(self, action: str, result: Any) -> None:  # noqa: B027
        """Learn what came of the action."""

    def end(self, score: float | None, reason: str) -> None:  # noqa: B027
        """Learn your score, which is None if there is no result.

        It is the share of the others that you placed above, with ties as halves: for two, 1, 0.5 or 0.
        """


class AnyGameDriver:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._observation: Any = None
        self._facts: Json = {"default": None, "refused": None}
        setattr(bot, _FACTS, self._facts)
        self.while_we_wait = getattr(bot, "while_we_wait", None)

    def start(self, message: Json) -> None:
        bot = self._bot
        bot.side = message["side"]
        bot.opponent = message["opponent"]["name"] if message.get("opponent") else ""
        self._facts["delay"] = delay_of(message)
        if "players" in message:  # An older server does not say.
            self._facts["players"] = [player["name"] for player in message["players"]]
            self._facts["side_number"] = message["side_number"]
        bot.settings = message["settings"]
        bot.seconds_left = message["clock"]["seconds"] if message["clock"] else math.inf
        bot.start()

    def observe(self, observation: Any) -> None:
        self._observation = observation
        self._bot.observe(observation)

    def note_turn(self, turn: Json) -> None:
        self._facts.update(default=turn.get("default"), refused=turn.get("refused"))

    def choose(
        self, actions: Sequence[str] | None, seconds_left: Clock, opponent_seconds: Clock = None
    ) -> str:
        self._bot.seconds_left = math.inf if seconds_left is None else seconds_left
        offered = None if actions is None else list(actions)
        return checked_action(self._bot.act(self._observation, offered), actions)

    def learn(self, action: str, result: Any) -> None:
        self._bot.acted(action, result)

    def end(self, message: Json) -> None:
        self._facts.update(points=message.get("points"), places=message.get("places"))
        self._bot.end(message["score"], message["reason"])
