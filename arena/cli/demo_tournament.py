"""The tournament that `arena demo` holds among its house bots."""

import trio

from arena.cli.admin.connection import operator_account
from arena.games import DEFAULT_GAME
from arena.model.times import to_the_second
from arena.service.node.node import Node
from arena.service.tournaments.controls import TournamentControls
from arena.service.tournaments.requests import NewTournament

NAME = "house-cup"
PATH = f"/leagues/{DEFAULT_GAME}/tournaments/{NAME}"
START_SECONDS = 45
"""Its games take slots before the ladder's, so it waits until the leaderboard has filled."""
_GAMES_A_PAIR = 20


async def schedule_tournament(node: Node) -> None:
    service = node.owned[DEFAULT_GAME]
    # An account is otherwise made only as its bot starts.
    bots = [await node.accounts.house_account(bot) for bot in service.league.house_bots]
    operator = await trio.to_thread.run_sync(operator_account, node.engine)
    controls = service.parts[TournamentControls]
    assert isinstance(controls, TournamentControls)
    request = NewTournament(
        name=NAME,
        system="round-robin",
        start=to_the_second(node.timekeeper.now() + START_SECONDS),
        games=_GAMES_A_PAIR,
        entrants=tuple(bot.name for bot in bots),
        reason="To show a tournament in the demo.",
    )
    await controls.schedule_tournament(operator, request)
