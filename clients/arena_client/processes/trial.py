"""Makes a bot once before any game, so that an argument which it refuses costs no game."""

import os
import sys
import tempfile

from arena_client.bots.failures import one_line
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError


def try_arguments(bot: LoadedBot, *, in_fork: bool) -> None:
    """Raises `ClientError` if the bot cannot be made.

    A fork keeps what the bot sets up, such as a GPU, out of the process from which games are forked.
    """
    if complaint := _complaint_of_fork(bot) if in_fork else _complaint(bot):
        raise ClientError(f"The bot cannot be made with these arguments: {complaint}")


def _complaint(bot: LoadedBot) -> str:
    try:
        bot.new_driver()
    except ClientError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return one_line(error)
    return ""


def _complaint_of_fork(bot: LoadedBot) -> str:
    if sys.platform == "win32":
        raise OSError("Windows cannot fork")
    # Not a pipe, which a process that the bot starts would hold open.
    with tempfile.TemporaryFile(buffering=0) as answer:
        if not (pid := os.fork()):
            try:
                answer.write(_complaint(bot).encode(errors="replace"))
            finally:
                os._exit(0)
        _, status = os.waitpid(pid, 0)
        answer.seek(0)
        return "its process died." if status else answer.readall().decode()
