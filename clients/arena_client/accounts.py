"""The account that a command acts as. Every command imports this, so it imports little."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from arena_client import credentials
from arena_client.credentials import PASSWORD_VARIABLE, TOKEN_VARIABLE, Credentials, from_password, from_token
from arena_client.errors import ClientError
from arena_client.logins import LoginFile, saved_accounts
from arena_client.terminal import command_to_type

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Account:
    """A user of a server."""

    server: str
    username: str
    team: str | None = None
    """The user's team, whose bot is meant."""
    is_server_named: bool = True
    """Whether the user named the server. Secrets in the environment go to no other."""

    @property
    def entrant(self) -> str:
        return self.team or self.username

    def proof(self) -> Credentials:
        """The user's credentials, for which it asks if it must."""
        found = self.viewer()
        if found is None and not credentials.has_terminal():
            remedy = f"Set {PASSWORD_VARIABLE} or {TOKEN_VARIABLE}, or run: {self._log_in}"
            raise ClientError(f"Not logged in. {remedy}")
        found = found or from_password(self.username, credentials.ask_password(self.username))
        return replace(found, team=self.team)

    def viewer(self) -> Credentials | None:
        """Any credentials that need no prompt. Without them only hidden leagues are out of sight."""
        if self.is_server_named and (token := os.environ.get(TOKEN_VARIABLE)):
            return from_token(token.strip(), f"{self.server} does not know the token in {TOKEN_VARIABLE}.")
        if self.is_server_named and (password := os.environ.get(PASSWORD_VARIABLE)):
            return from_password(self.username, password)
        if login := LoginFile(self.server, self.username).read():
            advice = f"The server no longer knows your saved login. Log in again: {self._log_in}"
            return from_token(login.token, advice)
        return None

    @property
    def _log_in(self) -> str:
        return command_to_type("arena-bot", "login", "--server", self.server, "--username", self.username)

    def call(self, work: Callable[..., Awaitable[_Result]], *arguments: Any) -> _Result:
        """Run `work(api, *arguments)` as this account."""
        return call(self.server, self.proof(), work, *arguments)


def call(
    server: str, proof: Credentials | None, work: Callable[..., Awaitable[_Result]], *arguments: Any
) -> _Result:
    """Run `work(api, *arguments)`."""
    import asyncio

    from arena_client.api import open_api

    async def run() -> _Result:
        async with open_api(server, proof) as api:
            return await work(api, *arguments)

    return asyncio.run(run())


def choose_account(server: str | None, username: str | None, team: str | None = None) -> Account:
    """Fills in what is missing from the one saved login that fits."""
    if server is not None and username is not None:
        return Account(server, username, team)
    fitting = [
        (at, name)
        for at, name in saved_accounts()
        if server in (None, at) and (username is None or username.casefold() == name.casefold())
    ]
    if len(fitting) == 1:
        return Account(*fitting[0], team, is_server_named=server is not None)
    missing = " and ".join(
        flag for flag, given in [("--server", server), ("--username", username)] if not given
    )
    if not fitting:
        raise ClientError(f"No saved login fits. Give {missing}, or save one with arena-bot login.")
    listed = ", ".join(f"{name} on {at}" for at, name in fitting)
    raise ClientError(f"Several saved logins fit: {listed}. Choose one with {missing}.")
