"""`arena-bot` as a running process, and the puppet that it plays."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from tests.processes import wait_until

PASSWORD = "correct horse"
PATIENCE = 60
PUPPET = Path(__file__).with_name("puppet.py")
# Another Python, with the client installed, to run `connect` and `challenge` in.
PYTHON = os.environ.get("ARENA_TEST_CLIENT_PYTHON", sys.executable)


def eventually(predicate):
    wait_until(predicate, PATIENCE)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Strings:
    """Tells the puppet what to do, and reads its diary."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "diary").touch()

    def on(self, event, code):
        draft = self.folder / "draft"
        draft.write_text(code)
        draft.replace(self.folder / f"{event}.py")

    def release(self, name):
        (self.folder / name).touch()

    def diary(self):
        return [json.loads(line) for line in (self.folder / "diary").read_text().split("\n")[:-1]]

    def entries(self, event):
        return [entry for entry in self.diary() if entry["event"] == event]

    def wait_for(self, event, count=1):
        eventually(lambda: len(self.entries(event)) >= count)
        return self.entries(event)[count - 1]

    def events_of(self, pid):
        """A game's calls. Only a process that was spawned imports the puppet itself, so that is left out."""
        return [
            entry["event"] for entry in self.diary() if entry["pid"] == pid and entry["event"] != "import"
        ]


class Client:
    def __init__(self, arguments, log, environment, constants):
        """`constants` shortens waits, as in {"play.game.GRACE_SECONDS": 0.2}."""
        program = ["-m", "arena_client"]
        if constants:
            lines = [f"import arena_client.{name.rpartition('.')[0]}" for name in constants]
            lines += [f"arena_client.{name} = {value}" for name, value in constants.items()]
            program = ["-c", "\n".join([*lines, "from arena_client.cli import main", "main()"])]
        self._log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [PYTHON, *program, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env={**os.environ, **environment},
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, text, count=1):
        eventually(lambda: self.process.poll() is not None or self.output.count(text) >= count)
        assert self.output.count(text) >= count, self.output

    def press_ctrl_c(self):
        """As a terminal does it: to the whole process group."""
        os.killpg(self.process.pid, signal.SIGINT)

    def exit_status(self):
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
