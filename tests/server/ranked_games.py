"""Finished games of any number of sides, put straight into a running league."""

from types import SimpleNamespace

from arena.model import Ending, Entrant, Kind, Origin, ScheduledGame, places_by
from tests.stored_accounts import stored_account


def bids(players, rules="bayeselo"):
    """The settings of a league, which needs `install_tiny_games`."""
    return {"game": "sealed_bids", "players": players, "rules": rules, "games_to_list": 1}


async def finish(arena, league, points, out=None, reason="game_over"):
    """`points` and the reasons in `out` are by the bots' names."""
    service, out = arena.node.owned[league], out or {}
    await service.loaded.wait()
    lineup = tuple(Entrant(stored_account(arena.engine, name), Kind.BOT, 1) for name in points)
    at = service.context.timekeeper.now()
    scheduled = ScheduledGame(league, service.games.next_number(), Origin.LADDER, at, lineup)
    ending = Ending(
        reason,
        points=list(points.values()),
        places=places_by([(name not in out, own) for name, own in points.items()]),
        out={side: out[name] for side, name in zip(scheduled.sides, points, strict=True) if name in out},
    )
    batch = service.context.journal.batch()
    batch.add_game(scheduled, service.league.game_name, service.league.terms.as_json())
    batch.end_game(scheduled, ending, at)
    await service.context.journal.flushed()
    game = SimpleNamespace(number=scheduled.number, scheduled=scheduled, ended_at=at)
    game.referee, game.entrant = SimpleNamespace(ending=ending), lineup.__getitem__
    service.counter.count_game(game)
