"""Making, changing and archiving leagues in the JSON API."""

from arena.leagues.league import League
from arena.service.settings.editing import MOST_FILE_MIB, LeagueSettings, LeagueSettingsAdmin
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake
from arena.web.http.uploads import Upload

routes = Routes("admin")

_ADMIN = LEAGUE_API + "/admin"
# A file comes as Base64, which is a third larger.
WITH_FILES = Upload("a request with its files", MOST_FILE_MIB * 3 // 2)

routes.post_to(
    LeagueSettingsAdmin.make_league,
    API + "/admin/leagues",
    Access.SERVER_ADMIN,
    Stake.ALLOWED,
    upload=WITH_FILES,
)
routes.post_to(
    LeagueSettingsAdmin.change_settings, _ADMIN + "/settings", Access.ADMIN, Stake.BARS, upload=WITH_FILES
)
routes.post_to(LeagueSettingsAdmin.archive, _ADMIN + "/archive", Access.ADMIN, Stake.BARS)
routes.post_to(LeagueSettingsAdmin.reopen, _ADMIN + "/reopen", Access.ADMIN, Stake.BARS)


@routes.get(_ADMIN + "/settings", Access.ADMIN, Stake.ALLOWED, needs_past=False)
def get_settings(league: League) -> LeagueSettings:
    """A league's settings."""
    return LeagueSettings.of(league)
