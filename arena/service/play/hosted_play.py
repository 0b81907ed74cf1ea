"""What the scheduler asks of the part that plays hosted bots on runners."""

from collections.abc import Collection
from typing import Protocol

from arena.model import Entrant
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Player


class HostedPlay(Protocol):
    def refresh(self, players: Collection[Player]) -> None:
        """Note a change to these players, and mark those that are hosted."""

    def start_urgent(self) -> None:
        """Give slots to what comes before any new game."""

    def has_room(self, entrants: Collection[Entrant]) -> bool:
        """Whether each hosted side of a game between these entrants can have a slot now."""

    def start_games(self, *, is_open: bool) -> Player | None:
        """Fill the slots that tournaments have left. Returns who should keep a slot free for the next."""

    def add(self, game: LiveGame) -> None:
        """Play the hosted sides of a game. They are in no player's `slots`, out of any client's reach."""

    def remove(self, game: LiveGame) -> None: ...
