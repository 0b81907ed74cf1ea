"""The reconchess calls about users and invitations. An invitation's number is its game's."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from arena.model import Kind, Refusal, Side
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Player
from arena.service.scheduling.presence import Presence
from arena.web.api.accounts import Registration, register
from arena.web.http.addresses import client_network
from arena.web.http.bridge import wait_for
from arena.web.http.passwords import game_id, gave_password
from arena.web.http.requests import read_body, reply
from arena.web.reconchess.access import GAME_ID, Visit, enter, until_stored

routes = web.RouteTableDef()

_CLIENT_VERSION = "1.6.9"


class MaxGames(Struct):
    max_games: Annotated[int, Meta(ge=0)]


class Ranked(Struct):
    ranked: bool


class Invitation(Struct):
    opponent: str
    color: bool


async def _user_reply(visit: Visit, **fields: object) -> web.Response:
    return await visit.stored_reply({"id": visit.account.id, "username": visit.account.name, **fields})


@routes.get("/version")
async def client_version(request: web.Request) -> web.Response:
    visit = await enter(request)
    visit.presence.greet(visit.bot)
    return reply({"version": _CLIENT_VERSION})


@routes.get("/users")
async def reachable(request: web.Request) -> web.Response:
    return reply({})


@routes.post("/users/")
async def create_user(request: web.Request) -> web.Response:
    account = await register(request, await read_body(request, Registration))
    return reply({"username": account.name})


@routes.get("/users/")
async def users_present(request: web.Request) -> web.Response:
    players = (await enter(request)).players
    return reply({"usernames": sorted({player.account.name for player in players if player.client})})


@routes.post("/users/me")
async def ping(request: web.Request) -> web.Response:
    visit = await enter(request)
    return await _user_reply(visit, max_games=visit.bot.poller.max_games)


@routes.post("/users/me/max_games")
async def set_max_games(request: web.Request) -> web.Response:
    visit = await enter(request)
    visit.presence.set_max_games(visit.bot, (await read_body(request, MaxGames)).max_games)
    return await _user_reply(visit, max_games=visit.bot.poller.max_games)


@routes.post("/users/me/ranked")
async def set_ranked(request: web.Request) -> web.Response:
    visit = await enter(request)
    visit.presence.set_ranked(visit.bot, ranked=(await read_body(request, Ranked)).ranked)
    return await _user_reply(visit, ranked=visit.bot.poller.ranked)


@routes.get("/users/me/version")
async def bot_version(request: web.Request) -> web.Response:
    visit = await enter(request)
    return await visit.stored_reply({"version": visit.bot.version})


@routes.post("/users/me/version")
async def start_version(request: web.Request) -> web.Response:
    visit = await enter(request)
    await wait_for(request, visit.presence.until_locks_known)
    visit.presence.start_version(visit.bot)
    return await _user_reply(visit, version=visit.bot.version)


@routes.get("/invitations/")
async def invitations(request: web.Request) -> web.Response:
    visit = await enter(request)
    slots = await wait_for(request, visit.presence.poll, visit.bot)
    for slot in slots:
        # An id never changes: the client would take a new one for another game, and play this one twice over.
        slot.invitation_id = slot.invitation_id or game_id(request, visit.account, slot.game.number)
    return await visit.stored_reply({"invitations": [slot.invitation_id for slot in slots]})


@routes.post("/invitations/")
async def invite(request: web.Request) -> web.Response:
    visit, invitation = await enter(request), await read_body(request, Invitation)
    # The sender is `rc-play-on-server`: a person, who uses none of the bot's slots.
    sender = visit.players.player(visit.account, Kind.HUMAN)
    side = Side.FIRST if invitation.color else Side.SECOND
    game = visit.challenges.send(sender, sender.poller, [(invitation.opponent, None)], side)
    await until_stored(game)
    return reply({"game_id": game_id(request, visit.account, game.number)})


async def _invitation(request: web.Request) -> tuple[Presence, Player, LiveGame, Side]:
    visit = await enter(request)
    game = await visit.stored_game()
    if game and (side := game.side_of(visit.account)) is not None:
        player, referee = visit.players.behind(game.entrant(side)), game.referee
        is_result = referee.ending is not None and referee.ending.is_result
        if game.number in player.slots or referee.taken[side] or is_result:
            return visit.presence, player, game, side
    raise Refusal("unknown_game", "You have no such invitation, or it has expired.")


@routes.post(f"/invitations/{GAME_ID}")
async def accept(request: web.Request) -> web.Response:
    presence, player, game, side = await _invitation(request)
    known_as = game_id(request, player.account, game.number)
    is_exposed = known_as == game.number and gave_password(request) and not game.referee.taken[side]
    presence.call_about(player, game.number, unheard_at=client_network(request) if is_exposed else None)
    game.take(side, polls=True)
    await until_stored(game)
    return reply({"game_id": known_as})


@routes.post(f"/invitations/{GAME_ID}/finish")
async def finish(request: web.Request) -> web.Response:
    presence, player, game, side = await _invitation(request)
    if not (game.referee.taken[side] or game.referee.ending):
        raise Refusal("not_taken", "This invitation has not been accepted.")
    presence.finish(player, game.number)
    return reply({})
