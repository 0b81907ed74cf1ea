"""What spectators may read of a league's games: lists and downloads."""

from arena.store.games import Finished, GameFilter
from arena.store.latest_games import GameSearch, PlayerOutcome

__all__ = ["Finished", "GameFilter", "GameSearch", "PlayerOutcome"]
