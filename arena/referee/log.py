"""What a game is made of."""

from enum import StrEnum
from typing import NamedTuple

from arena.model import Json, Side


class Verb(StrEnum):
    TAKE = "take"
    ACCEPT = "accept"
    """The same by a client that polls, which nobody may take the game from after a restart."""
    READY = "ready"
    ACT = "act"
    ACT_AND_HOLD = "hold"
    """An action after which the player presses the clock separately."""
    PRESS = "press"
    DEAL = "deal"
    """The server's own action: a move of the opening, or an outcome of chance."""


class Event(NamedTuple):
    """One line of a game's log. Replaying the lines restores the game."""

    verb: Verb
    side: Side | None
    action: str | None = None
    seconds: float = 0.0
    """The time charged to the side since its previous event."""


class Step(NamedTuple):
    """One action as its player knows it."""

    number: int
    observation: Json
    action: str
    result: Json
