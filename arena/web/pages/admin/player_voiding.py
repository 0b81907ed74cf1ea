"""The page that previews voiding all of a player's results, and then does it."""

from aiohttp import web

from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.admin.player_voiding import PlayerToVoid, PlayerVoid, PlayerVoiding
from arena.web.http.rendering import Page, PrivatePage, see_other
from arena.web.http.requests import Form, convert
from arena.web.http.routes import LEAGUE, Access, Routes, Stake

routes = Routes()

_TEMPLATE = "admin/void_player.html"


@routes.get(LEAGUE + "/admin/void-player", Access.ADMIN, Stake.ALLOWED)
async def preview(query: PlayerToVoid, voiding: PlayerVoiding) -> Page:
    try:
        found = await voiding.preview(query.username)
    except Refusal as refusal:
        return PrivatePage(_TEMPLATE, username=query.username, preview=None, problem=refusal)
    return PrivatePage(_TEMPLATE, username=found.username, preview=found)


@routes.post(LEAGUE + "/admin/void-player", Access.ADMIN, Stake.BARS, form_page=preview)
async def submit(caller: Account, league: League, form: Form, voiding: PlayerVoiding) -> Page | web.Response:
    done = await voiding.void(caller, convert(form, PlayerVoid))
    if done.left:
        return PrivatePage(_TEMPLATE, username=form["username"], preview=None, done=done)
    return see_other(f"/leagues/{league.name}/log", f"Voided {done.entry.subject}.")
