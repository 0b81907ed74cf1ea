"""`arena-bot submit --check`: tries a submission on this machine as a runner would."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena_client.errors import ClientError
from arena_client.sandbox.host import Build, Sandbox, usable_cores
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.sandbox.trial_games import play_trial_games
from arena_client.submissions.archive import pack, unpack
from arena_client.submissions.rules import MB

Say = Callable[[str], None]


def check_here(path: Path, game: str | None = None, say: Say = print) -> bool:
    """Say how each step goes, and return whether all could be tried. A failure raises `ClientError`.

    `game` is the league's game, which is needed for a bot that does not name its own.
    """
    with tempfile.TemporaryDirectory(prefix="arena-check-") as name:
        folder = Path(name)
        archive = folder / "submission.zip"
        summary = pack(path, archive)
        count = len(summary.files)
        say(f"Packed {count:,} file{'s' * (count != 1)}, {summary.packed_bytes:,} bytes.")
        try:
            return asyncio.run(_check_in_sandbox(archive, folder, game, say))
        except SandboxUnavailable as error:
            unpack(archive, folder / "unpacked")
            say(f"The files are in order. Not tried here: building, loading and playing. {error}")
            return False


async def _check_in_sandbox(archive: Path, folder: Path, game: str | None, say: Say) -> bool:
    async with Sandbox() as sandbox:
        core = usable_cores()[-1]
        try:
            build = await sandbox.build(archive, core)
        except BuildFailed as error:
            _show(say, error.report.output)
            raise
        if build.manifest.build is not None:
            say(f"Built with `{build.manifest.build}`.")
        own_game, report = await sandbox.load(build, core)
        if report.failure:
            _show(say, report.output)
            raise ClientError(f"The bot {report.failure if report.limit else 'did not load'}.")
        version = sandbox.environment.python_version
        say(f"Loaded {build.manifest.run} in the sandbox, with this machine's Python {version} and packages.")
        if game and own_game and game != own_game:
            raise ClientError(f"The bot plays {own_game}, and the league plays {game}.")
        return await _play(sandbox, build, core, game or own_game, folder, say)


async def _play(sandbox: Sandbox, build: Build, core: int, game: str | None, folder: Path, say: Say) -> bool:
    arena = shutil.which(
        "arena", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    )
    if arena is None:
        say("Not tried here: playing. That needs the `arena` command, from the arena-ladder package.")
        return False
    if game is None:
        say("Not tried here: playing. The bot does not say which game it plays.")
        return False
    trials, printed = await play_trial_games(arena, sandbox, build, core, game, folder)
    for trial in trials:
        if trial.failure:
            _show(say, trial.report.output, trial.report.traceback)
            raise ClientError(f"As {trial.side}, the bot {trial.failure}.")
        used = f"{trial.report.peak_memory_bytes / MB:,.0f} MB and {trial.report.cpu_seconds:.1f} s of CPU"
        say(f"Played {trial.actions} action{'s' * (trial.actions != 1)} as {trial.side}, with {used}.")
    if len(trials) < 2:
        say(f"Not tried here: playing from each side. `arena match` said: {printed.strip()}")
    return len(trials) >= 2


def _show(say: Say, *texts: str) -> None:
    for text in texts:
        for line in text.rstrip().splitlines():
            say(line.expandtabs())
