"""What the referee asks of a game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from arena.model import Ending, Json, Side


class IllegalAction(ValueError):
    """The action is malformed or not allowed now. The message must not depend on hidden information."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the side to act is told."""

    observation: Json
    actions: Sequence[str]


class State(Protocol):
    """One game in progress. The same actions must always lead to the same state: games are stored as logs."""

    @property
    def to_act(self) -> Side:
        """Who acts next. A turn lasts for as long as this stays the same."""

    @property
    def ending(self) -> Ending | None:
        """How the rules ended the game, if they have."""

    def prompt(self) -> Prompt:
        """What the side to act may know and do."""

    def apply(self, action: str) -> Json:
        """Play an action and return what its player learns, or raise IllegalAction and change nothing."""


class Game(Protocol):
    """A game's rules: a frozen dataclass or msgspec Struct whose fields are its league settings."""

    title: ClassVar[str]
    side_names: ClassVar[tuple[str, str]]
    advantage: ClassVar[float]
    """BayesElo's first-move advantage, until a league has enough games to fit its own."""
    drawelo: ClassVar[float]
    """Likewise its draw constant."""
    house_bots: ClassVar[Mapping[str, str]]
    """By name, what to pass to `arena-bot connect`."""

    def new_state(self) -> State: ...
