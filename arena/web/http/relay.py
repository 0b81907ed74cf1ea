"""Relays a league's traffic to the node that owns it, and a browser's other forms all to one node."""

import asyncio
import hashlib
import re
import string
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Literal
from urllib.parse import quote

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from arena.model import Refusal
from arena.service.node.cluster import Peer
from arena.service.node.node import Node
from arena.web.http.addresses import RELAY_HEADER, client_address, is_relayed
from arena.web.http.bridge import NODE
from arena.web.http.cookies import BROWSER_COOKIE
from arena.web.http.sockets import open_socket
from arena.web.reconchess.access import league_of_call

_HOP_BY_HOP = re.compile(
    "connection|expect|keep-alive|te|transfer-encoding|upgrade|sec-websocket-.*", re.IGNORECASE
)
_CONNECT_SECONDS = 3


class Relay:
    def __init__(self, node: Node) -> None:
        self.client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )
        self.in_flight: dict[str, set[asyncio.Transport]] = defaultdict(set)
        node.owned.on_move.append(self._cut_off)

    def _cut_off(self, league: str) -> None:
        """Whatever these wait for will never come. Every client retries a dropped connection."""
        for transport in list(self.in_flight[league]):
            transport.abort()


RELAY = web.AppKey("relay", Relay)


async def relaying(app: web.Application) -> AsyncIterator[None]:
    app[RELAY] = relay = Relay(app[NODE])
    async with relay.client:
        yield


@web.middleware
async def route_to_owner(request: web.Request, handler: Handler) -> web.StreamResponse:
    node, transport = request.app[NODE], request.transport
    if transport is None or (league := _league_of(request, node)) not in node.leagues:
        return await _route_form(request, handler)
    relay = request.app[RELAY]
    relay.in_flight[league].add(transport)
    try:
        if league in node.owned or node.cluster is None:
            return await handler(request)
        if (owner := node.cluster.owners.get(league)) and not is_relayed(request):
            with suppress(aiohttp.ClientError, TimeoutError):
                return await _forward(request, relay.client, owner)
        if league not in node.leagues or node.leagues[league].membership.hidden:
            # The handler says that it is away only to those who may know of it.
            return await handler(request)
        raise Refusal(
            "unavailable", f"The league {league} is moving to another server. Try again in a few seconds."
        )
    finally:
        relay.in_flight[league].discard(transport)


async def _route_form(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A repeat of a form must reach the node that keeps its first answer. Every node picks the same one."""
    cluster, browser = request.app[NODE].cluster, request.cookies.get(BROWSER_COOKIE)
    is_form = request.method == "POST" and "/api/" not in request.path
    if not (cluster and browser and is_form) or is_relayed(request):
        return await handler(request)
    keeper = max(
        [cluster.node, *cluster.peers],
        key=lambda peer: hashlib.sha256(ascii((peer.id, browser)).encode()).digest(),
    )
    if keeper.id != cluster.node.id:
        try:
            return await _forward(request, request.app[RELAY].client, keeper)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            pass  # Nothing was sent, so this node can take the form.
        except aiohttp.ClientError as error:
            raise Refusal("unavailable", "The server that had this form went away. Try again.") from error
    return await handler(request)


def relay_credentials(request: web.Request, owner: Peer) -> str:
    return f"{owner.secret} {client_address(request)}"


def _league_of(request: web.Request, node: Node) -> str:
    if request.path == "/" and len(node.leagues) == 1:
        return next(iter(node.leagues))
    return request.match_info.get("league") or league_of_call(request) or ""


def _passed_on(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    passed = ((name, value) for name, value in headers.items() if not _HOP_BY_HOP.fullmatch(name))
    return CIMultiDict((name, value) for name, value in passed if value.isascii())


async def _forward(request: web.Request, client: aiohttp.ClientSession, owner: Peer) -> web.StreamResponse:
    path = quote(request.raw_path, safe=string.punctuation, errors="replace")
    url = URL(owner.address + path, encoded=True)
    headers = _passed_on(request.headers)
    headers[RELAY_HEADER] = relay_credentials(request, owner)
    refused_with = None
    if request.headers.get("Upgrade", "").lower() == "websocket":
        try:
            async with client.ws_connect(url, headers=headers, max_msg_size=0, decode_text=False) as upstream:
                return await _join(request, upstream)
        except aiohttp.WSServerHandshakeError as refusal:
            refused_with = refusal.status  # A plain request fetches the reason.
    body = request.content if request.body_exists else None
    async with client.request(
        request.method, url, headers=headers, data=body, allow_redirects=False
    ) as answer:
        if refused_with not in (None, answer.status):
            # The reason has passed, and the owner now objects only that this request is no handshake.
            raise Refusal("unavailable", "The server was not ready. Try again.")
        response = web.StreamResponse(status=answer.status, headers=_passed_on(answer.headers))
        try:
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
        except (aiohttp.ClientError, ConnectionError):
            # Half a reply must not pass for a whole one.
            if request.transport:
                request.transport.abort()
        return response


async def _join(
    request: web.Request, upstream: "aiohttp.ClientWebSocketResponse[Literal[False]]"
) -> web.StreamResponse:
    async with open_socket(request) as socket:

        async def downward() -> None:
            while (frame := await upstream.receive()).type is aiohttp.WSMsgType.TEXT:
                socket.send(frame.data)
            is_goodbye = frame.type is aiohttp.WSMsgType.CLOSE
            socket.close(frame.data if is_goodbye else aiohttp.WSCloseCode.GOING_AWAY)

        task = asyncio.create_task(downward())
        try:
            with suppress(ConnectionError):
                while (message := await socket.receive_any()) is not None:
                    await upstream.send_bytes(message)
        finally:
            task.cancel()
    return socket.response
