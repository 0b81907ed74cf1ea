"""Results put straight into a running league, for the tests of the pages that show them."""

import html
import re

import msgspec
import trio
from msgspec.structs import replace

from arena.model import Entrant, Kind
from arena.ratings import Details, Result, Seat, Source, State
from arena.store.results import results_numbered
from arena.store.schema.base import core
from arena.store.schema.games import GameRow, SeatRow
from tests.stored_accounts import stored_account

DAY = 24 * 3600


def service_of(arena):
    return arena.node.owned["rbc"]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


async def text_of(arena, path, status=200):
    """Once the standings have caught up."""
    await rated(arena)
    response = await arena.anyone.raw("GET", path)
    assert response.status_code == status, path
    return words(response.text)


async def rated(arena):
    service = service_of(arena)
    await service.loaded.wait()
    for _ in range(2):
        arena.clock.jump(0.25)
        await trio.sleep(0.002)
        await service.counter.book.ask(lambda book: None)


async def keep_league(arena, **settings):
    """Starts afresh, with other settings for the league."""
    await arena.stop()
    arena.path, arena.leagues = arena.path.with_name("other.sqlite3"), {"rbc": settings}
    await arena.start()


async def report(arena, scores, *, at=None, faction="", state=State.CONFIRMED, **details):
    """`scores` is by the humans' names."""
    service = service_of(arena)
    await service.loaded.wait()
    accounts = [stored_account(arena.engine, name) for name in scores]
    seats = tuple(Seat(Entrant(each, Kind.HUMAN), scores[each.name], faction) for each in accounts)
    at = at or service.context.timekeeper.now()
    result = Result(service.games.next_number(), at, seats, Details(**details), Source.REPORTED, state)
    match = {"number": result.number, "game": "none", "terms": {}, "origin": "ladder", "reason": "reported"}
    match |= {"scheduled_at": at, "ended_at": at, "source": "reported", "state": str(state)}
    with arena.engine.begin() as connection:
        connection.execute(
            core(GameRow).insert().values(league="rbc", details=msgspec.to_builtins(result.details), **match)
        )
        for position, seat in enumerate(seats):
            who = {"account_id": seat.entrant.account.id, "kind": "human", "version": 0, "faction": faction}
            place = {"league": "rbc", "match_number": result.number, "position": position}
            ended = {"score": seat.score, "ended_at": at, "reason": result.details.finish}
            connection.execute(core(SeatRow).insert().values(**ended, **place, **who))
    service.counter.enter(result)


async def void(arena, number):
    await service_of(arena).loaded.wait()
    [old] = results_numbered(arena.engine, "rbc", [number])
    with arena.engine.begin() as connection:
        connection.execute(core(GameRow).update().filter_by(number=number).values(state="voided"))
    service_of(arena).counter.amend(old, replace(old, state=State.VOIDED))
