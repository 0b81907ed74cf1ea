"""Opening the play socket, and reading from it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from aiohttp import WSCloseCode, web

from arena.accounts.accounts import Change
from arena.accounts.suspended import Suspended
from arena.model import Account, Kind, Refusal
from arena.service.hall import Hall
from arena.service.ladder import Ladder
from arena.store.accounts import Token
from arena.web.play.messages import FROM_CLIENT, Hello
from arena.web.play.session import Session, error_message
from arena.web.requests import LADDER, authenticate, decode, flushed, hall_of, wait_for
from arena.web.sockets import Socket, open_socket

routes = web.RouteTableDef()

MAX_SOCKETS_AN_ACCOUNT = 32
_HELLO_SECONDS = 10
_TOKEN_REVOKED, _PASSWORD_CHANGED, _SUSPENDED = 4001, 4002, 4003


@routes.get("/api/v1/leagues/{league}/play", allow_head=False)
async def play(request: web.Request) -> web.StreamResponse:
    account, token = await authenticate(request)
    hall = hall_of(request)
    if not hall.league.is_refereed:
        raise Refusal(
            "not_found", f"The server referees no games in {hall.league.name}: its players report them."
        )
    if sum(len(hall.roster.player(account, kind).sockets) for kind in Kind) >= MAX_SOCKETS_AN_ACCOUNT:
        raise Refusal(
            "too_many", f"This account has {MAX_SOCKETS_AN_ACCOUNT} sockets open in this league already."
        )
    async with open_socket(request) as socket:
        with _while_valid(socket, request.app[LADDER], account, token):
            try:
                if token is None:
                    # The password may have changed while the socket was opening.
                    await authenticate(request)
                hello = await _read_hello(socket)
            except Refusal as refusal:
                socket.send(error_message(refusal))
                socket.close(WSCloseCode.POLICY_VIOLATION)
            else:
                await _converse(request, socket, hall, account, hello)
    return socket.response


@contextmanager
def _while_valid(socket: Socket, ladder: Ladder, account: Account, token: Token | None) -> Iterator[None]:
    """Closes the socket when what it was opened with stops being accepted."""

    def on_change(change: Change) -> None:
        if change is Change.SUSPENSION:
            socket.send(error_message(Suspended()))
            socket.close(_SUSPENDED)
        elif token is None:
            socket.send(error_message(Refusal("unauthorized", "The password has changed. Log in again.")))
            socket.close(_PASSWORD_CHANGED)

    with (
        ladder.accounts.watching(account, on_change),
        ladder.tokens.watching(token, partial(socket.close, _TOKEN_REVOKED)) if token else nullcontext(),
    ):
        yield


async def _read_hello(socket: Socket) -> Hello:
    with suppress(TimeoutError):
        async with asyncio.timeout(_HELLO_SECONDS):
            data = await socket.receive()
        if data is not None and isinstance(hello := decode(data, FROM_CLIENT), Hello):
            return hello
    raise Refusal("malformed", f"The first message must be `hello`, within {_HELLO_SECONDS} seconds.")


async def _converse(request: web.Request, socket: Socket, hall: Hall, account: Account, hello: Hello) -> None:
    player = hall.roster.player(account, hello.kind)
    session = Session(socket, hall, player, hello)
    claimed = [await wait_for(request, hall.tables.find, number) for number in sorted(hello.games)]
    hall.presence.announce(player, session.client, new_version=hello.new_version)
    await flushed(request, hall)
    try:
        session.open([table for table in claimed if table])
        while (data := await socket.receive()) is not None:
            message = None
            try:
                message = decode(data, FROM_CLIENT)
                session.handle(message)
            except Refusal as refusal:
                session.refuse(refusal, message)
    finally:
        session.close()
