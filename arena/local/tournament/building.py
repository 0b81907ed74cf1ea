"""Unpacks and builds a submission outside the sandbox."""

import asyncio
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import psutil

from arena.hosting.sandbox_limits import limits_of
from arena.hosting.settings import Hosting
from arena.local.output import Spool, Transcript
from arena_client.errors import ClientError
from arena_client.processes import leftovers
from arena_client.processes.launcher_handle import bot_environment
from arena_client.submissions.archive import unpack


async def build_here(archive: Path, folder: Path, hosting: Hosting, transcript: Transcript) -> str:
    """Returns what to run in `folder`. Raises `ClientError`."""
    shutil.rmtree(folder, ignore_errors=True)
    manifest = await asyncio.to_thread(unpack, archive, folder, limits_of(hosting).archive)
    if manifest.build is None:
        return manifest.run
    with closing(Spool()) as spool, spool.feeding(transcript):
        process = await asyncio.create_subprocess_shell(
            manifest.build,
            cwd=folder,
            env=bot_environment(),
            stdin=subprocess.DEVNULL,
            stdout=spool.writer,
            stderr=spool.writer,
            start_new_session=True,
        )
        try:
            async with asyncio.timeout(hosting.build_seconds):
                status = await process.wait()
        except TimeoutError:
            raise ClientError(f"The build passed its limit of {hosting.build_seconds} seconds.") from None
        finally:
            if process.returncode is None:
                with suppress(psutil.Error, ProcessLookupError):
                    strays = leftovers.family(psutil.Process(process.pid))
                    process.kill()
                    await process.wait()
                    await asyncio.to_thread(leftovers.end_processes, strays)
    if status:
        raise ClientError(f"The build {leftovers.describe_exit(status)}.")
    return manifest.run
