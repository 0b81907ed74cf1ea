"""A bot for tests. It keeps a diary, and each call runs the file of that name, if there is one."""

import json
import os
import random  # noqa: F401
import subprocess
import sys
import time
from pathlib import Path

from arena_client import RbcBot

FOLDER = Path(os.environ["PUPPET_FOLDER"])
IMPORTED_BY = os.getpid()


def note(event, value=None):
    with (FOLDER / "diary").open("a") as diary:
        diary.write(json.dumps({"pid": os.getpid(), "event": event, "value": value}) + "\n")


def wait_for(name):
    while not (FOLDER / name).exists():
        time.sleep(0.01)


def start_engine(**options):
    """A process that stays even when its input ends."""
    engine = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(300)"], **options)
    note("engine", engine.pid)


def call(event, value=None):
    script = FOLDER / f"{event}.py"
    # Read before the note, so that a test that has seen the note can change the script for later calls.
    code = script.read_text() if script.exists() else ""
    note(event, value)
    names = {}
    exec(compile(code, str(script), "exec"), globals(), names)
    return names.get("answer")


class Puppet(RbcBot):
    def start(self):
        call("start", IMPORTED_BY)

    def opponent_moved(self, captured):
        call("opponent_moved")

    def sense(self, moves):
        return call("sense")

    def sensed(self, seen):
        call("sensed", len(seen))

    def move(self, moves):
        return call("move")

    def moved(self, requested, taken, captured):
        call("moved", taken and taken.uci())

    def end(self, score, reason):
        call("end", reason)


call("import")
