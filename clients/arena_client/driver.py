"""What stands between the protocol's messages and one kind of bot."""

import json
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]
Clock = float | None
"""The seconds that a side has left, or None if it has no clock or that is not told."""
MAX_ACTION_BYTES = 64 * 1024


class IllegalAction(ValueError):
    """The bot chose something that was not on offer."""


def checked_action(action: object, actions: Sequence[str] | None) -> str:
    """The action as it is sent. Where there is no list, a dict, a list or a number becomes JSON."""
    if actions is None:
        return _free_form(action)
    if not isinstance(action, str) or action not in actions:
        raise IllegalAction(f"{reprlib.repr(action)} is not among the strings on offer")
    return action


def _free_form(action: object) -> str:
    if action is None:
        raise IllegalAction("None is not a string, a dict, a list or a number")
    try:
        text = action if isinstance(action, str) else json.dumps(action, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise IllegalAction(f"{reprlib.repr(action)} cannot be sent as JSON ({error})") from None
    if size > MAX_ACTION_BYTES:
        raise IllegalAction(f"it has {size:,} bytes, and the most is {MAX_ACTION_BYTES:,}")
    return text


class BotFailure(Exception):
    """A bot's program has let it down. The message continues "the bot ..."."""

    def __init__(self, what: str, details: Sequence[str] = ()) -> None:
        super().__init__(what)
        self.details = list(details)


class Driver(Protocol):
    """Plays one game with one bot.

    Each action is `observe`, `choose`, `learn`. An action that is replayed from `steps` has no `choose`,
    and one that is refused has another. A driver for any game has a method `note_turn`, which gets the whole
    `turn` before `choose`, and takes None for `actions`.
    A driver may have an attribute `evaluation`, which holds the score and depth behind its last choice.
    After `learn`, its attribute `while_we_wait` may hold a function to call until the next message comes.
    """

    def start(self, message: Json) -> None:
        """Takes the server's `start` message, to which the client has added `username` and `game_name`."""

    def observe(self, observation: Any) -> None:
        """Takes what the bot may know before it acts."""

    def choose(self, actions: Sequence[str], seconds_left: Clock, opponent_seconds: Clock = None) -> str:
        """Returns one of `actions`, or raises `IllegalAction`."""

    def learn(self, action: str, result: Any) -> None:
        """Takes what came of the action."""

    def end(self, message: Json) -> None:
        """Takes the server's `end` message."""


def answer_turn(driver: Driver, turn: Json) -> str:
    """The driver's action for a `turn` that it has observed."""
    if note_turn := getattr(driver, "note_turn", None):
        note_turn(turn)
    return driver.choose(turn["actions"], turn["seconds_left"], turn.get("opponent_seconds_left"))


def delay_of(start: Json) -> float:
    """The free seconds of each turn, which `seconds_left` leaves out."""
    return float((start.get("clock") or {}).get("delay", 0))


@dataclass(frozen=True)
class LoadedBot:
    """A bot that is ready to play any number of games."""

    game: str | None
    """The game that it plays, as the server names it, `LIBRARY_GAMES`, or None if it plays any."""
    new_driver: Callable[[], Driver]
    """Makes a new instance of the bot, with its driver."""
    check_imports: Callable[[], None] = lambda: None
    """Raises `ClientError` if the bot has since imported another version of one of its own modules."""
    keeps_process: bool = False
    """Whether a process that has finished a game with it is given the next, to keep an engine running."""
    has_arguments: bool = False
    """Whether `new_driver` passes on arguments of the user's, which only calling it can show to be wrong."""
