"""The runners, and the harm that can be done to them. These block."""

import random
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.hosted import ArenaRunner

_SLOTS = 4
_HANG_SECONDS = 5
"""Less than a server waits, so its games go on, and their clocks must not show it."""
_SANDBOX_DEPTH = 4
"""Below a runner are bubblewrap, the template, a supervisor and the bot."""


class Runners:
    def __init__(
        self, stack: ExitStack, folder: Path, urls: list[str], token: str, dice: random.Random
    ) -> None:
        self.bots_struck = 0
        """How many bots had a process on a runner as it was killed or hung."""
        self._dice = dice
        self._runners = [
            stack.enter_context(ArenaRunner(folder / f"runner{number}", url, token, _SLOTS))
            for number, url in enumerate(urls)
        ]
        self._complaints: list[str] = []

    def kill(self) -> None:
        runner = self._one_in_mid_game()
        runner.kill()
        runner.start()

    def hang(self) -> None:
        process = self._one_in_mid_game().process
        process.send_signal(signal.SIGSTOP)
        time.sleep(_HANG_SECONDS)
        process.send_signal(signal.SIGCONT)

    def stop(self) -> list[str]:
        """Returns a line for each runner that failed by itself or does not stop."""
        for runner in self._runners:
            self._note_if(runner.process.poll() is not None, runner, "stopped by itself")
            runner.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                runner.process.wait(30)
            self._note_if(runner.process.returncode != 0, runner, "did not stop on SIGTERM")
            self._note_if("Traceback" in runner.log.read_text(), runner, "logged an exception")
        return self._complaints

    def _one_in_mid_game(self) -> ArenaRunner:
        deadline = time.monotonic() + 30
        while not (busy := [each for each in self._runners if _bots(each)]) and time.monotonic() < deadline:
            time.sleep(0.2)
        runner = self._dice.choice(busy or self._runners)
        self._note_if(runner.process.poll() is not None, runner, "stopped by itself")
        self._note_if(not busy, runner, "had no game for 30 s")
        self.bots_struck += _bots(runner)
        return runner

    def _note_if(self, is_wrong: bool, runner: ArenaRunner, what: str) -> None:
        if is_wrong:
            self._complaints.append(f"a runner {what}: see {runner.log}")


def _bots(runner: ArenaRunner) -> int:
    with suppress(psutil.NoSuchProcess):
        level = [psutil.Process(runner.process.pid)]
        for _ in range(_SANDBOX_DEPTH):
            level = [child for each in level for child in each.children()]
        return len(level)
    return 0
