"""Voiding all of a player's results, in the JSON API."""

from arena.model import Account
from arena.service.admin.player_voiding import (
    PlayerToVoid,
    PlayerVoid,
    PlayerVoided,
    PlayerVoiding,
    VoidPreview,
)
from arena.web.http.routes import LEAGUE_API, Access, Routes, Stake

routes = Routes("admin")


@routes.get(LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.ALLOWED)
async def preview_void_player(query: PlayerToVoid, voiding: PlayerVoiding) -> VoidPreview:
    """What voiding all of a player's results would take, and the standings that would result."""
    return await voiding.preview(query.username)


@routes.post(LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.BARS)
async def void_player(caller: Account, body: PlayerVoid, voiding: PlayerVoiding) -> PlayerVoided:
    """Void the player's results that a preview showed: all of them or none."""
    return await voiding.void(caller, body)
