"""The operations that give the standings, as JSON and as CSV, and a bot's versions."""

from aiohttp import web
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Entrant, Kind
from arena.ratings import as_csv, as_json
from arena.ratings.export import StandingsJson
from arena.service.play.players import Players
from arena.service.standings.queries import StandingsQueries
from arena.web.http.attachments import attachment
from arena.web.http.routes import LEAGUE_API, Csv, Routes

routes = Routes("leagues")


class StandingsQuery(Struct):
    period: str = ""


@routes.get(LEAGUE_API + "/standings")
async def get_standings(queries: StandingsQueries, players: Players, query: StandingsQuery) -> StandingsJson:
    """The leaderboard."""
    standings = await queries.standings(query.period)
    body, online = as_json(standings), players.online()
    for table, written in zip(standings.tables, body["tables"], strict=True):
        for row, fields in zip(table.rows, written["rows"], strict=True):
            fields["online"] = row.entrant[:2] in online
    if periods := (await queries.standings()).periods:
        body["periods"] = [period.name for period in periods]
    return body


@routes.get(LEAGUE_API + "/standings.csv")
async def get_standings_csv(league: League, queries: StandingsQueries, query: StandingsQuery) -> Csv:
    """The leaderboard."""
    text, headers = as_csv(await queries.standings(query.period)), attachment(f"{league.name}-standings.csv")
    return web.Response(text=text, content_type="text/csv", headers=headers)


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
