"""Serves a library's games: imports it once, and forks a process for each game.

Run as `python serving.py LIBRARY VARIANT`, with a Unix socket to Arena as standard input. `LIBRARY_game.py`
has `load(variant)`, which returns what makes a game from the seed, players and settings of a `start`.
A game has `first_reply()` and `act(actions)`. Whatever is `Unplayable` is a message for the organiser.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Protocol

NUMBER = struct.Struct("q")
"""A request is 0, with a game's three standard streams, or else a process to end. Each gets a number back."""
_IDLE_SECONDS = 900
"""With no game for so long it ends, and gives its memory back."""


class Unplayable(Exception):
    """Why the game cannot be played, with what to do about it."""


class LibraryGame(Protocol):
    def first_reply(self) -> dict[str, Any]: ...

    def act(self, actions: dict[int, str]) -> dict[str, Any]: ...


Maker = Callable[[int, int | None, dict[str, Any]], LibraryGame]


def _play(make: Maker) -> None:
    # Libraries print, so the replies get a stream of their own.
    with os.fdopen(os.dup(1), "w") as replies, os.fdopen(os.dup(0), encoding="utf-8") as questions:
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for message in map(json.loads, questions):
            if message["type"] == "start":
                game = make(message["seed"], message["players"], message["settings"])
                reply = game.first_reply()
            else:
                reply = game.act({int(side): action for side, action in message["actions"].items()})
            replies.write(json.dumps(reply, separators=(",", ":"), allow_nan=False) + "\n")
            replies.flush()


def _fail() -> NoReturn:
    error = sys.exc_info()[1]
    print(error if isinstance(error, Unplayable) else traceback.format_exc(), file=sys.stderr, flush=True)
    os._exit(1)


def _fork(make: Maker, streams: list[int]) -> int:
    if pid := os.fork():
        os.setpgid(pid, pid)
        return pid
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        _play(make)
    except BaseException:
        _fail()
    os._exit(0)


def _end(pid: int) -> int:
    """A game is reaped only here, so that its number is never another process's."""
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main(library: str, variant: str) -> None:
    sys.path.append(os.getcwd())  # noqa: PTH109 (Last, so that no file there hides a module.)
    try:
        make = importlib.import_module(f"{library}_game").load(variant)
    except BaseException:
        _fail()
    sys.stdout.flush()
    gc.freeze()
    games: set[int] = set()
    arena = socket.socket(fileno=0)
    with suppress(OSError):
        arena.sendall(NUMBER.pack(0))
        while select.select([arena], [], [], None if games else _IDLE_SECONDS)[0]:
            if not (request := socket.recv_fds(arena, NUMBER.size, 3))[0]:
                break
            [pid], streams = NUMBER.unpack(request[0]), request[1]
            if pid:
                games.remove(pid)
                answer = _end(pid)
            else:
                games.add(answer := _fork(make, streams))
            for stream in streams:
                os.close(stream)
            arena.sendall(NUMBER.pack(answer))
    for pid in games:
        _end(pid)
    os._exit(0)


if __name__ == "__main__":
    # The libraries' programs import this module by its name, and must get the same `Unplayable`.
    importlib.import_module("serving").main(*sys.argv[1:])
