"""From a request to its league, its caller and its game."""

import asyncio

from aiohttp import web

from arena.games.rbc import ReconBlindChess
from arena.model import Account, Refusal
from arena.service.hall import Hall
from arena.service.table import Table
from arena.web.requests import LADDER, authenticate, wait_for

_LEAGUE_AT_ROOT = "rbc"


async def enter(request: web.Request) -> tuple[Hall, Account]:
    account = (await authenticate(request)).account
    halls = request.app[LADDER].halls
    name = request.match_info.get("league", _LEAGUE_AT_ROOT)
    if name in halls and _plays_rbc(halls[name]):
        return halls[name], account
    others = " or ".join(f"/leagues/{name}" for name, hall in halls.items() if _plays_rbc(hall))
    advice = f"End --server-url with {others}." if others else "It has none at all."
    # A 401's body is the only text that the client ever shows its user.
    raise Refusal("unauthorized", f"This server has no RBC league named {name[:40]}. {advice}")


async def stored_table(request: web.Request, hall: Hall) -> Table | None:
    number = int(request.match_info["number"])
    table = hall.tables.at_hand(number) or await wait_for(request, hall.tables.find, number)
    if table:
        await until_stored(table)
    return table


async def until_stored(table: Table) -> None:
    # Another request may have changed the game again before this one is resumed.
    while not table.stored:
        done = asyncio.Event()
        table.when_stored(done.set)
        await done.wait()


def _plays_rbc(hall: Hall) -> bool:
    return isinstance(hall.league.game, ReconBlindChess)
