"""The `arena-bot` command. Each subcommand imports what it needs, to start quickly."""

import os
import threading
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from arena_client.errors import ClientError, Unauthorized
from arena_client.play.options import Options, Series
from arena_client.terminal import printable, say, spell_out_unencodable, warn

if TYPE_CHECKING:
    from arena_client.credentials import Credentials


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ClientError as error:
            raise click.ClickException(printable(str(error))) from None


def _server_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None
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
_saved_server = click.option(
    "--server", metavar="URL", callback=_server_url, help="By default, that of your one saved login."
)
_saved_username = click.option("--username", metavar="NAME", help="Likewise.")
_team = click.option("--team", metavar="NAME", help="Act as this team of yours, and not as yourself.")
_league_to_play = click.option(
    "--league", metavar="NAME", help="Needed only if several leagues play the bot's game."
)
_league_to_host = click.option(
    "--league", metavar="NAME", help="Needed only if several leagues take submissions."
)
_league_to_show = click.option("--league", metavar="NAME", help="Only this league.")
_league_of_tournament = click.option(
    "--league", metavar="NAME", help="Needed only if several leagues have a tournament of that name."
)
_engine_options = click.option(
    "--option",
    "engine_options",
    multiple=True,
    metavar="NAME=VALUE",
    help="An option of a UCI engine. Repeat it for several.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Connect a bot to an Arena server."""
    spell_out_unencodable()


@main.command()
@_server
@_username
@click.option("--email", default="", help="For the admins to reach you.")
@click.option("--affiliation", default="", help="Your team, university or company.")
@click.option("--invite", default="", metavar="CODE", help="If the server asks for one.")
def register(server: str, username: str, **details: str) -> None:
    """Create an account and log in.

    The password comes from ARENA_PASSWORD or a prompt.
    """
    import asyncio

    from arena_client import accounts, credentials

    password = credentials.ask_password(username, confirm=True)
    asyncio.run(accounts.register(server, username, password, details))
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
@click.argument("code")
@_saved_server
@_saved_username
def join(code: str, server: str | None, username: str | None) -> None:
    """Join a league with the CODE that its admin gave you."""
    import asyncio

    from arena_client import accounts, credentials, logins

    account = logins.choose_account(server, username)
    proof = credentials.find(*account, use_environment=server is not None)
    say(f"{account[1]} is a member of the league {asyncio.run(accounts.join(account[0], code, proof))}.")


@main.command()
@click.argument("bot")
@_server
@_username
@_team
@_league_to_play
@click.option("--ranked", is_flag=True, help="Play ranked games, beside challenges and tournaments.")
@click.option("--new-version", is_flag=True, help="Start a new version of the bot, with a clean slate.")
@click.option("--yes", is_flag=True, help="Start it without asking, even near the league's deadline.")
@click.option("--note", metavar="TEXT", help="Name the version that plays. Everyone can read this.")
@click.option("--games", type=click.IntRange(1), metavar="N", help="Stop after this many games.")
@click.option(
    "--max-games",
    type=click.IntRange(1, 256),
    default=4,
    show_default=True,
    metavar="N",
    help="Games to play at once.",
)
@_engine_options
@click.option("--supervised", is_flag=True, hidden=True)
def connect(bot: str, engine_options: tuple[str, ...], **choices: Any) -> None:
    """Play games with BOT until stopped.

    BOT is a Python file or module, uci:COMMAND for a chess engine, or exec:COMMAND for a program that
    speaks JSON lines.

    The first Ctrl-C finishes the running games, and the second resigns them. Credentials come from
    ARENA_TOKEN, ARENA_PASSWORD, the saved login or a prompt, in that order.
    """
    options = Options(**choices)
    if options.supervised:
        threading.Thread(target=_exit_at_end_of_input, daemon=True).start()
    _play(bot, engine_options, options, use_environment=True)


@main.command()
@click.argument("path", type=click.Path(path_type=Path))
@_saved_server
@_saved_username
@_team
@_league_to_host
@click.option(
    "--note",
    default="",
    metavar="TEXT",
    help="What changed. Only the bot's owners and the league's admins can read this.",
)
@click.option("--check", is_flag=True, help="Only try it on this machine, as the server would. Send nothing.")
def submit(
    path: Path,
    server: str | None,
    username: str | None,
    team: str | None,
    league: str | None,
    note: str,
    check: bool,
) -> None:
    """Hand in a file, a folder or a zip, for the server to run.

    It waits for the server's check, and exits with 0 only if the submission is accepted. Anything but one
    Python file needs an arena-bot.toml that says what to run.
    """
    import asyncio

    from arena_client import credentials, logins, submitting

    if not check:
        server, proof = _proof_for(server, username, team)
        asyncio.run(submitting.submit(server, league, path, note, proof))
        return
    from arena_client.sandbox.check import check_here

    game = None
    if server or league:
        account = logins.choose_account(server, username) if username or not server else None
        viewer = account and credentials.at_hand(*account, use_environment=server is not None)
        game = asyncio.run(submitting.game_of(account[0] if account else str(server), league, viewer))
    check_here(path, game, say)
    say("Nothing was sent. Leave out --check to submit it.")


@main.command()
@_saved_server
@_saved_username
@_team
@_league_to_host
@click.option("--restore", type=click.IntRange(1), metavar="N", help="Go back to it, as a new version.")
@click.option("--save", type=click.IntRange(1), metavar="N", help="Download it, as submission-N.zip.")
def submissions(
    server: str | None,
    username: str | None,
    team: str | None,
    league: str | None,
    restore: int | None,
    save: int | None,
) -> None:
    """List your submissions, download one, or go back to one."""
    import asyncio

    from arena_client import submitting

    server, proof = _proof_for(server, username, team)
    if save:
        asyncio.run(submitting.save(server, league, save, proof))
    if restore:
        asyncio.run(submitting.restore(server, league, restore, proof))
    if not (save or restore):
        asyncio.run(submitting.show_history(server, league, proof))


@main.command()
@click.argument("opponent", metavar="NAME")
@click.option("--bot", required=True, metavar="BOT", help="Your bot, as for connect.")
@click.option(
    "--games", type=click.IntRange(1), default=2, show_default=True, metavar="N", help="Games to play."
)
@click.option(
    "--max-games",
    type=click.IntRange(1, 8),  # The server lets no more challenges wait for an answer.
    default=2,
    show_default=True,
    metavar="N",
    help="Games to play at once.",
)
@_engine_options
@_saved_server
@_saved_username
@_team
@_league_to_play
def challenge(
    opponent: str,
    bot: str,
    games: int,
    max_games: int,
    engine_options: tuple[str, ...],
    server: str | None,
    username: str | None,
    team: str | None,
    league: str | None,
) -> None:
    """Play unranked games against the connected bot NAME.

    Sides alternate. A running connect of yours carries on undisturbed.
    """
    from arena_client import logins

    account = logins.choose_account(server, username)
    options = Options(*account, league, max_games, series=Series(opponent, games), team=team)
    _play(bot, engine_options, options, use_environment=server is not None)


@main.command()
@_saved_server
@_saved_username
@_team
@_league_to_show
def status(server: str | None, username: str | None, team: str | None, league: str | None) -> None:
    """Show your bot's rating, any wait, and its recent losses."""
    import asyncio

    from arena_client import credentials, logins
    from arena_client.status import show_status

    account = logins.choose_account(server, username)
    proof = credentials.find(*account, use_environment=server is not None)
    asyncio.run(show_status(account[0], team or account[1], league, proof.as_team(team)))


@main.command()
@_saved_server
@_saved_username
@_team
@_league_to_show
def tournaments(server: str | None, username: str | None, team: str | None, league: str | None) -> None:
    """List the tournaments, and your bot's place in each."""
    import asyncio

    from arena_client import credentials, logins
    from arena_client.tournaments import list_tournaments

    account = logins.choose_account(server, username)
    proof = credentials.at_hand(*account, use_environment=server is not None)
    asyncio.run(list_tournaments(account[0], team or account[1], league, proof))


@main.command("sign-up")
@click.argument("tournament")
@_saved_server
@_saved_username
@_team
@_league_of_tournament
def sign_up(**choices: Any) -> None:
    """Enter your bot in a TOURNAMENT that has not started."""
    from arena_client import tournaments

    _change_entry(tournaments.sign_up, **choices)


@main.command()
@click.argument("tournament")
@_saved_server
@_saved_username
@_team
@_league_of_tournament
def leave(**choices: Any) -> None:
    """Take your bot out of a TOURNAMENT that has not started."""
    from arena_client import tournaments

    _change_entry(tournaments.leave, **choices)


@main.command()
@click.argument("folder", type=click.Path(path_type=Path), default="games")
@_saved_server
@_saved_username
@_team
@_league_to_show
@click.option("--version", type=click.IntRange(0), metavar="N", help="Only this version of your bot.")
def download(
    folder: Path,
    server: str | None,
    username: str | None,
    team: str | None,
    league: str | None,
    version: int | None,
) -> None:
    """Save your finished games in FOLDER, by default games.

    Games that are there already are skipped.
    """
    import asyncio

    from arena_client import credentials, logins
    from arena_client.download import download

    account = logins.choose_account(server, username)
    proof = credentials.at_hand(*account, use_environment=server is not None)
    whose = account[0], team or account[1]
    try:
        asyncio.run(download(*whose, league, version, folder, proof))
    except Unauthorized:
        # Only a hidden league's games need a login.
        warn("The server refused your login, so any hidden league is left out.")
        asyncio.run(download(*whose, league, version, folder))


@main.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option(
    "--game",
    default="rbc",
    show_default=True,
    metavar="NAME",
    help="rbc, chess, openspiel:NAME, any, or another game as its league names it.",
)
@click.option(
    "--language",
    type=click.Choice(["python", "javascript"], case_sensitive=False),
    help="Write a program for exec:, which plays any game, in place of a Python class.",
)
def new(file: Path | None, game: str, language: str | None) -> None:
    """Write a starter bot to FILE, by default my_bot.py."""
    from arena_client.new_bot import write_starter

    write_starter(file, game, language)


def _proof_for(server: str | None, username: str | None, team: str | None) -> tuple[str, "Credentials"]:
    """The server that is meant, and the credentials for it."""
    from arena_client import credentials, logins

    account = logins.choose_account(server, username)
    return account[0], credentials.find(*account, use_environment=server is not None).as_team(team)


def _change_entry(
    change: Callable[..., Coroutine[Any, Any, None]],
    tournament: str,
    server: str | None,
    username: str | None,
    team: str | None,
    league: str | None,
) -> None:
    import asyncio

    from arena_client import credentials, logins

    account = logins.choose_account(server, username)
    proof = credentials.find(*account, use_environment=server is not None)
    asyncio.run(change(account[0], team or account[1], league, tournament, proof.as_team(team)))


def _play(bot: str, engine_options: tuple[str, ...], options: Options, *, use_environment: bool) -> None:
    from arena_client.output import relayed_output
    from arena_client.processes.launcher_handle import LauncherHandle

    # The launcher imports the bot while this process imports aiohttp.
    with relayed_output(), LauncherHandle(bot, engine_options) as launcher:
        from arena_client.play.command import play

        play(launcher, options, use_environment=use_environment)


def _exit_at_end_of_input() -> None:
    while os.read(0, 1024):
        pass
    # Nothing is resigned, so the games resume later. The launcher ends their processes.
    os._exit(0)
