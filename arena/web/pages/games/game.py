"""One game's page, live or as a replay, and what feeds it."""

import asyncio

from aiohttp import web

from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.ratings import Source
from arena.ratings.verdicts import set_aside
from arena.service.games.listing import GameListing
from arena.service.hosting.seat_reports import SeatReports
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.tournaments.queries import TournamentQueries
from arena.web.http.bridge import wait_for
from arena.web.http.rendering import HEADERS, Page, PrivatePage, see_other
from arena.web.http.routes import LEAGUE, Routes
from arena.web.http.sockets import open_socket
from arena.web.pages.games.broadcast import watching
from arena.web.pages.games.frames import encode_frames
from arena.web.pages.games.snapshot import GameSnapshot, first_snapshot
from arena.web.pages.static import board_links

routes = Routes()

_GAME = LEAGUE + "/games/{number}"


@routes.get(_GAME, needs_past=False, in_asyncio=True)
async def game_page(
    request: web.Request,
    caller: Account | None,
    reports: SeatReports,
    league: League,
    games: LiveGames,
    listing: GameListing,
    tournaments: TournamentQueries,
    number: int,
) -> Page | web.Response:
    try:
        game, snapshot = await _public_game(request, games, listing, number)
    except Refusal:
        found = await wait_for(request, listing.find, number)
        if found and found.result.source is not Source.REFEREED:
            return see_other(f"/leagues/{league.name}/results/{number}")
        raise
    finished = await wait_for(request, listing.find, number) if snapshot.ending else None
    referee = game.referee
    is_reported = any(game.scheduled.code) and number not in games.running
    seats = await wait_for(request, reports.readable, caller, number) if caller and is_reported else []
    return (PrivatePage if seats else Page)(
        "games/game.html" if snapshot.ending or referee.game.perfect_information else "games/hidden.html",
        hosted_seats=seats,
        board=board_links(league),
        game=referee.game,
        scheduled=game.scheduled,
        clock=referee.timing.clock,
        ending=snapshot.ending,
        set_aside=finished and set_aside(finished.result),
        turn=snapshot.turn,
        tournament=tournaments.tournament_of(number),
    )


@routes.get(_GAME + "/frames", needs_past=False, in_asyncio=True)
async def frames(request: web.Request, games: LiveGames, listing: GameListing, number: int) -> web.Response:
    game, snapshot = await _public_game(request, games, listing, number)
    if snapshot.ending is None:
        raise Refusal("not_found", "This game has no replay until it is over.")
    referee = game.referee
    body = await asyncio.to_thread(encode_frames, referee.game, referee.timing, referee.log, snapshot.ending)
    return web.Response(body=body, content_type="application/json", headers=HEADERS)


@routes.get(_GAME + "/live", needs_past=False, streams=True)
async def live(
    request: web.Request, games: LiveGames, listing: GameListing, number: int
) -> web.WebSocketResponse:
    game, snapshot = await _public_game(request, games, listing, number)
    async with open_socket(request) as socket:
        with watching(request.app, game, socket, snapshot):
            await socket.until_closed()
    return socket.response


async def _public_game(
    request: web.Request, games: LiveGames, listing: GameListing, number: int
) -> tuple[LiveGame, GameSnapshot]:
    game = await wait_for(request, games.find, number)
    if game is None or not (snapshot := await first_snapshot(listing, game)).is_public:
        raise Refusal("not_found", "This league has no game with that number.")
    return game, snapshot
