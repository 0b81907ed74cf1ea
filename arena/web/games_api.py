"""Finished games, in the JSON API."""

from datetime import UTC, datetime
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from arena.games import Game
from arena.model import SIDES, Json, Kind, Refusal
from arena.store.games import Finished, GameFilter
from arena.web.requests import NUMBER, hall_of, read_query, reply, wait_for

routes = web.RouteTableDef()

_Number = Annotated[int, Meta(ge=0, lt=10**9)]


class GamesQuery(Struct):
    player: str | None = None
    kind: Kind | None = None
    version: _Number | None = None
    before: _Number | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


@routes.get("/api/v1/leagues/{league}/games")
async def list_games(request: web.Request) -> web.Response:
    hall, query = hall_of(request), read_query(request, GamesQuery)
    wanted = GameFilter(query.player, query.kind, query.version, query.before)
    games = await wait_for(request, hall.tables.finished, wanted, query.limit)
    return reply({"games": [_describe(game, hall.league.game) for game in games]})


@routes.get(f"/api/v1/leagues/{{league}}/games/{{number:{NUMBER}}}/file")
async def game_file(request: web.Request) -> web.Response:
    file = await wait_for(request, hall_of(request).tables.file, int(request.match_info["number"]))
    if file is None:
        raise Refusal("not_found", "No finished game has that number.")
    headers = {
        "Content-Disposition": f'attachment; filename="{file.name}"',
        "X-Content-Type-Options": "nosniff",
    }
    return web.Response(text=file.text, headers=headers)


def _describe(finished: Finished, game: Game) -> Json:
    match, ending = finished.match, finished.ending
    return {
        "number": match.number,
        "ranked": match.ranked,
        "ended_at": datetime.fromtimestamp(round(finished.ended_at), UTC),
        "reason": ending.reason,
        "seats": [
            {
                "side": game.side_names[side],
                "name": entrant.account.name,
                "kind": entrant.kind,
                "version": entrant.version,
                "score": ending.score(side),
            }
            for side, entrant in zip(SIDES, match.entrants, strict=True)
        ],
    }
