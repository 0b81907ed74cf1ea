from aiohttp import web

from arena.service.ladder import Ladder

LADDER = web.AppKey("ladder", Ladder)
