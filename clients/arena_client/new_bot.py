"""`arena-bot new`: writes a starter bot."""

import importlib.metadata
import importlib.resources
import importlib.util
import json
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_client.accounts import call, choose_account
from arena_client.errors import ClientError
from arena_client.leagues import LIBRARY_GAMES, can_play, choose_league
from arena_client.logins import saved_accounts
from arena_client.terminal import command_to_type, say

_SUFFIXES = {"python": (".py",), "javascript": (".js", ".mjs", ".cjs")}
_INTERPRETERS = {"python": "python" if sys.platform == "win32" else "python3", "javascript": "node"}
_CLASS_STARTERS = {"rbc": "rbc.py", "chess": "chess.py", "trails": "trails.py"}


@dataclass(frozen=True)
class ServedLeague:
    server: str
    username: str | None
    name: str
    game: str
    takes_only_submissions: bool


def find_league(wanted: str | None, server: str | None, username: str | None) -> ServedLeague:
    """Asks the server, as the one account that fits if there is such. Only a hidden league needs one."""
    try:
        account = choose_account(server, username)
        server, username, proof = account.server, account.username, account.viewer()
    except ClientError:
        if server is None:
            raise ClientError("--league needs --server, unless you have one saved login.") from None
        proof = None
    leagues = {each["name"]: each for each in call(server, proof, lambda api: api.get("leagues"))["leagues"]}
    name = choose_league({name: each["game"] for name, each in leagues.items()}, wanted, None)
    return ServedLeague(server, username, name, leagues[name]["game"], leagues[name].get("bots") == "hosted")


def write_starter(file: Path | None, target: str | ServedLeague, language: str | None) -> None:
    """Write a starter bot for a game or a league.

    With a `language`, or a JavaScript file's name, it is a program for `exec:`.
    """
    league, game = (None, target) if isinstance(target, str) else (target, target.game)
    if language is None and file is not None and file.suffix in _SUFFIXES["javascript"]:
        language = "javascript"
    suffixes = _SUFFIXES[language or "python"]
    file = file or Path("my_bot")
    if file.name and not file.suffix:
        file = file.with_suffix(suffixes[0])
    if file.suffix not in suffixes:
        raise ClientError(f"The name of this starter's file has to end in {suffixes[0]}, unlike {file}.")
    if file.suffix == ".py":
        _check_module_name(file)
    name = game if league else _full_name(game) if language is None else None
    if language is None:
        text, bot = _class_starter(name), str(file)
    else:
        text = _read(f"program{suffixes[0]}")
        bot = f"exec:{shlex.join([_INTERPRETERS[language], str(file)])}"
    _create(file, text)
    if language is None and name is None and game.lower() != "any":
        say(
            f"No game called {game} is installed here, so this bot plays any: connect it with --league. "
            f'Or set its game as the league names it, such as "openspiel:{game}" for one of OpenSpiel\'s.'
        )
    _say_what_next(file, bot, league)


def _full_name(game: str) -> str | None:
    """The game's name as a league has it, or None if unknown: a bot with a wrong name can play nowhere."""
    family, colon, variant = game.partition(":")
    family = family.lower()
    if family == "exec":
        return family  # Bots are not told the command.
    if colon or family in {*_CLASS_STARTERS, *importlib.metadata.entry_points(group="arena.games").names}:
        return family + colon + variant
    with suppress(ImportError):
        if family.partition("(")[0] in importlib.import_module("pyspiel").registered_names():
            return f"openspiel:{family}"
    return None


def _class_starter(game: str | None) -> str:
    if starter := _CLASS_STARTERS.get(game or ""):
        return _read(starter)
    if game and can_play(LIBRARY_GAMES, game):
        return _read(f"{game.partition(':')[0]}.py")
    named = "None" if game is None else json.dumps(game)
    return _read("any_game.py").replace("game = None", f"game = {named}")


def _read(starter: str) -> str:
    return (importlib.resources.files("arena_client.starters") / starter).read_text(encoding="utf-8")


def _check_module_name(file: Path) -> None:
    if "." in file.stem:
        raise ClientError(f"A bot's file is named NAME.py, with no other dot, unlike {file.name}.")
    other = importlib.util.find_spec(file.stem) if file.stem != "__main__" else None
    if other is not None and other.origin not in (None, str(file.absolute())):
        raise ClientError(f"{file.name} would hide Python's module {file.stem}. Try my_{file.name}.")


def _create(file: Path, text: str) -> None:
    try:
        if not file.parent.exists():
            file.parent.mkdir(parents=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(text)
    except FileExistsError:
        raise ClientError(f"{file} is there already. Give the new bot another name.") from None
    except OSError as error:
        raise ClientError(f"Cannot write {file}: {error.strerror}.") from None


def _say_what_next(file: Path, bot: str, league: ServedLeague | None) -> None:
    accounts = [each for each in saved_accounts() if league is None or each[0] == league.server]
    server, username = accounts[0] if len(accounts) == 1 else ("URL", "NAME")
    if league:
        server, username = league.server, league.username or username
    account = command_to_type("--server", server, "--username", username)
    say(f"Wrote {file}. To put it on a ladder:")
    if not accounts:
        say(f"  arena-bot register {account}")
    account += f" {command_to_type('--league', league.name)}" if league else ""
    if not (league and league.takes_only_submissions):
        say(f"  arena-bot connect {command_to_type(bot)} {account} --ranked")
    elif bot == str(file):
        say(f"  arena-bot submit {command_to_type(bot)} {account}")
    else:
        say(f"  arena-bot submit FOLDER {account}")
        say(f"FOLDER holds it, and an arena-bot.toml with the line: run = {json.dumps(bot)}")
