"""Runs Python as an ordinary user, in namespaces of its own whose settings stand for another machine's."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import arena_client
from tests import needs

NOBODY = 65534
NO_NETWORK_NAMESPACES = "echo 0 >/proc/sys/user/max_net_namespaces"


def ordinary_python():
    """A Python that an ordinary user can run with our packages, and how to start it."""
    if os.geteuid() != 0:
        return sys.executable, {}
    path = [str(Path(arena_client.__file__).parents[1]), sysconfig.get_path("purelib")]
    how = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/"}
    how["env"] = {"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(path)}
    for python in (sys.executable, "/usr/bin/python3"):
        try:
            subprocess.run(
                [python, "-c", "import msgspec, arena_client"], check=True, capture_output=True, **how
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        return python, how
    pytest.skip("an ordinary user can run no Python that fits this environment")


def after(setup, user=1000):
    """The words that run a command, with no capabilities, in new namespaces that `setup` has changed."""
    unshare = [needs.program("unshare"), f"--map-user={user}", f"--map-group={user}", "--mount"]
    script = f'{setup}; exec setpriv --inh-caps=-all --ambient-caps=-all "$@"'
    return [*unshare, "--keep-caps", "sh", "-ec", script, "sh"]
