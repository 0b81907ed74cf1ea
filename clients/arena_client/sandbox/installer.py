"""Runs uv on one source of wheels. It builds nothing, and follows no URL that a wheel depends on."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from arena_client.sandbox.environment import Environment
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import SandboxUnavailable, storable
from arena_client.submissions.rules import MB, BadSubmission

_LOOK_SECONDS = 0.25
_BLOCK_BYTES = 4096
_LONGEST_COMPLAINT = 2000
# Only the way to the index, and its password in .netrc. Other variables could name another source.
_PASSED_ON = re.compile(r"(?i:(http|https|all|no)_proxy)|SSL_CERT_(FILE|DIR)|HOME|NETRC")
_MACHINES_FAULT = re.compile(r"error sending request|HTTP status server error|429 Too Many|No space left")


async def run_uv(
    arguments: list[str], given: str, work: Path, environment: Environment, core: int, limits: Limits
) -> str:
    """Returns what `uv pip` printed. All that it writes is in `work`, which is held to the limits."""
    source = environment.package_source
    where = ["--no-index", "--find-links", source] if source.startswith("/") else ["--default-index", source]
    if source.startswith("/") and not os.access(source, os.R_OK):
        raise SandboxUnavailable(f"hosting.packages is {source}, which cannot be read on this machine.")
    command = [find_uv(), "pip", *arguments, *where, "--no-build", "--no-config", "--quiet"]
    command += [
        "--python",
        str(environment.python),
        "--no-python-downloads",
        "--cache-dir",
        str(work / "cache"),
    ]
    variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    variables |= {"TMPDIR": str(work), "UV_HTTP_RETRIES": "1"}
    pipe = subprocess.PIPE
    # uvloop's own processes take no umask.
    process = subprocess.Popen(
        command,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        cwd=work,
        env=variables,
        umask=0o022,
        start_new_session=True,
    )
    finishing = asyncio.ensure_future(_finish(process, given))
    try:
        with suppress(ProcessLookupError):
            os.sched_setaffinity(process.pid, [core])
        await _hold_to_limits(finishing, work, limits)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        printed, complaint = await finishing
    if not process.returncode:
        return printed.decode()
    said = storable(complaint.decode(errors="replace")).strip()[:_LONGEST_COMPLAINT]
    if process.returncode < 0 or _MACHINES_FAULT.search(said):
        raise SandboxUnavailable(f"Packages cannot be fetched from hosting.packages just now. {said}")
    raise BadSubmission(
        f"The packages in requirements.txt cannot be installed from the league's wheels.\n{said}\n"
        "List only the packages that the bot imports, in other versions if need be, or ask an admin of the"
        " server to add wheels to hosting.packages."
    )


def size_of(folder: Path) -> int:
    """The room that its files take, while they may be changing. Blocks on the disk."""
    sizes = {}
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                about = os.lstat(f"{parent}/{name}")
                sizes[about.st_ino] = max(about.st_size, _BLOCK_BYTES)
    return sum(sizes.values())


async def _finish(process: "subprocess.Popen[bytes]", given: str) -> tuple[bytes, bytes]:
    """In a thread of its own, since many installations at once would use up the loop's."""
    thread = ThreadPoolExecutor(1)
    finishing = thread.submit(process.communicate, given.encode())
    thread.shutdown(wait=False)
    return await asyncio.wrap_future(finishing)


async def _hold_to_limits(
    finishing: "asyncio.Future[tuple[bytes, bytes]]", work: Path, limits: Limits
) -> None:
    now = asyncio.get_running_loop().time
    deadline, is_done = now() + limits.build_seconds, False
    while not is_done:
        is_done = bool((await asyncio.wait([finishing], timeout=_LOOK_SECONDS))[0])
        if await asyncio.to_thread(size_of, work) > limits.package_bytes:
            passed = f"{limits.package_bytes / MB:,.0f} MB", "packages_mb"
        elif not is_done and now() > deadline:
            passed = f"{limits.build_seconds:g} seconds to install", "build_seconds"
        else:
            continue
        raise BadSubmission(
            f"The packages in requirements.txt take more than {passed[0]}. List only those that the bot"
            f" imports, or ask an admin of the server to raise hosting.{passed[1]}."
        )


def find_uv() -> str:
    if uv := shutil.which("uv", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])):
        return uv
    raise SandboxUnavailable(
        "hosting.packages needs uv on this machine."
        " Install Arena with its extra `packages`, or run `pip install uv`."
    )
