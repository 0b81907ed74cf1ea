import os
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.processes import command


@pytest.fixture
def launch(tmp_path):
    """Starts one of the installed commands. Its output goes to `process.log`."""
    processes = []

    def launch(name, *arguments, **environment):
        log = tmp_path / f"{name}-{len(processes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [command(name), *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=tmp_path,
                env={**os.environ, "PYTHONUNBUFFERED": "1", "XDG_CONFIG_HOME": str(tmp_path), **environment},
                start_new_session=True,
            )
        process.log = log
        processes.append(process)
        return process

    yield launch
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
