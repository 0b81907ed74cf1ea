"""What a spectator may know of a game at one moment."""

import asyncio
from typing import NamedTuple

from arena.model import SIDES, Ending
from arena.service.games.listing import GameListing, turn_number
from arena.service.play.live_game import LiveGame


class GameSnapshot(NamedTuple):
    is_public: bool
    ending: Ending | None
    turn: int
    events: int = 0
    """How much of the log is on disk."""
    clocks: list[float] | None = None
    running: int | None = None
    """The side whose clock runs."""


async def first_snapshot(listing: GameListing, game: LiveGame) -> GameSnapshot:
    """A snapshot, at once for a running game with secrets: a wait would show that someone is acting."""
    if not game.referee.game.perfect_information and game in listing.taken_up():
        [running] = listing.describe([game])
        return GameSnapshot(is_public=True, ending=None, turn=running.turn)
    return await snapshot_of(game)


async def snapshot_of(game: LiveGame) -> GameSnapshot:
    """A snapshot of the game when it is next stored."""
    seen: asyncio.Future[GameSnapshot] = asyncio.get_running_loop().create_future()

    def look() -> None:
        if not seen.cancelled():
            seen.set_result(_snapshot(game))

    game.when_stored(look)
    return await seen


def _snapshot(game: LiveGame) -> GameSnapshot:
    referee, clock = game.referee, game.referee.clock
    return GameSnapshot(
        is_public=referee.ending.is_result if referee.ending else game.is_shown_to_all,
        ending=referee.ending,
        turn=turn_number(referee),
        events=len(referee.log),
        clocks=[game.seconds_left(side) for side in SIDES] if clock.control else None,
        running=clock.side if referee.started and not game.is_paused else None,
    )
