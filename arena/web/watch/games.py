"""One game's page, live or as a replay, and what feeds it."""

import asyncio

import msgspec
from aiohttp import web

from arena.model import Refusal
from arena.ratings import Source
from arena.ratings.verdicts import set_aside
from arena.referee import Referee
from arena.service.table import Table
from arena.store.results import read_results
from arena.web.rendering import HEADERS, page, see_other
from arena.web.requests import NUMBER, hall_of, wait_for
from arena.web.sockets import open_socket
from arena.web.watch.boards import board_links
from arena.web.watch.broadcast import watching
from arena.web.watch.glance import Glance, first_glance
from arena.web.watch.reel import Reel

routes = web.RouteTableDef()

_GAME = f"/leagues/{{league}}/games/{{number:{NUMBER}}}"


@routes.get(_GAME)
async def game_page(request: web.Request) -> web.Response:
    hall, number = hall_of(request), int(request.match_info["number"])
    league = hall.league
    try:
        table, glance = await _public_game(request)
    except Refusal:
        results = await asyncio.to_thread(read_results, hall.engine, league.name, [number])
        if number in results and results[number].source is not Source.REFEREED:
            return see_other(f"/leagues/{league.name}/results/{number}")
        raise
    game = table.referee.game
    stored = (
        await asyncio.to_thread(read_results, hall.engine, league.name, [number]) if glance.ending else {}
    )
    return page(
        request,
        "watch/game.html" if glance.ending or game.perfect_information else "watch/hidden.html",
        league=league,
        board=board_links(league),
        game=game,
        match=table.match,
        clock=table.referee.timing.clock,
        ending=glance.ending,
        set_aside=set_aside(stored[number]) if stored else None,
        turn=glance.turn,
    )


@routes.get(f"{_GAME}/frames")
async def frames(request: web.Request) -> web.Response:
    table, glance = await _public_game(request)
    if glance.ending is None:
        raise Refusal("not_found", "This game has no replay until it is over.")
    body = await asyncio.to_thread(_encode_frames, table.referee)
    return web.Response(body=body, content_type="application/json", headers=HEADERS)


@routes.get(f"{_GAME}/live", allow_head=False)
async def live(request: web.Request) -> web.StreamResponse:
    table, glance = await _public_game(request)
    async with open_socket(request) as socket:
        with watching(table, socket, glance):
            while await socket.receive() is not None:
                pass
    return socket.response


async def _public_game(request: web.Request) -> tuple[Table, Glance]:
    hall = hall_of(request)
    table = await wait_for(request, hall.tables.find, int(request.match_info["number"]))
    if table is None or not (glance := await first_glance(hall, table)).is_public:
        raise Refusal("not_found", "This league has no game with that number.")
    return table, glance


def _encode_frames(finished: Referee) -> bytes:
    reel = Reel(finished.game, finished.timing)
    reel.extend(finished.log)
    return msgspec.json.encode({"frames": reel.frames})
