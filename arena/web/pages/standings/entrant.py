"""The page of an account's bot or human in a league."""

from itertools import pairwise

from msgspec import Struct

from arena.league import League
from arena.model import SIDES, Account, Entrant, Kind
from arena.ratings import Curve
from arena.service.games import GameFilter
from arena.service.games.listing import GameListing
from arena.service.hosting.submissions import Submissions
from arena.service.play.players import Players
from arena.service.play.status import PlayerStatuses
from arena.service.standings.queries import RatingSample, StandingsQueries
from arena.service.teams.membership import Teams
from arena.service.tournaments.queries import TournamentQueries
from arena.web.api.downloads import has_one_file
from arena.web.http.rendering import Page
from arena.web.http.requests import Number
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.paging import GAMES_PER_PAGE, GamesPage, page_of
from arena.web.pages.standings import plot

routes = Routes()

ENTRANT_PATH = LEAGUE + "/{kind:bot|human}s/{name:[^/]+}"
_OPPONENTS_PER_PAGE = 20


class _Query(Struct):
    version: Number | None = None
    before: Number | None = None
    opponents: Number = 1


@routes.get(ENTRANT_PATH)
async def entrant_page(
    caller: Account | None,
    league: League,
    name: str,
    kind: Kind,
    query: _Query,
    queries: StandingsQueries,
    listing: GameListing,
    players: Players,
    statuses: PlayerStatuses,
    teams: Teams,
    tournaments: TournamentQueries,
    submissions: Submissions,
) -> Page:
    account, affiliation = await queries.profile(name)
    entered = await tournaments.of_entrant(account, kind)
    members = await teams.members(account)
    notes = await queries.version_notes(account) if kind is Kind.BOT else {}
    versions, entrant = queries.versions(account, kind), queries.entrant(account, kind, query.version)
    is_versioned = kind is Kind.BOT and league.rule_set.rates_versions
    # The current version's page lists the games of earlier ones too, and challenges from before the first.
    version = query.version if is_versioned else None
    games = await listing.games(GameFilter(account.name, kind, version, query.before), GAMES_PER_PAGE + 1)
    plots = await (_fitted_plots if league.rule_set.fitted else _ladder_plots)(queries, entrant)
    records = await queries.version_records(versions) if is_versioned and versions[-1].version else []
    standings, career, player = await queries.standings(), queries.career(entrant), players.behind(entrant)
    opponents = sorted(career.opponents.items(), key=lambda item: -len(item[1].numbers))
    running = [
        game
        for game in listing.taken_up()
        if any(each[:2] == entrant[:2] for each in game.scheduled.entrants)
    ]
    is_current, is_owner = entrant == versions[-1], caller in (members or [account])
    return Page(
        "standings/entrant.html",
        entrant=entrant,
        version=version,
        affiliation=affiliation,
        members=members,
        is_current=is_current,
        is_online=player.is_online,
        has_other_kind=queries.has_played(account, Kind.HUMAN if kind is Kind.BOT else Kind.BOT),
        places=standings.rows_of(entrant) if is_current else [],
        titles=[champion for champion in standings.champions if champion.entrant[:2] == entrant[:2]],
        barred_until=standings.barred_until(entrant),
        tournaments=entered,
        plots=plots,
        career=career,
        sides=[(league.game.side_names[side], career.tally.as_side(side)) for side in SIDES],
        opponents=page_of(opponents, query.opponents, _OPPONENTS_PER_PAGE),
        versions=records[::-1],
        code=submissions.code_of(player.entrant if is_current else entrant),
        notes=notes,
        note=notes.get(entrant.version or player.version),
        running=listing.describe(running[:GAMES_PER_PAGE]),
        games=GamesPage(games, query.before),
        has_one_file=has_one_file(league.game),
        is_owner=is_owner,
        waiting=statuses.of(player) if is_owner and league.is_refereed else None,
        rejection=player.last_rejection if is_owner else None,
    )


async def _fitted_plots(queries: StandingsQueries, entrant: Entrant) -> list[plot.Plot]:
    samples = await queries.samples(entrant)
    return [plot.draw("", samples)] if samples else []


async def _ladder_plots(queries: StandingsQueries, entrant: Entrant) -> list[plot.Plot]:
    tables = (await queries.standings()).tables
    titles = {table.name: table.title for table in tables}
    order = {name: position for position, name in enumerate(titles)}
    curves, plots = await queries.curves(entrant, _thin), []
    for curve in sorted(curves, key=lambda curve: order.get(curve.table, len(order))):
        names = [titles.get(curve.table, curve.table)] if tables[1:] else []
        names += [curve.name] if curve.name != entrant.account.name else []
        samples = [RatingSample(point.at, point.rating) for point in curve.points]
        plots.append(plot.draw(", ".join(names), samples))
    return plots


def _thin(curve: Curve) -> Curve:
    """Thin a curve out, keeping each step and the level before it, or they would be drawn as a slope."""
    steps = [
        end
        for index, (one, other) in enumerate(pairwise(curve.points))
        if one.at == other.at and one.number is None and other.number is None
        for end in (max(0, index - 1), index, index + 1)
    ]
    return Curve(curve.table, curve.name, tuple(plot.thinned(curve.points, steps)))
