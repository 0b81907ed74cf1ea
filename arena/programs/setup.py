"""Finds a league's program, and asks it what game it plays."""

import hashlib
import os
import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.games.programs import Description, ProgramGame
from arena.games.programs.replies import Introduction
from arena.programs.launching import Launch, ProgramError
from arena.programs.libraries import serving
from arena.programs.process import ProgramProcess
from arena.programs.session import ask, checked_reply

_DEFAULT_PLAYERS = 2
_MAX_VIEWER_BYTES = 16 * 1024 * 1024


class ProgramSettings(Struct, frozen=True):
    python: Annotated[str, Meta(description="the path of a Python program")] = ""
    """The Python that has the game's library, if that is not Arena's own."""
    max_programs: Annotated[int, Meta(ge=1, le=10_000, description="a number from 1 to 10,000")] = 50
    """The most games that run at once, since each has a process."""


def find_launch(game: ProgramGame, settings: ProgramSettings, folder: Path) -> Launch:
    """`folder` is where the program runs, and where its paths start from. Raises ValueError."""
    if sys.platform == "win32":
        raise ValueError("a game that is a program needs Linux or macOS. On Windows, run Arena under WSL.")
    if not game.variant.strip():
        raise ValueError(f"name the {'game' if game.library else 'command'} after the colon.")
    if game.library is None:
        return Launch(tuple(shlex.split(game.variant)), folder.absolute())
    python = os.path.expanduser(settings.python) or sys.executable  # noqa: PTH111 (Path drops a leading "./")
    return Launch((python, serving.__file__, game.library, game.variant), folder.absolute(), forks=True)


def described(game: ProgramGame, launch: Launch, step_seconds: float) -> tuple[ProgramGame, bytes]:
    """The game, with what its program's first reply says of it, and its own viewer. Raises ProgramError."""
    players = game.players or (None if game.library else _DEFAULT_PLAYERS)
    start = {"type": "start", "seed": 1, "players": players, "settings": game.settings}
    with closing(ProgramProcess(launch, lambda _: None)) as process:
        line = ask(process, start, step_seconds)
    try:
        told = msgspec.json.decode(line, type=Introduction)
    except (ValueError, RecursionError) as error:
        raise ProgramError(f"replied {line[:100]!r}, which will not do: {error}") from error
    count = len(told.sides) or players or _DEFAULT_PLAYERS
    if game.players not in (None, count):
        raise ProgramError(f"names {count} sides, and players is {game.players}")
    if len(set(told.sides)) < len(told.sides):
        raise ProgramError("gives two sides the same name")
    if not checked_reply(line, count, frozenset()).turns:
        raise ProgramError("ends its game before anybody has a turn")
    variant = game.variant if game.library else ""
    rules = told.rules or ("average" if count == 1 else Description().rules)
    sides = told.sides or tuple(f"side {side}" for side in range(count))
    viewer = _read_viewer(launch.folder, [told.viewer] if isinstance(told.viewer, str) else told.viewer)
    title, sha256 = told.title or variant or Description().title, hashlib.sha256(viewer).hexdigest()
    description = Description(title, sides, told.public, rules, told.clock or "", sha256 if viewer else "")
    return game.as_described(description), viewer


def _read_viewer(folder: Path, names: list[str]) -> bytes:
    content = b""
    for name in names:
        try:
            with (folder / name).open("rb") as file:
                content += file.read(_MAX_VIEWER_BYTES + 1)
        except OSError as error:
            raise ProgramError(f"names a viewer that cannot be read: {name}: {error.strerror}") from error
        if len(content) > _MAX_VIEWER_BYTES:
            raise ProgramError(f"names a viewer of more than {_MAX_VIEWER_BYTES // 2**20} MiB")
    return content
