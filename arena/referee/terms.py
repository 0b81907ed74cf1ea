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

    @classmethod
    def from_json(cls, game_name: str, stored: Json) -> "Terms":
        return cls(
            msgspec.convert(stored["game"], game_class(game_name)), msgspec.convert(stored["timing"], Timing)
        )

    def as_json(self) -> Json:
        return {"game": public_settings(self.game), "timing": msgspec.to_builtins(self.timing)}
