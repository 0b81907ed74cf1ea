"""A rating as a small picture, for a README."""

from aiohttp import web
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Entrant, Kind
from arena.service.standings.queries import StandingsQueries
from arena.web.http.rendering import HEADERS, fragment
from arena.web.http.routes import Routes
from arena.web.pages.standings.entrant import ENTRANT_PATH

routes = Routes()


class _Query(Struct):
    table: str = ""


@routes.get(ENTRANT_PATH + "/badge.svg")
async def badge(
    league: League, queries: StandingsQueries, name: str, kind: Kind, query: _Query
) -> web.Response:
    account = (await queries.profile(name)).account
    places = (await queries.standings()).rows_of(Entrant(account, kind))
    row = next((row for table, row in places if row.rank and query.table in ("", table.name)), None)
    if row is None or row.rating is None:
        text = "unrated"
    else:
        text = " · ".join(filter(None, (str(round(row.rating)), row.label, f"#{row.rank}")))
    picture = fragment("standings/badge.svg", label=league.name, text=text, is_rated=row is not None)
    headers = {**HEADERS, "Cache-Control": "public, max-age=300"}
    return web.Response(text=picture, content_type="image/svg+xml", headers=headers)
