"""The list of a league's tournaments, and the lists of a tournament's games."""

from collections.abc import Callable
from functools import partial

from aiohttp import web
from markupsafe import Markup
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Refusal
from arena.service.standings.publisher import StandingsPublisher
from arena.service.tournaments.queries import TournamentQueries
from arena.service.tournaments.views import TournamentEntrant, TournamentStatus
from arena.web.http.rendering import Page, fragment
from arena.web.http.requests import Number
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.feed import Subject, serve_feed
from arena.web.pages.paging import GAMES_PER_PAGE, page_of
from arena.web.pages.tournaments.page_view import TournamentPageParts
from arena.web.pages.tournaments.tournament import TOURNAMENT_PATH

routes = Routes()

_TOURNAMENTS_PER_PAGE = 30


class _ListQuery(Struct, frozen=True):
    page: Number = 1


class _GamesQuery(Struct):
    a: str
    b: str = ""
    page: Number = 1


@routes.get(LEAGUE + "/tournaments")
def tournaments_page(league: League, tournaments: TournamentQueries, query: _ListQuery) -> Page:
    league.check_refereed()
    return Page("tournaments/tournaments.html", html=Markup(_render(league.name, tournaments, query)))


# Not below /tournaments, where "live" could be a tournament's name.
@routes.get(LEAGUE + "/live/tournaments", streams=True)
async def live(
    request: web.Request, publisher: StandingsPublisher, tournaments: TournamentQueries, query: _ListQuery
) -> web.WebSocketResponse:
    async def look() -> Callable[[_ListQuery], str]:
        return partial(_render, publisher.league.name, tournaments)

    return await serve_feed(request, Subject(publisher, "tournaments", look), query)


@routes.get(TOURNAMENT_PATH + "/games")
async def games_page(name: str, query: _GamesQuery, parts: TournamentPageParts) -> Page:
    """The games of entrant `a`, against `b` or against everyone."""
    status, results = await parts.tournaments.view(name)
    one = _entrant_named(status, query.a)
    other = _entrant_named(status, query.b) if query.b else None
    seeds = {one.seed, other.seed} if other else {one.seed}
    played = results.played if results else []
    latest = [number for number, key, _ in reversed(played) if seeds.issubset(key.lineup)]
    page = page_of(latest, query.page, GAMES_PER_PAGE)
    games = await parts.listing.numbered(list(page.items))
    running = [game for game, own in parts.running_in(status).items() if seeds <= own]
    return Page(
        "tournaments/games.html",
        status=status,
        one=one,
        other=other,
        cell=results.crosstable.cell(one.seed, other.seed if other else None) if results else None,
        page=page,
        games=games,
        running=parts.listing.describe(running[:GAMES_PER_PAGE]),
    )


def _entrant_named(status: TournamentStatus, name: str) -> TournamentEntrant:
    for entrant in status.entrants:
        if entrant.name.casefold() == name.casefold():
            return entrant
    raise Refusal("not_found", f"This tournament has no entrant {name[:40]!r}.")


def _render(league: str, tournaments: TournamentQueries, query: _ListQuery) -> str:
    page = page_of(tournaments.summaries(), query.page, _TOURNAMENTS_PER_PAGE)
    return fragment("tournaments/list.html", home=f"/leagues/{league}", page=page)
