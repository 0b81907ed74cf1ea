"""Puts a bot's own packages before the environment's, in a process that is confined by now."""

import importlib
import os
import site
import sys

from arena_client.sandbox.layout import CLIENT, PACKAGES

# These keep the environment's msgspec and psutil. Those that hand a bot chess's objects take the bot's chess.
_IMPORTED_FIRST = ("programs.uci", "programs.json_lines", "bots.arguments", "wording")


def names_in(folder: str) -> set[str]:
    """Those of the modules that a folder may hold, apart from the standard library's."""
    entries = os.listdir(folder) if os.path.isdir(folder) else []  # noqa: PTH112, PTH208
    modules = (entry for entry in entries if "." not in entry or entry.endswith((".py", ".so")))
    return {entry.partition(".")[0] for entry in modules} - sys.stdlib_module_names


def offer_to_programs() -> None:
    """Let the programs that this process starts find them."""
    if os.listdir(PACKAGES):  # noqa: PTH208
        os.environ["PYTHONPATH"] = os.environ["PYTHONPATH"].replace(CLIENT, f"{CLIENT}:{PACKAGES}", 1)
        os.environ["PATH"] = f"{PACKAGES}/bin:{os.environ['PATH']}"


def offer_to_imports() -> None:
    """Have the bot import its own versions, while Arena's client keeps those that it has."""
    if not (names := names_in(PACKAGES) - {"arena_client"}):
        return
    for name in _IMPORTED_FIRST:
        importlib.import_module(f"arena_client.{name}")
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]
    sys.path.insert(sys.path.index(CLIENT) + 1, PACKAGES)
    site.addsitedir(PACKAGES)
