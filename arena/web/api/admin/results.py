"""Settling, voiding and importing results, and ending a season, in the JSON API."""

from arena.service.admin.facts import FactsAdmin
from arena.service.admin.player_voiding import PlayerToVoid, PlayerVoiding, VoidPreview
from arena.service.admin.settling import ResultSettling
from arena.service.admin.voiding import ResultVoiding
from arena.service.imports.importer import Importer
from arena.web.http.routes import LEAGUE_API, Access, Routes, Stake
from arena.web.http.uploads import Upload

routes = Routes("admin")

_IMPORT = Upload("an import", most_mib=128)

routes.post_to(ResultSettling.settle_result, LEAGUE_API + "/settle", Access.ADMIN, Stake.DEPENDS)
routes.post_to(ResultVoiding.void_results, LEAGUE_API + "/void", Access.ADMIN, Stake.BARS)
routes.post_to(FactsAdmin.end_season, LEAGUE_API + "/end-season", Access.ADMIN, Stake.BARS)
routes.post_to(Importer.import_results, LEAGUE_API + "/import", Access.ADMIN, Stake.BARS, upload=_IMPORT)
routes.post_to(PlayerVoiding.void_player, LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.BARS)


@routes.get(LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.ALLOWED)
async def preview_void_player(query: PlayerToVoid, voiding: PlayerVoiding) -> VoidPreview:
    """What voiding all of a player's results would take, and the standings that would result."""
    return await voiding.preview(query.username)
