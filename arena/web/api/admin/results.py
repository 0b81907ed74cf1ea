"""Settling, voiding and importing results, and ending a season, in the JSON API."""

from typing import Annotated

from arena.model import Account
from arena.service.admin.player_voiding import (
    PlayerToVoid,
    PlayerVoid,
    PlayerVoided,
    PlayerVoiding,
    VoidPreview,
)
from arena.service.admin.seasons import SeasonAdmin, SeasonEnd
from arena.service.admin.settling import ResultSettling, Settlement
from arena.service.admin.voiding import ResultVoiding, Voiding
from arena.service.audit_log import AuditEntry
from arena.service.imports.importer import Import, Importer, ImportSummary
from arena.web.http.routes import LEAGUE_API, Access, Routes, Stake
from arena.web.http.uploads import Upload

routes = Routes("admin")


@routes.post(LEAGUE_API + "/settle", Access.ADMIN, Stake.DEPENDS)
async def settle_result(caller: Account, body: Settlement, settling: ResultSettling) -> AuditEntry:
    """Settle a disputed or unanswered match."""
    return await settling.settle(caller, body)


@routes.post(LEAGUE_API + "/void", Access.ADMIN, Stake.BARS)
async def void_results(caller: Account, body: Voiding, voiding: ResultVoiding) -> AuditEntry:
    """Void results: all of them or none."""
    return await voiding.void(caller, body)


@routes.post(LEAGUE_API + "/end-season", Access.ADMIN, Stake.BARS)
async def end_season(caller: Account, body: SeasonEnd, seasons: SeasonAdmin) -> AuditEntry:
    """End the season."""
    return await seasons.end(caller, body)


@routes.post(LEAGUE_API + "/import", Access.ADMIN, Stake.BARS)
async def import_results(
    caller: Account, body: Annotated[Import, Upload("an import", most_mib=128)], importer: Importer
) -> ImportSummary:
    """Load rows read by `arena import`."""
    return await importer.load(caller, body)


@routes.get(LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.ALLOWED)
async def preview_void_player(query: PlayerToVoid, voiding: PlayerVoiding) -> VoidPreview:
    """What voiding all of a player's results would take, and the standings that would result."""
    return await voiding.preview(query.username)


@routes.post(LEAGUE_API + "/admin/void-player", Access.ADMIN, Stake.BARS)
async def void_player(caller: Account, body: PlayerVoid, voiding: PlayerVoiding) -> PlayerVoided:
    """Void the player's results that a preview showed: all of them or none."""
    return await voiding.void(caller, body)
