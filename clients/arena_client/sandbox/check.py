"""`arena-bot submit --check`: tries a submission on this machine as a runner would."""

import asyncio
import json
import os
import shutil
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.leagues import can_play, named_game, no_bot
from arena_client.sandbox.advice import advice_for_verdict
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Build, Sandbox, usable_cores
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.submissions.archive import pack, unpack
from arena_client.submissions.manifest import NO_COMMANDS, LeagueCommands
from arena_client.submissions.requirements import read_requirements
from arena_client.submissions.rules import MB

Say = Callable[[str], None]
_FAREWELL_SECONDS = 15.0
_LONGEST_LINE = 1 << 24


def check_here(
    path: Path,
    game: str | None = None,
    say: Say = print,
    packages: str = "",
    mounts: Iterable[Path] = (),
    commands: LeagueCommands = NO_COMMANDS,
) -> bool:
    """Say how each step goes, and return whether all could be tried. A failure raises `ClientError`.

    `game` is the league's game, which is needed for a bot that does not name its own. `packages` and
    `mounts` stand for the league's settings of those names.
    """
    source = packages if not packages or "://" in packages else str(Path(packages).absolute())
    shown = tuple(mount.absolute() for mount in mounts)
    environment = replace(Environment.default(), mounts=shown, package_source=source)
    with tempfile.TemporaryDirectory(prefix="arena-check-") as name:
        folder = Path(name)
        archive = folder / "submission.zip"
        summary = pack(path, archive, commands=commands)
        count = len(summary.files)
        say(f"Packed {count:,} file{'s' * (count != 1)}, {summary.packed_bytes:,} bytes.")
        try:
            return asyncio.run(_check_in_sandbox(archive, environment, game, say))
        except SandboxUnavailable as error:
            unpack(archive, folder / "unpacked")
            if source:
                read_requirements(archive, environment.python_version)
            say(f"The files are in order. Not tried here: building, loading and playing. {error}")
            return False


async def _check_in_sandbox(archive: Path, environment: Environment, game: str | None, say: Say) -> bool:
    async with Sandbox(environment=environment) as sandbox:
        core = usable_cores()[-1]
        if pins := await sandbox.packages.pin(archive, core, Limits()):
            say(f"Installing {', '.join(line.split()[0] for line in pins.splitlines())}.")
        try:
            build = await sandbox.build(archive, core, pins=pins)
        except BuildFailed as error:
            _show(say, error.report.output)
            raise ClientError(f"{error} {error.advice}") from None
        if build.manifest.build is not None:
            say(f"Built with `{build.manifest.build}`.")
        own_game, report = await sandbox.load(build, core)
        if report.failure:
            _show(say, report.output)
            what = report.failure if report.limit else "did not load"
            raise ClientError(f"The bot {what}. {await build.advice(report)}")
        version = sandbox.environment.python_version
        say(f"Loaded {build.manifest.run} in the sandbox, with this machine's Python {version} and packages.")
        if game and not can_play(own_game, game):
            other = f"The bot plays {own_game}, and the league plays {game}. Choose another with --league."
            raise ClientError(other if named_game(own_game) else no_bot(build.manifest.run))
        return await _play(sandbox, build, core, game or named_game(own_game), say)


async def _play(sandbox: Sandbox, build: Build, core: int, game: str | None, say: Say) -> bool:
    arena = shutil.which(
        "arena", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    )
    if arena is None:
        say("Not tried here: playing. That needs the `arena` command, from the arena-ladder package.")
        return False
    if game is None:
        say("Not tried here: playing. The bot does not say which game it plays.")
        return False
    referee = await asyncio.create_subprocess_exec(
        arena, "referee-check", "--", game, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=_LONGEST_LINE
    )
    try:
        while start := await _next_message(referee):
            await _play_side(sandbox, build, core, referee, start, say)
    finally:
        assert referee.stdin is not None
        referee.stdin.close()  # It exits at that, if it is still waiting for the bot.
        _, complaint = await referee.communicate()
    if referee.returncode:
        say(f"Not tried here: playing from each side. `arena` said: {complaint.decode().strip()}")
    return not referee.returncode


async def _play_side(
    sandbox: Sandbox, build: Build, core: int, referee: Process, start: Json, say: Say
) -> None:
    """Pass one game's messages between the referee and the bot."""
    actions, verdict = 0, None

    def from_bot(message: Json) -> None:
        nonlocal actions
        assert referee.stdin is not None
        actions += message["type"] == "act"
        referee.stdin.write(f"{json.dumps(message)}\n".encode())

    async def to_bot() -> None:
        nonlocal verdict
        while (message := await _next_message(referee)) and message["type"] != "failed":
            process.send(json.dumps(message))
            if message["type"] == "end":
                await asyncio.sleep(_FAREWELL_SECONDS)
                break
        verdict = message.get("what")
        process.stop()

    process = SandboxedGame(sandbox, build, core, from_bot)
    process.send(json.dumps(start))
    relay = asyncio.ensure_future(to_bot())
    try:
        report = await process.run()
    finally:
        relay.cancel()
    if failure := report.failure or verdict:
        _show(say, report.output, report.traceback)
        advice = await build.advice(report) if report.failure else advice_for_verdict(failure)
        raise ClientError(f"As {start['side']}, the bot {failure.rstrip('.')}. {advice}")
    used = f"{report.peak_memory_bytes / MB:,.0f} MB and {report.cpu_seconds:.1f} s of CPU"
    say(f"Played {actions} action{'s' * (actions != 1)} as {start['side']}, with {used}.")


async def _next_message(referee: Process) -> Json:
    """Empty once the referee has exited."""
    assert referee.stdout is not None
    return dict(json.loads(await referee.stdout.readline() or "{}"))


def _show(say: Say, *texts: str) -> None:
    for text in texts:
        for line in text.rstrip().splitlines():
            say(line.expandtabs())
