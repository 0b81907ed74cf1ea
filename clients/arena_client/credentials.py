"""Finds out how the user proves who they are."""

import base64
import os
import sys
from dataclasses import dataclass, field
from urllib.parse import quote

import click

from arena_client.errors import ClientError
from arena_client.logins import LoginFile
from arena_client.terminal import command_to_type

TOKEN_VARIABLE = "ARENA_TOKEN"
PASSWORD_VARIABLE = "ARENA_PASSWORD"


@dataclass(frozen=True)
class Credentials:
    header: str = field(repr=False)
    advice: str | None = None
    """What to say, in place of the server's own words, if it refuses them."""
    team: str | None = None

    @property
    def headers(self) -> dict[str, str]:
        team = {} if self.team is None else {"Arena-Team": quote(self.team, errors="replace")}
        return {"Authorization": self.header, **team}


def from_password(username: str, password: str) -> Credentials:
    try:
        pair = f"{username}:{password}".encode("latin-1")
    except UnicodeEncodeError:
        raise ClientError("A username or password can hold only Latin-1 characters.") from None
    return Credentials(f"Basic {base64.b64encode(pair).decode()}")


def from_token(token: str, advice: str | None = None) -> Credentials:
    if not (token.isascii() and token.isprintable()):
        raise ClientError("The token holds characters that no token has.")
    return Credentials(f"Bearer {token}", advice)


def find(server: str, username: str, *, use_environment: bool = True) -> Credentials:
    """The user's credentials, for which it asks if it must."""
    if found := at_hand(server, username, use_environment=use_environment):
        return found
    if not _has_terminal():
        log_in = _login_command(server, username)
        raise ClientError(f"Not logged in. Set {PASSWORD_VARIABLE} or {TOKEN_VARIABLE}, or run: {log_in}")
    return from_password(username, ask_password(username))


def at_hand(server: str, username: str, *, use_environment: bool) -> Credentials | None:
    """Those that need no prompt. A secret in the environment goes only to a server that the user named."""
    if use_environment and (token := os.environ.get(TOKEN_VARIABLE)):
        return from_token(token.strip(), f"{server} does not know the token in {TOKEN_VARIABLE}.")
    if use_environment and (password := os.environ.get(PASSWORD_VARIABLE)):
        return from_password(username, password)
    if login := LoginFile(server, username).read():
        log_in = _login_command(server, username)
        return from_token(login.token, f"The server no longer knows your saved login. Log in again: {log_in}")
    return None


def _login_command(server: str, username: str) -> str:
    return command_to_type("arena-bot", "login", "--server", server, "--username", username)


def ask_password(username: str, *, confirm: bool = False) -> str:
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if not _has_terminal():
        raise ClientError(f"There is no terminal to ask for the password on. Set {PASSWORD_VARIABLE}.")
    return str(click.prompt(f"Password for {username}", hide_input=True, confirmation_prompt=confirm))


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
