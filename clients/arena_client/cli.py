"""The `arena-bot` command. Each subcommand imports what it needs, to start quickly."""

import os
import threading
from typing import Any
from urllib.parse import urlsplit

import click

from arena_client.errors import ClientError
from arena_client.terminal import printable, say


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ClientError as error:
            raise click.ClickException(printable(str(error))) from None


def _server_url(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if "://" not in text:
        raise ClientError(f"--server needs a scheme: try http://{text} or https://{text}")
    try:
        url = urlsplit(text)
        plain = url.hostname and url.port != 0 and not (url.query or url.fragment or "@" in url.netloc)
        if plain and url.scheme in ("http", "https"):
            return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"
    except ValueError:
        pass
    raise ClientError("--server takes an address such as http://127.0.0.1:8000 or https://example.org/arena")


_server = click.option(
    "--server", required=True, metavar="URL", callback=_server_url, help="The server's address."
)
_username = click.option("--username", required=True, metavar="NAME", help="Your account on that server.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Connect a bot to an Arena server."""


@main.command()
@_server
@_username
@click.option("--email", default="", help="For the organisers to reach you.")
@click.option("--affiliation", default="", help="Your team, university or company.")
def register(server: str, username: str, email: str, affiliation: str) -> None:
    """Create an account and log in.

    The password comes from ARENA_PASSWORD or a prompt.
    """
    import asyncio

    from arena_client import accounts, credentials

    password = credentials.ask_password(username, confirm=True)
    asyncio.run(accounts.register(server, username, password, email, affiliation))
    say(f"Registered {username} on {server}.")
    asyncio.run(accounts.log_in(server, username, password))
    say("The login is saved.")


@main.command()
@_server
@_username
def login(server: str, username: str) -> None:
    """Save a login, so that connect needs no password.

    The password comes from ARENA_PASSWORD or a prompt. Only a token is saved.
    """
    import asyncio

    from arena_client import accounts, credentials

    asyncio.run(accounts.log_in(server, username, credentials.ask_password(username)))
    say(f"Logged in to {server} as {username}.")


@main.command()
@_server
@_username
def logout(server: str, username: str) -> None:
    """Revoke the saved login and delete it."""
    import asyncio

    from arena_client import accounts

    asyncio.run(accounts.log_out(server, username))
    say(f"Logged {username} out of {server}.")


@main.command()
@click.argument("bot")
@_server
@_username
@click.option("--league", metavar="NAME", help="Needed only if several leagues play the bot's game.")
@click.option("--ranked", is_flag=True, help="Play ranked games. Without it the bot only takes challenges.")
@click.option("--new-version", is_flag=True, help="Start a new version of the bot, with a clean slate.")
@click.option(
    "--max-games",
    type=click.IntRange(1, 256),
    default=4,
    show_default=True,
    metavar="N",
    help="Games to play at once.",
)
@click.option("--supervised", is_flag=True, hidden=True)
def connect(
    bot: str,
    server: str,
    username: str,
    league: str | None,
    ranked: bool,
    new_version: bool,
    max_games: int,
    supervised: bool,
) -> None:
    """Play games with BOT, a Python file or module, until stopped.

    The first Ctrl-C finishes the running games, and the second resigns them. Credentials come from
    ARENA_TOKEN, ARENA_PASSWORD, the saved login or a prompt, in that order.
    """
    from arena_client.processes.launcher_handle import LauncherHandle

    if supervised:
        threading.Thread(target=_exit_at_end_of_input, daemon=True).start()
    # The launcher imports the bot while this process imports aiohttp.
    with LauncherHandle(bot) as launcher:
        from arena_client.play.command import play
        from arena_client.play.options import Options

        play(launcher, Options(server, username, league, ranked, new_version, max_games, quiet=supervised))


def _exit_at_end_of_input() -> None:
    while os.read(0, 1024):
        pass
    # Nothing is resigned, so the games resume later. The launcher ends their processes.
    os._exit(0)
