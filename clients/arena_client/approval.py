"""Logging in by a link, which the user approves in a browser."""

import asyncio

from arena_client.api import Api
from arena_client.errors import NotFound
from arena_client.logins import Login, LoginFile
from arena_client.terminal import say

_POLL_SECONDS = 2


async def log_in_by_link(api: Api, username: str | None) -> str | None:
    """Save a login and return its username, or return None if the server gives no links."""
    try:
        asked = await api.post("logins", username=username or "")
    except NotFound:
        return None
    say(f"Open this link in any browser: {asked['link']}")
    say(f"Approve the login there if the page shows the code {asked['code']}.")
    while not (login := await api.post("logins", "collect", secret=asked["secret"]))["token"]:
        await asyncio.sleep(_POLL_SECONDS)
    name: str = username or login["username"]
    LoginFile(api.server, name).write(Login(login["id"], login["token"]))
    return name
