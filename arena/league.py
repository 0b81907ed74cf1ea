"""A league: a game and every setting of how it is played and rated."""

from dataclasses import dataclass

import msgspec

from arena.games import Game, game_class, public_settings
from arena.games.unrefereed import Unrefereed
from arena.matchmaking import ScheduleSettings
from arena.model import Json
from arena.ratings import RuleSet
from arena.referee import Referee, Timing


@dataclass(frozen=True, slots=True)
class League:
    name: str
    game_name: str
    game: Game
    rules: str
    rule_set: RuleSet
    timing: Timing
    schedule: ScheduleSettings
    house_bots: tuple[str, ...]
    house_bot_games: int
    config: Json
    """The table of settings that it was made from."""

    @property
    def is_refereed(self) -> bool:
        return not isinstance(self.game, Unrefereed)

    def terms(self) -> Json:
        """What is stored with each game, so that a later change of config cannot alter it."""
        return {"game": public_settings(self.game), "timing": msgspec.to_builtins(self.timing)}


def referee_for(game_name: str, terms: Json) -> Referee:
    game = msgspec.convert(terms["game"], game_class(game_name))
    return Referee(game, msgspec.convert(terms["timing"], Timing))
