"""The operation that opens the play socket, and reads from it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from aiohttp import WSCloseCode, web

from arena.accounts import Accounts, Token, Tokens
from arena.accounts.accounts import AccountChange
from arena.accounts.fields import check_text
from arena.model import Account, Kind, NotRemote, Refusal, Suspended, VersionLocked
from arena.service.teams.access import TeamAccess
from arena.web.http.bridge import wait_for
from arena.web.http.league_access import ON_SHUT_OUT
from arena.web.http.requests import authenticate, decode, identify
from arena.web.http.routes import LEAGUE_API, Access, Routes
from arena.web.http.sockets import Socket, open_socket
from arena.web.play.messages import FROM_CLIENT, Hello
from arena.web.play.session import PlayParts, PlaySession, error_message

routes = Routes("leagues")

MAX_SOCKETS_AN_ACCOUNT = 32
_HELLO_SECONDS = 10
_TOKEN_REVOKED, _PASSWORD_CHANGED, _SUSPENDED, _NOT_A_MEMBER = 4001, 4002, 4003, 4004
_LEFT_TEAM = 4005


@routes.get(
    LEAGUE_API + "/play",
    Access.ACCOUNT,
    statuses={101: "A WebSocket, whose messages are in docs/protocol.md"},
    streams=True,
    needs_past=False,
)
async def play(
    request: web.Request, parts: PlayParts, accounts: Accounts, tokens: Tokens, teams: TeamAccess
) -> web.WebSocketResponse:
    """Open the play socket."""
    account, token = await authenticate(request)
    person = (token.maker or token.account) if token else (await identify(request)).account
    league, players, *_ = parts
    league.check_refereed()
    if sum(len(players.player(account, kind).sockets) for kind in Kind) >= MAX_SOCKETS_AN_ACCOUNT:
        raise Refusal(
            "too_many", f"This account has {MAX_SOCKETS_AN_ACCOUNT} sockets open in this league already."
        )
    async with open_socket(request) as socket:
        request[ON_SHUT_OUT] = lambda refusal: _shut_out(socket, refusal)
        with (
            _while_valid(socket, accounts, tokens, account, token),
            _while_valid(socket, accounts, tokens, person, token) if person != account else nullcontext(),
            teams.watching(account, person, partial(socket.close, _LEFT_TEAM))
            if person != account
            else nullcontext(),
        ):
            try:
                # The credentials may have stopped being valid while the socket was opening.
                await authenticate(request)
                hello = await _read_hello(socket)
            except Refusal as refusal:
                socket.send(error_message(refusal))
                socket.close(WSCloseCode.POLICY_VIOLATION)
            else:
                await _converse(request, socket, parts, account, hello)
    return socket.response


def _shut_out(socket: Socket, refusal: Refusal) -> None:
    socket.send(error_message(refusal))
    socket.close(_NOT_A_MEMBER)


@contextmanager
def _while_valid(
    socket: Socket, accounts: Accounts, tokens: Tokens, account: Account, token: Token | None
) -> Iterator[None]:
    """Closes the socket when what it was opened with stops being accepted."""

    def on_change(change: AccountChange) -> None:
        if change is AccountChange.SUSPENSION:
            socket.send(error_message(Suspended()))
            socket.close(_SUSPENDED)
        elif token is None:
            socket.send(error_message(Refusal("unauthorized", "The password has changed. Log in again.")))
            socket.close(_PASSWORD_CHANGED)

    with (
        accounts.watching(account, on_change),
        tokens.watching(token, partial(socket.close, _TOKEN_REVOKED)) if token else nullcontext(),
    ):
        yield


async def _read_hello(socket: Socket) -> Hello:
    with suppress(TimeoutError):
        async with asyncio.timeout(_HELLO_SECONDS):
            data = await socket.receive()
        if data is not None and isinstance(hello := decode(data, FROM_CLIENT), Hello):
            check_text("note", hello.note or "")
            return hello
    raise Refusal("malformed", f"The first message must be `hello`, within {_HELLO_SECONDS} seconds.")


async def _converse(
    request: web.Request, socket: Socket, parts: PlayParts, account: Account, hello: Hello
) -> None:
    session = PlaySession(socket, parts, account, hello)
    try:
        claimed = await wait_for(request, session.prepare, hello)
    except (NotRemote, VersionLocked) as refusal:
        socket.send(error_message(refusal))
        socket.close(WSCloseCode.POLICY_VIOLATION)
        return
    try:
        session.open(claimed)
        while (data := await socket.receive()) is not None:
            message = None
            try:
                message = decode(data, FROM_CLIENT)
                session.handle(message)
            except Refusal as refusal:
                session.refuse(refusal, message)
    finally:
        session.close()
