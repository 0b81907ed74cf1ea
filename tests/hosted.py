"""Real runners as processes, and bots to hand in to a real server."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import requests

from tests.processes import command

NO_RUNNER = ("--runner-slots", "0")


def admin(server, *words):
    """What `arena admin` prints."""
    where = ["--data", server.data_dir, *(["--database", server.database] if server.database else [])]
    return subprocess.check_output([command("arena"), "admin", *words, *where], text=True)


def runner_token(server):
    return next(
        word for word in admin(server, "runner-token", "test").split() if word.startswith("arena_runner_")
    )


def submit(server, login, source, league="rbc"):
    """Hands in one Python file, and returns the submission without waiting for its check."""
    url = f"{server.url}/api/v1/leagues/{league}/submissions?filename=bot.py"
    response = requests.post(url, data=source.encode(), auth=login, timeout=60)
    response.raise_for_status()
    return response.json()


class ArenaRunner:
    """`arena runner`, with its log and its builds in `folder`."""

    def __init__(self, folder, url, token, slots):
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "runner.log"
        self._arguments = [command("arena"), "runner", "--server", url, "--slots", str(slots)]
        self._environment = os.environ | {"ARENA_RUNNER_TOKEN": token, "TMPDIR": str(folder)}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._arguments, env=self._environment, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def busy(cores, each):
    """Keeps that many other programs spinning on each of the cores."""
    with ExitStack() as stack:
        for core in list(cores) * each:
            # A session of its own gives it a share equal to a bot's, where the kernel groups by session.
            spinner = stack.enter_context(
                subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            )
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, [core])
        yield
