"""The crosstable: everyone's score against everyone, as a heat map."""

from msgspec import Struct

from arena.leagues.league import League
from arena.service.standings.queries import StandingsQueries
from arena.web.http.rendering import Page
from arena.web.http.requests import Number
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.paging import page_of
from arena.web.pages.standings.leaderboard_view import table_named

routes = Routes()

_ENTRANTS_PER_PAGE = 12


class _Query(Struct):
    table: str = ""
    rows: Number = 1
    columns: Number = 1


@routes.get(LEAGUE + "/crosstable")
async def crosstable(league: League, queries: StandingsQueries, query: _Query) -> Page:
    standings = await queries.standings()
    table = table_named(standings, query.table)
    entrants = list(dict.fromkeys(row.entrant for row in (*table.rows, *table.unlisted)))
    rows, columns = (page_of(entrants, number, _ENTRANTS_PER_PAGE) for number in (query.rows, query.columns))
    careers = map(queries.career, rows.items)
    return Page(
        "standings/crosstable.html",
        tables=standings.tables,
        table=table,
        chosen=query.table,
        rows=rows,
        columns=columns,
        scores=[[career.against(other).overall for other in columns.items] for career in careers],
        record_form=queries.record_form,
        target=league.schedule.rush_games if league.is_refereed else 0,
    )
