"""The endpoints that the reconchess package's clients expect, quirks included."""

from aiohttp import web

from arena.web.reconchess import games, lobby


def add_routes(app: web.Application) -> None:
    for prefix in ("/api", "/leagues/{league}/api"):
        app.add_routes(
            web.route(route.method, prefix + route.path, route.handler)
            for route in (*games.routes, *lobby.routes)
            if isinstance(route, web.RouteDef)
        )
