"""The page on which a human plays. The game itself goes over the play socket."""

from msgspec import Struct

from arena.games.protocol import WithMarks
from arena.leagues.league import League
from arena.model import Account, Json, Kind
from arena.service.games import GameFilter
from arena.service.games.listing import GameListing
from arena.service.play.players import Players
from arena.web.http.rendering import Page
from arena.web.http.routes import LEAGUE, Access, Routes
from arena.web.pages.static import board_links

routes = Routes()


class PlayQuery(Struct):
    challenge: str = ""
    kind: Kind | None = None


@routes.get(LEAGUE + "/play", Access.ACCOUNT, needs_past=False)
async def play_page(
    caller: Account, league: League, players: Players, listing: GameListing, query: PlayQuery
) -> Page:
    league.check_refereed()
    # Read first, so that a game that ends meanwhile is among these if it is not yet the last game.
    games = list(players.player(caller, Kind.HUMAN).slots)
    return Page(
        "games/play.html",
        board=board_links(league),
        marks=league.game.marks if isinstance(league.game, WithMarks) else None,
        games=games,
        last_game=await _last_game(listing, caller),
        query=query,
    )


async def _last_game(listing: GameListing, account: Account) -> Json | None:
    if game := await listing.last(GameFilter(account.name, Kind.HUMAN)):
        seats = game.result.seats
        side = next(side for side, seat in enumerate(seats) if seat.entrant[:2] == (account, Kind.HUMAN))
        return {
            "game": game.result.number,
            "side": side,
            "names": [seat.entrant.account.name for seat in seats],
            "score": seats[side].score,
            "reason": game.reason,
            "points": [seat.score if seat.points is None else seat.points for seat in seats],
            "places": [seat.place for seat in seats],
        }
    return None
