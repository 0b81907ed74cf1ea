"""Turns the BOT argument into something that plays games."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from arena_client.bots.failures import one_line
from arena_client.bots.finding import find_bot
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError

_PROGRAMS = "A program is run as exec:COMMAND, and a chess engine as uci:COMMAND."


def load_bot(source: str, engine_options: Sequence[str] = ()) -> LoadedBot:
    """Takes a file, a module, `uci:COMMAND` or `exec:COMMAND`. Raises `ClientError`, whatever goes wrong."""
    if source.startswith("uci:"):
        from arena_client.programs.uci import load_engine

        return load_engine(source.removeprefix("uci:"), engine_options)
    if engine_options:
        raise ClientError("--option sets an option of a UCI engine, so it needs a bot such as uci:stockfish.")
    if source.startswith("exec:"):
        from arena_client.programs.json_lines import load_program

        return load_program(source.removeprefix("exec:"))
    return _load_class(source)


def _load_class(source: str) -> LoadedBot:
    try:
        bot = find_bot(_import(source))
    except ClientError:
        raise
    except BaseException as error:
        raise ClientError(f"Cannot load {source}: {one_line(error)}") from None
    if bot is None:
        raise ClientError(
            f"{source} holds no bot: no subclass of arena_client's RbcBot, ChessBot or Bot, "
            f"or of reconchess.Player. {_PROGRAMS}"
        )
    return bot


def _import(source: str) -> ModuleType:
    sys.path.insert(0, str(Path.cwd()))
    path = Path(source)
    is_module_name = path.suffix != ".py" and all(source.split(".")) and path.name == source
    if path.is_file() or (not is_module_name and (path / "__init__.py").is_file()):
        return _import_path(path.absolute())
    if not is_module_name:
        raise ClientError(f"There is no file {source}.")
    try:
        return importlib.import_module(source)
    except ModuleNotFoundError as error:
        if f"{source}.".startswith(f"{error.name}."):
            raise ClientError(f"There is no file or module {source}. {_PROGRAMS}") from None
        raise


def _import_path(path: Path) -> ModuleType:
    if path.is_file() and path.suffix != ".py":
        raise ClientError(f"Cannot load {path.name}: a Python bot's file is named NAME.py. {_PROGRAMS}")
    if path.is_file() and "." in path.stem:
        raise ClientError(f"Cannot load {path.name}: a bot's file is named NAME.py, with no other dot.")
    # By name, as reconchess does: the bot can import its neighbours, and its pool workers can import it.
    sys.path.insert(0, str(path.parent))
    module = importlib.import_module(path.stem)
    if path.is_file() and Path(getattr(module, "__file__", None) or "") != path:
        raise ClientError(f"Cannot load {path.name}: another module is called {path.stem}. Rename the file.")
    return module
