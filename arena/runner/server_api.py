"""The three calls that a runner's token is good for."""

import hashlib
from http import HTTPStatus
from typing import IO, Literal
from urllib.parse import quote

import aiohttp

from arena.hosting.messages import PROTOCOL
from arena.model import SetupError

CONNECTION_ERRORS = (aiohttp.ClientError, OSError, TimeoutError)
_PING_SECONDS = 5


class RunnerApi:
    """A call raises one of `CONNECTION_ERRORS` if it is worth trying again."""

    def __init__(self, server: str, token: str, http: aiohttp.ClientSession) -> None:
        self.server = server
        self._http = http
        self._headers = {"Authorization": f"Bearer {token}"}

    async def hosted_leagues(self) -> list[str]:
        async with self._http.get(f"{self.server}/api/v1/runner/leagues", headers=self._headers) as reply:
            if reply.status == HTTPStatus.UNAUTHORIZED:
                raise SetupError(
                    f"{self.server} does not know the token in ARENA_RUNNER_TOKEN, or it was revoked."
                    " Make one there with: arena admin runner-token NAME"
                )
            reply.raise_for_status()
            found = await reply.json()
        if found["protocol"] != PROTOCOL:
            raise SetupError(f"{self.server} runs another release of Arena. Install the same one here.")
        return list(found["leagues"])

    async def open_socket(self, league: str) -> "aiohttp.ClientWebSocketResponse[Literal[False]]":
        path, headers = self._path(league), self._headers
        try:
            return await self._http.ws_connect(
                path, headers=headers, heartbeat=_PING_SECONDS, max_msg_size=0, decode_text=False
            )
        except aiohttp.WSServerHandshakeError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
        # aiohttp drops the body of a refused handshake, and the body says why.
        async with self._http.get(path, headers=headers) as reply:
            raise aiohttp.ClientError(f"The server refuses this runner: {(await reply.json())['message']}")

    async def fetch_code(self, league: str, sha256: str, file: IO[bytes]) -> None:
        found = hashlib.sha256()
        async with self._http.get(f"{self._path(league)}/code/{sha256}", headers=self._headers) as reply:
            reply.raise_for_status()
            async for piece in reply.content.iter_any():
                found.update(piece)
                file.write(piece)
        file.flush()
        if found.hexdigest() != sha256:
            raise aiohttp.ClientPayloadError(f"The code {sha256} was damaged on its way here.")

    def _path(self, league: str) -> str:
        return f"{self.server}/api/v1/leagues/{quote(league, safe='')}/runner"
