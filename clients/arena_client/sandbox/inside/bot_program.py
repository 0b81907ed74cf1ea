"""The program of a game's first process, which is confined by now: load the bot, and play."""

import os
import socket
import sys
from contextlib import suppress

from arena_client.bots.failures import traceback_lines
from arena_client.bots.loading import load_bot
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError
from arena_client.processes import game_program
from arena_client.processes.link import Link
from arena_client.sandbox.layout import BOT, LINK_DESCRIPTOR


def run(task: str, source: str) -> int:
    if _has_own_copy_of_a_library():
        os.set_inheritable(LINK_DESCRIPTOR, True)
        os.chdir("/")
        os.execv(sys.executable, [sys.executable, "-m", __name__, task, source])
    return _carry_out(task, source)


def _has_own_copy_of_a_library() -> bool:
    """Whether the bot brings a package, such as chess, that the template has imported from elsewhere."""
    names = {
        entry.name.removesuffix(".py")
        for folder in (BOT, f"{BOT}/src")
        if os.path.isdir(folder)  # noqa: PTH112
        for entry in os.scandir(folder)
    }
    return any(name in sys.modules and name not in sys.stdlib_module_names for name in names)


def _carry_out(task: str, source: str) -> int:
    os.set_inheritable(LINK_DESCRIPTOR, False)
    if task == "load":
        try:
            os.write(LINK_DESCRIPTOR, (_load(source).game or "").encode())
        except ClientError as error:
            print(error, file=sys.stderr)
            return 1
        return 0
    with suppress(ConnectionError):
        game_program.play(Link(socket.socket(fileno=LINK_DESCRIPTOR)), lambda: _load(source))
    return 0


def _load(source: str) -> LoadedBot:
    try:
        return load_bot(source)
    except ClientError as error:
        # The author cannot run it here to see more than the one line.
        if error.__context__ is not None and not source.startswith(("uci:", "exec:")):
            raise ClientError("\n".join([*traceback_lines(error.__context__), str(error)])) from None
        raise


if __name__ == "__main__":
    os.chdir(BOT)
    os._exit(_carry_out(*sys.argv[1:]))
