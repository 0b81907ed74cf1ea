"""What a runner's token is good for: finding the hosted leagues, playing their seats, and fetching code."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec
from aiohttp import WSCloseCode, web
from msgspec import Struct

from arena.hosting.messages import FROM_RUNNER, PROTOCOL, Greeting, Tell
from arena.leagues.league import League
from arena.model import Refusal, Side
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.runner_tokens import RunnerTokens
from arena.service.hosting.submissions import Submissions
from arena.service.node.node import Node
from arena.service.play.live_game import LiveGame
from arena.web.http.attachments import send_zip
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.requests import authenticate_runner
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Zip
from arena.web.http.sockets import Socket, open_socket
from arena.web.play.feed import GameFeed

routes = Routes("runners")

_GREETING_SECONDS = 10
_RECHECK_SECONDS = 10


class _SocketLink:
    """A runner's socket, as the service's `RunnerLink`."""

    def __init__(self, socket: Socket) -> None:
        self.send, self.cut_off = socket.send_json, socket.abort

    def follow(self, job: int, game: LiveGame, side: Side) -> Callable[[], None]:
        def tell(message: bytes) -> None:
            self.send(Tell(job, msgspec.Raw(message)))

        feed = GameFeed(game, side, tell, self.cut_off, on_end=lambda: feed.close())
        feed.open()
        return feed.close


class HostedLeagues(Struct):
    protocol: int
    leagues: list[str]


@routes.get(API + "/runner/leagues", Access.RUNNER)
def list_hosted_leagues(node: Node) -> HostedLeagues:
    """The leagues that need runners."""
    return HostedLeagues(
        PROTOCOL, [name for name, each in node.leagues.items() if each.bots.takes_submissions]
    )


@routes.get(
    LEAGUE_API + "/runner",
    Access.RUNNER,
    statuses={101: "A WebSocket, which only `arena runner` of the same release speaks"},
    streams=True,
    needs_past=False,
)
async def open_runner_socket(
    request: web.Request, pool: RunnerPool, tokens: RunnerTokens
) -> web.WebSocketResponse:
    """Open a runner's socket."""
    token = await authenticate_runner(request)
    async with open_socket(request) as socket:
        with tokens.watching(token, socket.abort), suppress(msgspec.DecodeError, Refusal, TimeoutError):
            await authenticate_runner(request)
            await _converse(request, socket, pool, token.name)
        socket.close(WSCloseCode.POLICY_VIOLATION)
    return socket.response


async def _converse(request: web.Request, socket: Socket, pool: RunnerPool, token_name: str) -> None:
    async with asyncio.timeout(_GREETING_SECONDS):
        greeting = FROM_RUNNER.decode(await socket.receive() or b"")
    if not isinstance(greeting, Greeting) or greeting.protocol != PROTOCOL:
        return
    runner = pool.connect(_SocketLink(socket), greeting, token_name)
    now = request.app[NODE].timekeeper.now
    checked_at = now()
    try:
        while (data := await socket.receive()) is not None:
            # Nothing announces that the token's maker has begun to play.
            if abs(now() - checked_at) > _RECHECK_SECONDS:
                await authenticate_runner(request)
                checked_at = now()
            pool.hear(runner, FROM_RUNNER.decode(data))
    finally:
        pool.disconnect(runner)


@routes.get(LEAGUE_API + "/runner/code/{sha256}", Access.RUNNER, streams=True, needs_past=False)
async def fetch_code(request: web.Request, sha256: str, league: League, submissions: Submissions) -> Zip:
    """A submission's zip, for a runner."""
    if (size := await wait_for(request, submissions.archive_size, sha256)) is None:
        raise Refusal("not_found", f"Nobody has submitted that code in {league.name}.")
    return await send_zip(request, f"{sha256}.zip", submissions.read_archive(sha256), size)
