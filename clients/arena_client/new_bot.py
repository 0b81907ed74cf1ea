"""`arena-bot new`: writes a starter bot."""

import importlib.metadata
import importlib.resources
import importlib.util
import json
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from arena_client.errors import ClientError
from arena_client.leagues import LIBRARY_GAMES, can_play
from arena_client.logins import saved_accounts
from arena_client.terminal import command_to_type, say

_SUFFIXES = {"python": (".py",), "javascript": (".js", ".mjs", ".cjs")}
_INTERPRETERS = {"python": "python" if sys.platform == "win32" else "python3", "javascript": "node"}
_CLASS_STARTERS = {"rbc": "rbc.py", "chess": "chess.py", "trails": "trails.py"}


def write_starter(file: Path | None, game: str, language: str | None) -> None:
    """Write a starter bot. With a `language`, or a JavaScript file's name, it is a program for `exec:`."""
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
    name = _full_name(game) if language is None else None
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
    _say_what_next(file, bot)


def _full_name(game: str) -> str | None:
    """The game's name as a league has it, or None if unknown: a bot with a wrong name can play nowhere."""
    family, colon, variant = game.partition(":")
    family = family.lower()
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


def _say_what_next(file: Path, bot: str) -> None:
    accounts = saved_accounts()
    server, username = accounts[0] if len(accounts) == 1 else ("URL", "NAME")
    account = command_to_type("--server", server, "--username", username)
    say(f"Wrote {file}. To put it on a ladder:")
    if not accounts:
        say(f"  arena-bot register {account}")
    say(f"  arena-bot connect {command_to_type(bot)} {account} --ranked")
