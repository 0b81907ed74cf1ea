"""The JSON API under /api/v1."""

from datetime import UTC, datetime

from aiohttp import web
from msgspec import Struct

from arena.model import Account, Kind
from arena.web.addresses import client_network
from arena.web.keys import THROTTLE
from arena.web.play.messages import status_message
from arena.web.requests import (
    LADDER,
    NUMBER,
    authenticate,
    flushed,
    loaded_hall_of,
    read_body,
    reply,
    wait_for,
)

routes = web.RouteTableDef()


class Registration(Struct):
    username: str
    password: str
    email: str = ""
    affiliation: str = ""
    invite: str = ""


class NewToken(Struct):
    label: str = ""


async def register(request: web.Request, form: Registration) -> Account:
    door = request.app[LADDER].office.door
    account = await wait_for(
        request, door.register, form.username, form.password, form.email, form.affiliation, form.invite
    )
    request.app[THROTTLE].befriend(client_network(request), account)
    return account


@routes.post("/api/v1/accounts")
async def create_account(request: web.Request) -> web.Response:
    account = await register(request, await read_body(request, Registration))
    return reply({"username": account.name}, 201)


@routes.post("/api/v1/tokens")
async def create_token(request: web.Request) -> web.Response:
    caller = await authenticate(request)
    label = (await read_body(request, NewToken)).label
    token, secret = await wait_for(request, request.app[LADDER].tokens.issue, caller.account, label)
    return reply({"id": token.id, "token": secret}, 201)


@routes.get("/api/v1/tokens")
async def list_tokens(request: web.Request) -> web.Response:
    caller = await authenticate(request)
    tokens = [
        {"id": token.id, "label": token.label, "created_at": datetime.fromtimestamp(token.created_at, UTC)}
        for token in await wait_for(request, request.app[LADDER].tokens.of, caller.account)
    ]
    return reply({"tokens": tokens})


@routes.delete(f"/api/v1/tokens/{{id:{NUMBER}}}")
async def revoke_token(request: web.Request) -> web.Response:
    caller = await authenticate(request)
    await wait_for(request, request.app[LADDER].tokens.revoke, caller.account, int(request.match_info["id"]))
    return reply({})


@routes.get("/api/v1/leagues")
async def list_leagues(request: web.Request) -> web.Response:
    leagues = [
        {"name": league.name, "game": league.game_name, "rules": league.rules, "clock": league.timing.clock}
        for league in request.app[LADDER].leagues.values()
    ]
    return reply({"leagues": leagues})


@routes.get("/api/v1/leagues/{league}/status")
async def status(request: web.Request) -> web.Response:
    caller = await authenticate(request)
    hall = await loaded_hall_of(request)
    players = [hall.roster.player(caller.account, kind) for kind in Kind]
    statuses = {player.kind: status_message(hall.board.status(player)) for player in players}
    await flushed(request, hall)
    return reply(statuses)
