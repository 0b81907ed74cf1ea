"""The launcher's program: import the bot once, then start and end game processes for the client."""

import gc
import os
import signal
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from arena_client.bots.folders import unpacked
from arena_client.bots.loading import load_bot
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError
from arena_client.processes import game_program, leftovers
from arena_client.processes.link import Assignment, Link
from arena_client.processes.opened_files import list_opened_files
from arena_client.processes.preparation import SEED_VARIABLE, seed_for_loading
from arena_client.processes.trial import try_arguments

_POLL_SECONDS = 0.2


class Launcher:
    """Starts and ends game processes, as the client asks."""

    def __init__(self, assignment: Assignment, link: Link, bot: LoadedBot, folder: Path) -> None:
        """`folder` is the one from which the bot was named, which loading it may have left."""
        self._folder = folder
        self._assignment = assignment
        self._link = link
        self._bot = bot
        self._forks = _can_fork()
        self._games: dict[str, psutil.Process] = {}
        self._spawned: dict[str, object] = {}
        self._started_by_import = {child.pid for child in psutil.Process().children()}

    def serve(self) -> None:
        try:
            while True:
                if self._link.peek(_POLL_SECONDS if self._games else None):
                    request = self._link.receive()
                    if request["type"] == "launch":
                        self._launch(request["ticket"])
                    elif request["ticket"] in self._games:
                        self._end(request["ticket"])
                # A dead game's link stays open for as long as a process that it forked holds it.
                for ticket in [ticket for ticket, game in self._games.items() if _has_exited(game)]:
                    self._end(ticket)
        finally:
            for game in self._games.values():
                _kill(game)

    def _launch(self, ticket: str) -> None:
        assignment = replace(self._assignment, ticket=ticket)
        try:
            if self._forks:
                pid = self._fork(assignment)
            else:
                # Held until it is reaped: a Popen that is dropped reaps the process, exit status and all.
                self._spawned[ticket] = process = assignment.spawn(game_program.__name__, folder=self._folder)
                pid = process.pid
        except OSError as error:
            self._link.send({"type": "exited", "ticket": ticket, "how": f"could not start: {error}"})
        else:
            self._games[ticket] = psutil.Process(pid)

    def _fork(self, assignment: Assignment) -> int:
        if sys.platform == "win32":
            raise OSError("Windows cannot fork")
        if pid := os.fork():
            return pid
        try:
            self._link.close()
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            # The random module reseeds itself after a fork, but numpy's global generator does not.
            if numpy_random := sys.modules.get("numpy.random"):
                numpy_random.seed()
            game_program.run(assignment, lambda: self._bot)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def _end(self, ticket: str) -> None:
        status = _kill(self._games.pop(ticket))
        self._spawned.pop(ticket, None)
        leftovers.end_children(spared=self._started_by_import | {game.pid for game in self._games.values()})
        self._link.send({"type": "exited", "ticket": ticket, "how": leftovers.describe_exit(status)})


def _can_fork() -> bool:
    # macOS's system libraries are not safe in a fork, and a fork loses the threads that the import started.
    return (
        sys.platform not in ("win32", "darwin")
        and threading.active_count() == 1
        and os.environ.get("ARENA_START_METHOD") != "spawn"
    )


def _has_exited(game: psutil.Process) -> bool:
    try:
        game.wait(timeout=0)
    except psutil.TimeoutExpired:
        return False
    return True


def _kill(game: psutil.Process) -> int | None:
    """Kill a game process with all that it started, and return its exit status."""
    # Nothing leads to its descendants once it is dead, except on Linux, where all are adopted.
    strays = [] if sys.platform == "linux" else leftovers.family(game)
    with suppress(psutil.NoSuchProcess):
        game.kill()
    status = game.wait()
    leftovers.end_processes(strays)
    return status


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


def main() -> None:
    assignment = Assignment.read()
    leftovers.adopt_orphans()
    # While the bot is being imported, nothing is watching the link.
    signal.signal(signal.SIGTERM, _leave)
    leftovers.signal_when_parent_dies(signal.SIGTERM)
    cleanup = ExitStack()
    try:
        link = Link.connect(assignment)
        if (seed := os.environ.get(SEED_VARIABLE, "")).isdecimal():
            seed_for_loading(int(seed) % 2**32)
        list_opened_files()
        try:
            assignment = replace(assignment, bot=cleanup.enter_context(unpacked(assignment.bot)))
            folder = Path.cwd()
            bot = load_bot(assignment.bot, assignment.engine_options)
            if bot.has_arguments:
                try_arguments(bot, in_fork=_can_fork())
        except ClientError as error:
            link.send({"type": "failed", "message": str(error)})
            return
        finally:
            # From here on only the link's closing ends the launcher, so nothing can interrupt its clean-up.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        link.send({"type": "loaded", "game": bot.game})
        gc.freeze()  # Collections in a fork would otherwise copy every page of the bot's data.
        Launcher(assignment, link, bot, folder).serve()
    except (ConnectionError, SystemExit):
        pass
    finally:
        leftovers.end_children()
        cleanup.close()


if __name__ == "__main__":
    main()
    os._exit(0)  # Without waiting for threads that the bot's import started.
