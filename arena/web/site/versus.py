"""One entrant against another."""

import re

from aiohttp import web
from msgspec import Struct

from arena.model import SIDES, Entrant, Kind, Refusal
from arena.ratings import Book, FittedBook
from arena.service.gallery import gallery_of
from arena.service.hall import Hall
from arena.web.errors import status_of
from arena.web.rendering import page
from arena.web.requests import NUMBER, loaded_hall_of, read_query, wait_for
from arena.web.site.lookup import choose_version, profile_named, versions_of
from arena.web.site.paging import GAMES_PER_PAGE, GamesPage, Number

routes = web.RouteTableDef()

_HANDLE = re.compile(
    f"(?P<name>.*?)(:((?P<kind>bot|human)|v?(?P<version>{NUMBER})))?", re.DOTALL | re.IGNORECASE | re.ASCII
)


class _Query(Struct):
    a: str = ""
    b: str = ""
    before: Number | None = None


@routes.get("/leagues/{league}/versus")
async def versus(request: web.Request) -> web.Response:
    hall, query = await loaded_hall_of(request), read_query(request, _Query)
    shared = {"league": hall.league, "query": query, "tab": "crosstable"}
    if not (query.a.strip() and query.b.strip()):
        return page(request, "site/versus.html", 200, pair=None, problem="", **shared)
    try:
        one, other = [await _entrant_called(request, hall, handle) for handle in (query.a, query.b)]
        if one == other:
            raise Refusal("invalid", "Name two different players.")
    except Refusal as refusal:
        return page(
            request, "site/versus.html", status_of(refusal), pair=None, problem=str(refusal), **shared
        )

    def superiority(book: Book) -> float | None:
        return book.superiority(one, other) if isinstance(book, FittedBook) else None

    meetings = hall.ledger.totals.of(one).against(other)
    numbers = meetings.numbers_before(query.before, GAMES_PER_PAGE + 1)
    return page(
        request,
        "site/versus.html",
        200,
        pair=(one, other),
        problem="",
        games=GamesPage(await wait_for(request, gallery_of(hall).numbered, numbers), query.before),
        superiority=await wait_for(request, hall.ledger.bookkeeper.ask, superiority),
        score=meetings.overall,
        sides=[(hall.league.game.side_names[side], meetings.as_side(side)) for side in SIDES],
        **shared,
    )


async def _entrant_called(request: web.Request, hall: Hall, handle: str) -> Entrant:
    """`name:3`, `name:bot` or `name:human`. A bare name is the bot, unless only the human has played."""
    parts = _HANDLE.fullmatch(handle.strip())
    assert parts is not None
    account = (await profile_named(request, hall, parts["name"])).account
    if parts["kind"]:
        kind = Kind(parts["kind"].casefold())
    else:
        has_played = [kind for kind in Kind if hall.ledger.totals.versions(account, kind)]
        kind = has_played[0] if has_played and not parts["version"] else Kind.BOT
    is_versioned = parts["version"] and hall.league.rule_set.rates_versions
    return choose_version(versions_of(hall, account, kind), int(parts["version"]) if is_versioned else None)
