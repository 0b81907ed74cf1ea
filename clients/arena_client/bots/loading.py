"""Turns the BOT argument into something that plays games."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from arena_client.bots import checkout
from arena_client.bots.arguments import COMMANDS, by_name, split_arguments
from arena_client.bots.failures import one_line
from arena_client.bots.finding import find_bot
from arena_client.bots.folders import enter_folder, is_bot_folder
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError
from arena_client.leagues import PROGRAMS_ADVICE, no_bot


def load_bot(source: str, engine_options: Sequence[str] = ()) -> LoadedBot:
    """Load a file, module or folder with its arguments, `uci:COMMAND` or `exec:COMMAND`.

    A folder becomes the current one. Any failure raises `ClientError`.
    """
    name, words = split_arguments(source)
    if is_bot_folder(name):
        source = enter_folder(Path(name), words)
    if source.startswith("uci:"):
        from arena_client.programs.uci import load_engine

        return load_engine(source.removeprefix("uci:"), engine_options)
    if engine_options:
        raise ClientError("--option sets an option of a UCI engine, so it needs a bot such as uci:stockfish.")
    if source.startswith("exec:"):
        from arena_client.programs.json_lines import load_program

        return load_program(source.removeprefix("exec:"))
    return _load_python(*split_arguments(source))


def _load_python(source: str, words: list[str]) -> LoadedBot:
    arguments = by_name(words)
    try:
        path = bot_path(source)
        guard = checkout.ImportGuard(path)
        sys.path[:0] = map(str, dict.fromkeys([*guard.folders, Path.cwd()]))
        module = _import_name(source) if _is_module_name(source) else _import_path(source, path)
        guard.check()
        bot = find_bot(module, arguments)
        guard.check()  # Or each game would go through what finding it has imported.
    except ClientError:
        raise
    except BaseException as error:
        raise ClientError(f"Cannot load {source}: {one_line(error)}") from None
    if bot is None:
        raise ClientError(no_bot(source))
    return replace(bot, check_imports=guard.check, has_arguments=bool(words))


def bot_path(source: str) -> Path | None:
    """The file or package that a Python bot is, unless it is a module that is not in the current folder."""
    if source.startswith(COMMANDS):
        return None
    source = split_arguments(source)[0]
    path = Path(source)
    if _is_module_name(source):
        path = Path(*source.split("."))
        if not checkout.is_package(path):
            path = path.with_suffix(".py")
    path = checkout.absolute(path)
    if not (path.is_file() or checkout.is_package(path)):
        return None
    return path.parent if path.name == "__init__.py" else path


def _is_module_name(source: str) -> bool:
    path = Path(source)
    return path.suffix != ".py" and all(source.split(".")) and path.name == source and not path.is_file()


def _import_name(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise ClientError(f"There is no file or module {name}. {PROGRAMS_ADVICE}") from None
        raise


def _import_path(source: str, path: Path | None) -> ModuleType:
    if path is None:
        raise ClientError(f"There is no file {source}.")
    if path.is_file() and path.suffix != ".py":
        raise ClientError(f"Cannot load {path.name}: a Python bot's file is named NAME.py. {PROGRAMS_ADVICE}")
    if path.is_file() and "." in path.stem:
        raise ClientError(f"Cannot load {path.name}: a bot's file is named NAME.py, with no other dot.")
    # By name, as reconchess does: the bot can import its neighbours, and its pool workers can import it.
    root = checkout.import_root(path)
    parts = path.relative_to(root).with_suffix("").parts
    sys.path.insert(0, str(path.parent))
    if (path.parent / f"{parts[0]}.py").is_file() or checkout.is_package(path.parent / parts[0]):
        sys.path.insert(0, str(root))  # In mybot/mybot.py, the name mybot is the package's.
    top = importlib.import_module(parts[0])
    is_own = Path(getattr(top, "__file__", None) or "") in (path, root / parts[0] / "__init__.py")
    if path.is_file() and not is_own:
        remedy = "Rename the file." if len(parts) == 1 else "Rename the package."
        raise ClientError(f"Cannot load {path.name}: another module is called {parts[0]}. {remedy}")
    return importlib.import_module(".".join(parts))
