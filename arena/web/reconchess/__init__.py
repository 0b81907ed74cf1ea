"""The endpoints that the reconchess package's clients expect, quirks included."""

from aiohttp import web

from arena.web.reconchess import games, lobby
from arena.web.reconchess.access import noting_refusals

# The client joins its --server-url to "/api" even if that ends in a slash.
routes = [
    web.route(route.method, f"{league}{slash}/api{route.path}", noting_refusals(route.handler))
    for league in ("", "/leagues/{league}")
    for slash in ("", "/")
    for route in (*games.routes, *lobby.routes)
    if isinstance(route, web.RouteDef)
]
