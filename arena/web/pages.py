"""The leaderboard's page, and the socket that keeps it fresh."""

from pathlib import Path
from weakref import WeakKeyDictionary

import jinja2
from aiohttp import web

from arena.service.board import Standings
from arena.service.hall import Hall
from arena.web.requests import LADDER, hall_of
from arena.web.sockets import open_socket

_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_rendered: WeakKeyDictionary[Hall, tuple[Standings, bytes]] = WeakKeyDictionary()


def add_routes(app: web.Application) -> None:
    app.router.add_get("/", _home)
    app.router.add_get("/leagues/{league}", _league)
    app.router.add_get("/leagues/{league}/live", _live, allow_head=False)
    app.router.add_static("/static", _HERE / "static")


def error_page(status: int, message: str) -> web.Response:
    return _page("error.html", status, message=message)


async def _home(request: web.Request) -> web.Response:
    halls = list(request.app[LADDER].halls.values())
    return _leaderboard(halls[0]) if len(halls) == 1 else _page("leagues.html", halls=halls)


async def _league(request: web.Request) -> web.Response:
    return _leaderboard(hall_of(request))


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
    if hall not in _rendered or _rendered[hall][0] is not standings:
        html = _TEMPLATES.get_template("standings.html").render(league=hall.league, standings=standings)
        _rendered[hall] = standings, html.encode()
    return _rendered[hall][1]


def _leaderboard(hall: Hall) -> web.Response:
    return _page("league.html", league=hall.league, standings=hall.board.standings)


def _page(template: str, status: int = 200, **values: object) -> web.Response:
    text = _TEMPLATES.get_template(template).render(values)
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)
