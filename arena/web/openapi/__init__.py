"""The OpenAPI document. Bodies and queries are the handlers' own types; replies are described here."""

from functools import cache

from aiohttp import web

from arena.model import Json
from arena.web.openapi import accounts, admin, leagues, reports, server
from arena.web.openapi.document import build_document
from arena.web.requests import reply

routes = web.RouteTableDef()


@cache
def document() -> Json:
    return build_document([server.AREA, accounts.AREA, leagues.AREA, reports.AREA, admin.AREA])


@routes.get("/api/v1/openapi.json")
async def serve_document(request: web.Request) -> web.Response:
    return reply(document())
