"""Every page of a league with reported results says how much awaits its viewer."""

from functools import partial
from typing import cast

from aiohttp import web

from arena.leagues.league import League
from arena.service.reports.pending import Pending, PendingCounts
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.requests import CALLER

PENDING = web.RequestKey("pending", Pending)


async def count_pending(request: web.Request, league: League) -> None:
    """Call this before the page is rendered, which cannot wait for the database."""
    if league.is_refereed or CALLER not in request:
        return
    node, (account, token) = request.app[NODE], request[CALLER]
    is_admin = bool(token and token.is_admin) or node.memberships.directory.is_admin(league.name, account)
    counts = cast(PendingCounts, node.parts[PendingCounts])
    request[PENDING] = await wait_for(request, partial(counts.of, league.name, account, is_admin=is_admin))
