"""The leaderboard's page, and the socket that keeps it fresh."""

from aiohttp import web

from arena.service.hall import Hall
from arena.web.rendering import fragment, page
from arena.web.requests import LADDER, hall_of
from arena.web.sockets import open_socket

routes = web.RouteTableDef()


@routes.get("/")
async def _home(request: web.Request) -> web.Response:
    halls = list(request.app[LADDER].halls.values())
    return _leaderboard(request, halls[0]) if len(halls) == 1 else page(request, "leagues.html", halls=halls)


@routes.get("/leagues/{league}")
@routes.get("/leagues/{league}/")
async def _league(request: web.Request) -> web.Response:
    return _leaderboard(request, hall_of(request))


@routes.get("/leagues/{league}/live", allow_head=False)
async def _live(request: web.Request) -> web.StreamResponse:
    hall = hall_of(request)
    async with open_socket(request) as socket:

        def update() -> None:
            socket.send_instead(_render_standings(hall))

        hall.board.spectators.add(update)
        try:
            update()
            while await socket.receive() is not None:
                pass
        finally:
            hall.board.spectators.remove(update)
    return socket.response


def _render_standings(hall: Hall) -> bytes:
    """Once for all spectators."""
    standings = hall.board.standings
    return fragment("standings.html", hall=hall, table=standings.tables[0]).encode()


def _leaderboard(request: web.Request, hall: Hall) -> web.Response:
    return page(request, "league.html", hall=hall, league=hall.league, table=hall.board.standings.tables[0])
