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
from arena_client.sandbox.inside import own_packages
from arena_client.sandbox.layout import BOT, LINK_DESCRIPTOR, PACKAGES


def run(task: str, source: str) -> int:
    if _has_own_copy_of_a_library():
        os.set_inheritable(LINK_DESCRIPTOR, True)
        os.chdir("/")
        os.execv(sys.executable, [sys.executable, "-m", __name__, task, source])
    return _carry_out(task, source)


def _has_own_copy_of_a_library() -> bool:
    """Whether the bot brings a package, such as chess, that the template has imported from elsewhere."""
    names = own_packages.names_in(BOT) | own_packages.names_in(f"{BOT}/src")
    # These are all of the template's imports whose objects pass between the client and a bot.
    names |= own_packages.names_in(PACKAGES) & {"chess", "reconchess"}
    return any(name in sys.modules for name in names)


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
    own_packages.offer_to_programs()
    own_packages.offer_to_imports()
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
