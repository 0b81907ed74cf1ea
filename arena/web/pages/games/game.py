"""One game's page, live or as a replay, and what feeds it."""

import asyncio
from functools import partial
from typing import NamedTuple

from aiohttp import web

from arena.leagues.league import League
from arena.model import Account, Ending, Origin, Refusal
from arena.ratings import Source
from arena.ratings.verdicts import set_aside
from arena.service.games.listing import GameListing
from arena.service.grades.grades import Grades
from arena.service.hosting.seat_reports import SeatReports
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.tournaments.queries import TournamentQueries
from arena.web.http.bridge import wait_for
from arena.web.http.league_access import sees_private_game
from arena.web.http.rendering import HEADERS, Page, PrivatePage, see_other
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.games.broadcast import Snapshot, serve_game, snapshot_of
from arena.web.pages.games.frames import encode_frames
from arena.web.pages.games.own_viewer import encode_views, viewer_links, viewer_of, viewer_response
from arena.web.pages.static import board_links

routes = Routes()

_GAME = LEAGUE + "/games/{number}"


class Lookup(NamedTuple):
    """Finds the game in the path, if spectators may see it."""

    request: web.Request
    number: int
    games: LiveGames
    listing: GameListing
    grades: Grades

    async def find(self) -> tuple[LiveGame, Snapshot]:
        game = await wait_for(self.request, self.games.find, self.number)
        is_private = game and game.scheduled.origin is Origin.BASELINE
        if is_private and not await sees_private_game(self.request, self.grades, self.number):
            game = None
        # Where there are secrets, a wait for the disk would show that someone is acting.
        if game and not game.referee.game.perfect_information and game in self.listing.taken_up():
            [running] = self.listing.describe([game])
            return game, Snapshot(is_public=True, ending=None, turn=running.turn)
        if game is None or not (snapshot := await snapshot_of(game)).is_public:
            raise Refusal("not_found", "This league has no game with that number.")
        return game, snapshot

    async def find_finished(self) -> tuple[LiveGame, Ending]:
        game, snapshot = await self.find()
        if snapshot.ending is None:
            raise Refusal("not_found", "This game has no replay until it is over.")
        return game, snapshot.ending


@routes.get(_GAME, needs_past=False, in_asyncio=True)
async def game_page(
    caller: Account | None,
    league: League,
    lookup: Lookup,
    reports: SeatReports,
    tournaments: TournamentQueries,
) -> Page | web.Response:
    request, number, games, listing, _ = lookup
    try:
        game, snapshot = await lookup.find()
    except Refusal:
        found = await wait_for(request, listing.find, number)
        if found and found.result.source is not Source.REFEREED:
            return see_other(f"/leagues/{league.name}/results/{number}")
        raise
    finished = (
        await wait_for(request, partial(listing.find, private_too=True), number) if snapshot.ending else None
    )
    referee = game.referee
    is_reported = any(game.scheduled.code) and number not in games.running
    seats = await wait_for(request, reports.readable, caller, number) if caller and is_reported else []
    board, sha256 = board_links(league), viewer_of(referee.game)
    is_stored = await wait_for(request, listing.has_viewer, sha256) if snapshot.ending and sha256 else False
    if is_stored:
        board = viewer_links(f"/leagues/{league.name}/viewers/{sha256}")
    return (PrivatePage if seats or game.scheduled.origin is Origin.BASELINE else Page)(
        "games/game.html" if snapshot.ending or referee.game.perfect_information else "games/hidden.html",
        hosted_seats=seats,
        board=board,
        game=referee.game,
        scheduled=game.scheduled,
        clock=referee.timing.clock,
        ending=snapshot.ending,
        set_aside=finished and set_aside(finished.result),
        turn=snapshot.turn,
        tournament=tournaments.tournament_of(number),
    )


@routes.get(_GAME + "/frames", needs_past=False, in_asyncio=True)
async def frames(lookup: Lookup) -> web.Response:
    game, ending = await lookup.find_finished()
    referee = game.referee
    body = await asyncio.to_thread(encode_frames, referee.terms, referee.log, ending)
    return web.Response(body=body, content_type="application/json", headers=HEADERS)


@routes.get(_GAME + "/views", needs_past=False, in_asyncio=True)
async def views(lookup: Lookup) -> web.Response:
    game, _ = await lookup.find_finished()
    players = [entrant.account.name for entrant in game.scheduled.entrants]
    body = await asyncio.to_thread(encode_views, game.referee.terms, game.referee.log, players)
    return web.Response(body=body, content_type="application/json", headers=HEADERS)


@routes.get(LEAGUE + "/viewers/{sha256}", needs_past=False)
async def viewer(sha256: str, listing: GameListing) -> web.Response:
    return viewer_response(await listing.viewer(sha256) if sha256.isalnum() else None)


@routes.get(_GAME + "/live", needs_past=False, streams=True)
async def live(lookup: Lookup) -> web.WebSocketResponse:
    return await serve_game(lookup.request, *await lookup.find())
