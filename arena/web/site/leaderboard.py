"""The list of leagues, a league's front page, and the socket that keeps that fresh."""

from functools import partial

from aiohttp import web
from markupsafe import Markup
from msgspec.structs import replace

from arena.service.gallery import gallery_of
from arena.service.hall import Hall
from arena.web.rendering import page, see_other
from arena.web.requests import LADDER, loaded_hall_of, read_query, wait_for
from arena.web.site.feed import Feed, Spectator
from arena.web.site.lookup import standings_of
from arena.web.site.scene import Scene, View
from arena.web.sockets import open_socket

routes = web.RouteTableDef()


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    ladder = request.app[LADDER]
    if len(ladder.leagues) != 1:
        return page(request, "site/leagues.html", leagues=ladder.leagues.values(), halls=ladder.halls)
    [name] = ladder.leagues
    if (hall := ladder.halls.get(name)) is None or not hall.loaded.is_set():
        return see_other(f"/leagues/{name}")
    return await _front_page(request, hall)


@routes.get("/leagues/{league}")
@routes.get("/leagues/{league}/")
async def league(request: web.Request) -> web.Response:
    return await _front_page(request, await loaded_hall_of(request))


@routes.get("/leagues/{league}/live", allow_head=False)
async def live(request: web.Request) -> web.StreamResponse:
    hall, view = await loaded_hall_of(request), replace(read_query(request, View), period="")
    async with open_socket(request) as socket:
        with Feed.of(hall, partial(_look, request, hall)).seating(Spectator(socket, request.transport), view):
            while await socket.receive() is not None:
                pass
    return socket.response


async def _look(request: web.Request, hall: Hall) -> Scene:
    await wait_for(request, gallery_of(hall).recall_movement)
    latest = await wait_for(request, gallery_of(hall).latest)
    return Scene(hall, hall.board.standings, latest)


async def _front_page(request: web.Request, hall: Hall) -> web.Response:
    view = read_query(request, View)
    if view.period:
        scene = Scene(hall, await standings_of(request, hall, view.period), None)
    else:
        scene = await _look(request, hall)
    html, origin = Markup(scene.render(view)), f"{request.scheme}://{request.host}"
    return page(request, "site/leaderboard.html", league=hall.league, view=view, scene=html, origin=origin)
