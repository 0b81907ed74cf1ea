"""The operation that lists a bot's versions."""

from msgspec import Struct

from arena.model import Entrant, Kind
from arena.service.play.players import Players
from arena.service.standings.queries import StandingsQueries
from arena.web.http.routes import LEAGUE_API, Routes

routes = Routes("leagues")


class VersionsQuery(Struct):
    player: str


class BotVersion(Struct):
    version: int
    note: str


class BotVersions(Struct):
    versions: list[BotVersion]


@routes.get(LEAGUE_API + "/versions")
async def list_versions(query: VersionsQuery, queries: StandingsQueries, players: Players) -> BotVersions:
    """A bot's versions, oldest first, each with its author's note."""
    account, _ = await queries.profile(query.player)
    notes, latest = await queries.version_notes(account), players.behind(Entrant(account, Kind.BOT)).version
    return BotVersions([BotVersion(number, notes.get(number, "")) for number in range(1, latest + 1)])
