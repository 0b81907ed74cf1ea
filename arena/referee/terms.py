"""The terms on which a game is played."""

from typing import NamedTuple

import msgspec

from arena.games import Game, game_class, public_settings
from arena.model import Json
from arena.referee.timing import Timing


class Terms(NamedTuple):
    """The rules and the clock of a game. They are stored with it, out of a later config's reach."""

    game: Game
    timing: Timing
    by_points: bool = False
    """Whether its points are rated, so that it is played to its end however many sides go out."""

    @classmethod
    def from_json(cls, game_name: str, stored: Json) -> "Terms":
        game = msgspec.convert(stored["game"], game_class(game_name))
        return cls(game, msgspec.convert(stored["timing"], Timing), stored.get("by_points", False))

    def as_json(self) -> Json:
        terms: Json = {"game": public_settings(self.game), "timing": msgspec.to_builtins(self.timing)}
        return terms | {"by_points": True} if self.by_points else terms
