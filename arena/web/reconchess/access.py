"""Finds the league, the caller and the game of a reconchess call."""

import asyncio
import re
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler

from arena.games.rbc import ReconBlindChess
from arena.leagues.league import League
from arena.model import Account, Json, Kind, NotRemote, Origin, Refusal, VersionLocked
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Player, Players
from arena.service.scheduling.challenges import Challenges
from arena.service.scheduling.presence import Presence
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.league_access import find_league, has_games_left, visible_leagues
from arena.web.http.requests import NUMBER, authenticate, parts_of, reply
from arena.web.http.routes import assemble

GAME_ID = f"{{number:{NUMBER}}}{{signature:(?:-[0-9a-f]{{32}})?}}"
"""The part of a route that matches what `passwords.game_id` gives."""
_LEAGUE_AT_ROOT = "rbc"
_AT_ROOT = re.compile("/+api/(?!v1/|users$)")


class Visit(NamedTuple):
    """One call by a reconchess client: who makes it, and the parts of its league."""

    request: web.Request
    account: Account
    players: Players
    games: LiveGames
    presence: Presence
    challenges: Challenges

    @property
    def bot(self) -> Player:
        return self.players.player(self.account, Kind.BOT)

    async def stored_game(self) -> LiveGame | None:
        """The game in the path, as it is on disk."""
        number = int(self.request.match_info["number"])
        game = self.games.at_hand(number) or await wait_for(self.request, self.games.find, number)
        if game is None or game.scheduled.origin is Origin.BASELINE:
            return None
        await until_stored(game)
        return game

    async def stored_reply(self, body: Json) -> web.Response:
        await wait_for(self.request, self.presence.until_stored)
        return reply(body)


_VISIT = web.RequestKey("visit", Visit)


def league_of_call(request: web.Request) -> str | None:
    """The league that a path with none in it is about. Registration is about none."""
    is_registration = request.method == "POST" and request.path.endswith("/api/users/")
    return _LEAGUE_AT_ROOT if _AT_ROOT.match(request.path) and not is_registration else None


def noting_refusals(handler: Handler) -> Handler:
    """Keep the last refusal for the bot's page, since the stock client hides most from its user."""

    async def noted(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refusal as refusal:
            if visit := request.get(_VISIT):
                visit.presence.note_rejection(visit.bot, f"{request.method} {request.path}", refusal)
            if isinstance(refusal, NotRemote | VersionLocked):
                # A 401's body is the only text that the client ever shows its user.
                raise Refusal("unauthorized", str(refusal)) from refusal
            raise

    return noted


async def enter(request: web.Request) -> Visit:
    account, node = (await authenticate(request)).account, request.app[NODE]
    name = request.match_info.get("league", _LEAGUE_AT_ROOT)
    # A 401's body is the only text that the client ever shows its user.
    if (league := await find_league(request, name)) and _plays_rbc(league):
        directory = node.memberships.directory
        if not (directory.is_member(league, account) or has_games_left(request, league, account)):
            raise Refusal("unauthorized", directory.why_outside(league, account))
        if node.cluster and not node.cluster.is_sure:
            # Another node may have played on, and a refusal from a stale game would make the client forfeit.
            raise Refusal("unavailable", "The database is away. Try again.")
        parts = await parts_of(request, name, needs_past=False)
        request[_VISIT] = assemble(Visit, {**parts, web.Request: request, Account: account})
        return request[_VISIT]
    leagues = await visible_leagues(request)
    others = " or ".join(f"/leagues/{name}" for name, league in leagues.items() if _plays_rbc(league))
    advice = f"End --server-url with {others}." if others else "It has none at all."
    raise Refusal("unauthorized", f"This server has no RBC league named {name[:40]}. {advice}")


async def until_stored(game: LiveGame) -> None:
    # Another request may have changed the game again before this one is resumed.
    while not game.stored:
        done = asyncio.Event()
        game.when_stored(done.set)
        await done.wait()


def _plays_rbc(league: League) -> bool:
    return isinstance(league.game, ReconBlindChess)
