"""The page on which a human plays. The game itself goes over the play socket."""

from aiohttp import web
from msgspec import Struct

from arena.model import Kind, Refusal
from arena.service.hall import Hall
from arena.web.rendering import page
from arena.web.requests import authenticate, hall_of, read_query, reply, signed_in
from arena.web.watch.boards import board_links

routes = web.RouteTableDef()


class PlayQuery(Struct):
    challenge: str = ""


@routes.get("/leagues/{league}/play")
async def play_page(request: web.Request) -> web.Response:
    hall = _refereed_hall(request)
    human = hall.roster.player(signed_in(request), Kind.HUMAN)
    return page(
        request,
        "watch/play.html",
        league=hall.league,
        board=board_links(hall.league),
        games=list(human.slots),
        challenge=read_query(request, PlayQuery).challenge,
    )


@routes.get("/api/v1/leagues/{league}/opponents")
async def opponents(request: web.Request) -> web.Response:
    """Whom a challenge can reach."""
    account, _ = await authenticate(request)
    present = [player for player in _refereed_hall(request).roster if player.client]
    present.sort(key=lambda player: (player.account.name.casefold(), player.kind))
    others = [player for player in present if player.account != account]
    return reply({"opponents": [{"name": player.account.name, "kind": player.kind} for player in others]})


def _refereed_hall(request: web.Request) -> Hall:
    hall = hall_of(request)
    if not hall.league.is_refereed:
        raise Refusal("not_found", f"Games in {hall.league.name} are played elsewhere, and reported here.")
    return hall
