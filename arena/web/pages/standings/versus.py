"""The page that compares one entrant with another."""

import re

from msgspec import Struct

from arena.model import Entrant, Kind, Refusal
from arena.service.games.listing import GameListing
from arena.service.standings.queries import StandingsQueries
from arena.web.http.rendering import Page
from arena.web.http.requests import NUMBER, Number
from arena.web.http.routes import LEAGUE, Routes
from arena.web.pages.paging import GAMES_PER_PAGE, GamesPage

routes = Routes()

_HANDLE = re.compile(
    f"(?P<name>.*?)(:((?P<kind>bot|human)|v?(?P<version>{NUMBER})))?", re.DOTALL | re.IGNORECASE | re.ASCII
)


class _Query(Struct):
    a: str = ""
    b: str = ""
    before: Number | None = None


def _form_alone(query: _Query) -> Page:
    return Page("standings/versus.html", tab="crosstable", query=query, pair=None)


@routes.get(LEAGUE + "/versus", form_page=_form_alone)
async def versus(queries: StandingsQueries, listing: GameListing, query: _Query) -> Page:
    if not (query.a.strip() and query.b.strip()):
        return _form_alone(query)
    one, other = [await _entrant_called(queries, handle) for handle in (query.a, query.b)]
    if one == other:
        raise Refusal("invalid", "Name two different players.")
    head_to_head = queries.career(one).against(other)
    [superiority] = await queries.superiorities([(one, other)])
    games = await listing.between(one, other, query.before, GAMES_PER_PAGE + 1)
    return Page(
        "standings/versus.html",
        tab="crosstable",
        query=query,
        pair=(one, other),
        games=GamesPage(games, query.before),
        superiority=superiority,
        tally=head_to_head,
        other_score=queries.career(other).against(one).overall,
        record_form=queries.record_form,
    )


async def _entrant_called(queries: StandingsQueries, handle: str) -> Entrant:
    """The entrant `name:3`, `name:bot` or `name:human`. A bare name is the bot, unless it never played."""
    parts = _HANDLE.fullmatch(handle.strip())
    assert parts is not None
    account = (await queries.profile(parts["name"])).account
    if parts["kind"]:
        kind = Kind(parts["kind"].casefold())
    else:
        has_played = [kind for kind in Kind if queries.has_played(account, kind)]
        kind = has_played[0] if has_played and not parts["version"] else Kind.BOT
    return queries.entrant(account, kind, int(parts["version"]) if parts["version"] else None)
