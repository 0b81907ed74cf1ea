"""The passwords and tokens with which users prove who they are."""

import base64
import os
import sys
from dataclasses import dataclass, field
from urllib.parse import quote

import click

from arena_client.errors import ClientError

TOKEN_VARIABLE = "ARENA_TOKEN"
PASSWORD_VARIABLE = "ARENA_PASSWORD"


@dataclass(frozen=True)
class Credentials:
    """What is sent with each request to say who makes it."""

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


def ask_password(username: str, *, confirm: bool = False) -> str:
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if not has_terminal():
        raise ClientError(f"There is no terminal to ask for the password on. Set {PASSWORD_VARIABLE}.")
    return str(click.prompt(f"Password for {username}", hide_input=True, confirmation_prompt=confirm))


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
