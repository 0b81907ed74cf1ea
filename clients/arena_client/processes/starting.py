"""How a process is started, where that differs between platforms and between versions of Python."""

import os
import sys
from typing import Any

OWN_PROCESS_GROUP: dict[str, Any] = {}
"""The arguments of `Popen` with which a process and its children can be killed together."""
if sys.platform != "win32":
    OWN_PROCESS_GROUP = {"process_group": 0} if sys.version_info >= (3, 11) else {"preexec_fn": os.setpgrp}


def module_command(module: str) -> list[str]:
    """The command that runs a module without letting the files of the current folder shadow its imports."""
    # -u loses no print when a bot is killed.
    if sys.version_info >= (3, 11):
        return [sys.executable, "-u", "-P", "-m", module]
    run = f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    return [sys.executable, "-u", "-c", f"import sys; del sys.path[0]; import runpy; {run}"]
