"""Making, changing and archiving leagues in the JSON API."""

from typing import Annotated

from arena.leagues.league import League
from arena.model import Account
from arena.service.audit_log import AdminRequest
from arena.service.settings.editing import (
    MOST_FILE_MIB,
    LeagueSettings,
    LeagueSettingsAdmin,
    NewLeague,
    SettingsChange,
)
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake
from arena.web.http.uploads import Upload

routes = Routes("admin")

# A file comes as Base64, which is a third larger.
WITH_FILES = Upload("a request with its files", MOST_FILE_MIB * 3 // 2)


@routes.post(API + "/admin/leagues", Access.SERVER_ADMIN, Stake.ALLOWED)
async def make_league(
    caller: Account, body: Annotated[NewLeague, WITH_FILES], leagues: LeagueSettingsAdmin
) -> LeagueSettings:
    """Make a league, or a copy of another's settings."""
    return await leagues.make(caller, body)


@routes.get(LEAGUE_API + "/admin/settings", Access.ADMIN, Stake.ALLOWED, needs_past=False)
def get_settings(league: League) -> LeagueSettings:
    """A league's settings."""
    return LeagueSettings.of(league)


@routes.post(LEAGUE_API + "/admin/settings", Access.ADMIN, Stake.BARS)
async def change_settings(
    caller: Account,
    league: League,
    body: Annotated[SettingsChange, WITH_FILES],
    leagues: LeagueSettingsAdmin,
) -> LeagueSettings:
    """Change some of a league's settings."""
    return await leagues.change(caller, league.name, body)


@routes.post(LEAGUE_API + "/admin/archive", Access.ADMIN, Stake.BARS)
async def archive(
    caller: Account, league: League, body: AdminRequest, leagues: LeagueSettingsAdmin
) -> LeagueSettings:
    """Archive a league."""
    return await leagues.set_archived(caller, league.name, body, is_archived=True)


@routes.post(LEAGUE_API + "/admin/reopen", Access.ADMIN, Stake.BARS)
async def reopen(
    caller: Account, league: League, body: AdminRequest, leagues: LeagueSettingsAdmin
) -> LeagueSettings:
    """Reopen an archived league."""
    return await leagues.set_archived(caller, league.name, body, is_archived=False)
