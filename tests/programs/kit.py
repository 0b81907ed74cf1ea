"""What the tests of games that are programs share."""

import shlex
import sys
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).parents[2] / "examples" / "game_programs"
FAULTY = Path(__file__).with_name("faulty.py")


def game_of(program):
    """-S halves the time that Python takes to start."""
    return "exec:" + shlex.join([sys.executable, "-S", str(program)])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
