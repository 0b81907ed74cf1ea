from aiohttp import web

from arena.service.ladder import Ladder
from arena.web.throttle import Throttle

LADDER = web.AppKey("ladder", Ladder)
THROTTLE = web.AppKey("throttle", Throttle)
