"""The server's HTTP calls, with every failure turned into a line for the user."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import quote, urlencode

import aiohttp

from arena_client import network
from arena_client.credentials import Credentials
from arena_client.driver import Json
from arena_client.errors import ClientError, NotAMember, Unauthorized
from arena_client.logins import Login

REPLY_SECONDS = 20.0
HEARTBEAT_SECONDS = 10.0
"""After this much silence the socket is pinged, and after half as much again it counts as dead."""
# asyncio's own text says only "Connect call failed", and on Windows the errno means "Invalid argument".
_CONNECTION_FAULTS: dict[type[Exception], str] = {
    ConnectionRefusedError: "Connection refused",
    ConnectionResetError: "Connection reset by peer",
    ConnectionAbortedError: "Connection aborted",
}
_TRANSFER = aiohttp.ClientTimeout(total=3600, sock_connect=REPLY_SECONDS)


def way_to(server: str) -> tuple[str | None, aiohttp.TCPConnector]:
    """The proxy to go through, if any, and a connector that trusts the right certificates."""
    proxy = network.proxy_for(server)
    uses_tls = any(url.lower().startswith("https:") for url in (server, proxy or ""))
    return proxy, aiohttp.TCPConnector(ssl=network.tls_context() if uses_tls else True)


@asynccontextmanager
async def open_api(server: str, viewer: Credentials | None = None) -> AsyncIterator["Api"]:
    """`viewer` goes with the calls that need no credentials, so that they find its hidden leagues."""
    cookies = aiohttp.CookieJar(unsafe=True)  # Or it would keep none from a server named by its IP address.
    timeout = aiohttp.ClientTimeout(total=REPLY_SECONDS)
    proxy, connector = way_to(server)
    async with aiohttp.ClientSession(
        connector=connector, proxy=proxy, timeout=timeout, cookie_jar=cookies
    ) as http:
        yield Api(server, http, viewer, proxy)


class Api:
    """A server's JSON API. A failed call raises `ClientError`, or `Unauthorized` for bad credentials."""

    def __init__(
        self,
        server: str,
        http: aiohttp.ClientSession,
        viewer: Credentials | None = None,
        proxy: str | None = None,
    ) -> None:
        self._viewer = viewer
        self.server = server
        self._http = http
        self._route = f"{server} through the proxy {network.without_password(proxy)}" if proxy else server

    async def league_games(self) -> dict[str, str]:
        """The game of each league, by the league's name."""
        reply = await self._call("GET", "leagues")
        with self.expecting_arena():
            return {league["name"]: league["game"] for league in reply["leagues"]}

    async def hosting_leagues(self) -> list[str]:
        """The names of those that take submissions."""
        reply = await self._call("GET", "leagues")
        with self.expecting_arena():
            return [each["name"] for each in reply["leagues"] if each.get("bots", "remote") != "remote"]

    async def league(self, name: str) -> Json:
        reply = await self._call("GET", _league_path(name))
        with self.expecting_arena():
            return dict(reply)

    async def join(self, code: str, credentials: Credentials) -> str:
        """Join the league that has this code, and return its name."""
        reply = await self._call("POST", "join", credentials, {"code": code})
        with self.expecting_arena():
            return str(reply["league"])

    async def register(self, account: Json) -> None:
        await self._call("POST", "accounts", body=account)

    async def create_token(self, credentials: Credentials, label: str) -> Login:
        reply = await self._call("POST", "tokens", credentials, {"label": label})
        with self.expecting_arena():
            return Login(reply["id"], reply["token"])

    async def revoke_token(self, credentials: Credentials, token_id: int) -> None:
        await self._call("DELETE", f"tokens/{token_id}", credentials)

    async def bot_status(self, league: str, credentials: Credentials) -> Json:
        reply = await self._call("GET", f"{_league_path(league)}/status", credentials)
        with self.expecting_arena():
            return dict(reply["bot"])

    async def tournaments(self, league: str) -> list[Json]:
        """Those that the server runs, in brief."""
        reply = await self._call("GET", f"{_league_path(league)}/tournaments")
        with self.expecting_arena():
            return list(reply["scheduled"])

    async def tournament(self, league: str, name: str) -> Json:
        reply = await self._call("GET", _tournament_path(league, name))
        with self.expecting_arena():
            return dict(reply)

    async def change_entry(
        self, league: str, name: str, change: Literal["sign-up", "leave"], credentials: Credentials
    ) -> Json:
        reply = await self._call("POST", f"{_tournament_path(league, name)}/{change}", credentials, {})
        with self.expecting_arena():
            return dict(reply)

    async def finished_games(self, league: str, **filters: str | int | None) -> list[Json]:
        """The account's finished games, highest number first."""
        query = urlencode({name: value for name, value in filters.items() if value is not None})
        reply = await self._call("GET", f"{_league_path(league)}/games?{query}")
        with self.expecting_arena():
            return list(reply["games"])

    async def game_file(self, league: str, number: int) -> tuple[str, bytes]:
        """A game's file: the name that the server suggests, which is not to be trusted, and the content."""
        response, content = await self._fetch("GET", f"{_league_path(league)}/games/{number}/file")
        disposition = response.content_disposition
        if disposition is None or disposition.filename is None:
            raise ClientError(f"{self.server} sent something other than the file of game {number}.")
        return disposition.filename, content

    async def submissions(self, league: str) -> Json:
        reply = await self._call("GET", f"{_league_path(league)}/submissions")
        with self.expecting_arena():
            return dict(reply)

    async def submission(self, league: str, number: int) -> Json:
        reply = await self._call("GET", f"{_league_path(league)}/submissions/{number}")
        with self.expecting_arena():
            return dict(reply)

    async def submit(self, league: str, archive: AsyncIterator[bytes], size: int, note: str) -> Json:
        path = f"{_league_path(league)}/submissions?{urlencode({'note': note}, errors='replace')}"
        _, content = await self._fetch(
            "POST", path, more_headers={"Content-Length": str(size)}, data=archive, timeout=_TRANSFER
        )
        with self.expecting_arena():
            return dict(json.loads(content))

    async def restore_submission(self, league: str, number: int) -> Json:
        reply = await self._call("POST", f"{_league_path(league)}/submissions/{number}/restore", body={})
        with self.expecting_arena():
            return dict(reply)

    async def submission_code(self, league: str, number: int) -> bytes:
        path = f"{_league_path(league)}/submissions/{number}/code"
        return (await self._fetch("GET", path, timeout=_TRANSFER))[1]

    async def open_play_socket(
        self, league: str, credentials: Credentials
    ) -> aiohttp.ClientWebSocketResponse[Any]:
        path = _league_path(league)
        with self._reaching_server():
            try:
                return await self._http.ws_connect(
                    f"{self.server}/api/v1/{path}/play",
                    headers=credentials.headers,
                    heartbeat=HEARTBEAT_SECONDS,
                    timeout=aiohttp.ClientWSTimeout(ws_close=1),
                    max_msg_size=0,  # `start` and `end` hold whole games, which have no longest.
                )
            except aiohttp.WSServerHandshakeError as error:
                refusal = error.status
        # aiohttp drops the body of a refused handshake, so ask for the cause with a plain call.
        await self._call("GET", f"{path}/status", credentials)
        raise ClientError(f"{self._route} refused a WebSocket (HTTP {refusal}). Is a proxy in the way?")

    async def _call(
        self, method: str, path: str, credentials: Credentials | None = None, body: Json | None = None
    ) -> Any:
        _, content = await self._fetch(method, path, credentials, body)
        with self.expecting_arena():
            return json.loads(content)

    async def _fetch(
        self,
        method: str,
        path: str,
        credentials: Credentials | None = None,
        body: Json | None = None,
        more_headers: Mapping[str, str] | None = None,
        **options: Any,
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        url, credentials = f"{self.server}/api/v1/{path}", credentials or self._viewer
        headers = {**(credentials.headers if credentials else {}), **(more_headers or {})}
        with self._reaching_server():
            async with self._http.request(method, url, headers=headers, json=body, **options) as response:
                if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise ClientError(f"{self._route} is not working just now (HTTP {response.status}).")
                content = await response.read()
        if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and "json" not in response.content_type:
            raise ClientError(f"A proxy in front of {self.server} refuses so large an upload. Tell an admin.")
        if response.ok:
            return response, content
        if response.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            raise self._refused_by_proxy(response.status)
        with self.expecting_arena():
            refusal = json.loads(content)
            _, message = refusal["code"], refusal["message"]
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise Unauthorized((credentials and credentials.advice) or message)
        raise (NotAMember if refusal["code"] == "not_a_member" else ClientError)(message)

    def _refused_by_proxy(self, status: int) -> ClientError:
        return ClientError(f"Cannot reach {self._route}: the proxy answered HTTP {status}.")

    @contextmanager
    def expecting_arena(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, ValueError, LookupError, TypeError):
            raise ClientError(f"{self._route} does not answer like an Arena server.") from None

    @contextmanager
    def _reaching_server(self) -> Iterator[None]:
        try:
            yield
        except asyncio.TimeoutError:
            raise ClientError(f"{self._route} did not answer within {REPLY_SECONDS:g} s.") from None
        except aiohttp.ClientHttpProxyError as error:
            raise self._refused_by_proxy(error.status) from None
        except aiohttp.ClientResponseError:
            raise ClientError(f"{self._route} does not answer like an Arena server.") from None
        except (aiohttp.ClientError, OSError) as error:
            raise ClientError(f"Cannot reach {self._route}: {_cause(error)}.") from None


def _league_path(league: str) -> str:
    return f"leagues/{quote(league, safe='')}"


def _tournament_path(league: str, name: str) -> str:
    return f"{_league_path(league)}/tournaments/{quote(name, safe='')}"


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        why = getattr(error.certificate_error, "verify_message", "") or "it is not valid"
        return (
            f"its certificate is not trusted ({why.rstrip('.')})."
            f" To trust another authority, name its file in {network.CA_VARIABLES[0]}"
        )
    if isinstance(error, aiohttp.ClientConnectorError):
        error = error.os_error
    return _CONNECTION_FAULTS.get(type(error)) or str(error)
