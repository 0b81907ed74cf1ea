"""The list of a league's games."""

from msgspec import Struct

from arena.service.games import GameFilter, PlayerOutcome
from arena.service.games.listing import GameListing
from arena.web.http.rendering import Page
from arena.web.http.requests import Number
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.paging import GAMES_PER_PAGE, GamesPage, page_of

routes = Routes()


class _Query(Struct):
    player: str = ""
    outcome: PlayerOutcome | None = None
    before: Number | None = None
    running: Number = 1


@routes.get(LEAGUE + "/games")
async def games(listing: GameListing, query: _Query) -> Page:
    player = query.player.strip()
    outcome = query.outcome if player else None
    wanted = GameFilter(player or None, outcome=outcome, before=query.before)
    found = await listing.games(wanted, GAMES_PER_PAGE + 1)
    running = [
        game
        for game in (listing.taken_up() if query.before is None and not outcome else ())
        if not player
        or player.casefold() in (each.account.name.casefold() for each in game.scheduled.entrants)
    ]
    running_page = page_of(running, query.running, GAMES_PER_PAGE)
    return Page(
        "games/listing.html",
        player=player,
        outcome=outcome,
        games=GamesPage(found, query.before),
        running=listing.describe(running_page.items),
        running_page=running_page,
    )
