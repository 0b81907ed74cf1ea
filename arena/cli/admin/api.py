"""The calls that an admin's command makes to a server's JSON API."""

import shutil
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import msgspec

from arena.model import Json, SetupError

if TYPE_CHECKING:
    from sqlalchemy import Engine

NOT_TEXT = "An argument is not UTF-8 text."


@dataclass(frozen=True)
class Api:
    """A server's API, whose refusals raise `SetupError`.

    A relative path starts from the `league` or, if there is none, from the server's admin routes.
    """

    url: str
    secret: str | None = field(repr=False)
    engine: "Engine"
    is_private: bool = False
    """No server is running, and the address is gone when the command ends."""
    league: str | None = None
    reason: str = ""
    """For the audit log. It goes with every change."""
    timeout: float | None = None

    def get(self, path: str, /, sink: IO[bytes] | None = None, **query: object) -> Any:
        """The reply, decoded if it is JSON and otherwise as bytes. With a `sink`, it is written there."""
        return self._call(path, query, None, sink)

    def post(self, path: str, /, **fields: object) -> Any:
        try:
            return self._call(path, {}, msgspec.json.encode({**fields, "reason": self.reason}))
        except UnicodeEncodeError as error:
            raise SetupError(NOT_TEXT) from error

    def upload(self, path: str, content: bytes | IO[bytes], /, **query: object) -> Any:
        return self._call(path, {**query, "reason": self.reason}, content)

    def _call(
        self,
        path: str,
        query: Json,
        body: bytes | IO[bytes] | None,
        sink: IO[bytes] | None = None,
    ) -> Any:
        # These are slow to import, and every `arena` command imports this module.
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import ProxyHandler, Request, build_opener

        if not path.startswith("/"):
            path = f"/api/v1/{'admin' if self.league is None else f'leagues/{in_path(self.league)}'}/{path}"
        if given := {key: value for key, value in query.items() if value is not None}:
            path += f"?{urlencode(given, errors='replace')}"
        headers = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        request = Request(self.url + path, body, headers)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=self.timeout) as response:
                if sink:
                    return shutil.copyfileobj(response, sink)
                is_json = response.headers.get_content_type() == "application/json"
                return msgspec.json.decode(response.read()) if is_json else response.read()
        except HTTPError as error:
            is_ours = error.headers.get_content_type() == "application/json"
            message = msgspec.json.decode(error.read())["message"] if is_ours else str(error)
            raise SetupError(message) from error
        except (OSError, HTTPException) as error:
            raise SetupError(f"The server at {self.url} does not answer: {error}.") from error


def in_path(name: str) -> str:
    """A name, as one segment of a URL's path."""
    return quote(name, safe="", errors="replace")
