"""What spectators may read of a league's games: lists and downloads."""

from arena.store.games import Finished, GameFilter, PlayerOutcome

__all__ = ["Finished", "GameFilter", "PlayerOutcome"]
