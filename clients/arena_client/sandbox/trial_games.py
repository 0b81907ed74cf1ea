"""The first moves of a game from each side, between a sandboxed bot and a random one, under `arena match`."""

import asyncio
import json
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_client.driver import Json
from arena_client.sandbox import stand_in
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Build, Sandbox
from arena_client.sandbox.outcomes import SandboxReport

ACTIONS = 6
_CLOCK = "60+1"
_OPPONENT = "arena_client.house.any_game"
_END_SECONDS = 15.0
_LONGEST_LINE = 1 << 24


@dataclass
class TrialGame:
    side: str = ""
    is_ready: bool = False
    owes_an_action: bool = False
    actions: int = 0
    report: SandboxReport = SandboxReport()  # noqa: RUF009 (it is frozen)

    @property
    def failure(self) -> str | None:
        is_late = self.owes_an_action or not self.is_ready
        return self.report.failure or ("did not answer in time" if is_late else None)


async def play_trial_games(
    arena: str, sandbox: Sandbox, build: Build, core: int, game: str, folder: Path
) -> tuple[list[TrialGame], str]:
    """Play with the `arena` command at this path. Returns the games, and what the command printed."""
    playing: list[asyncio.Future[TrialGame]] = []

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        playing.append(asyncio.ensure_future(_play(sandbox, build, core, reader, writer)))

    address = str(folder / "bot")
    async with await asyncio.start_unix_server(connected, address, limit=_LONGEST_LINE):
        match = await asyncio.create_subprocess_exec(
            *(arena, "match", f"exec:{shlex.join([sys.executable, '-m', stand_in.__name__, address])}"),
            *(_OPPONENT, f"--game={game}", "--games=2", "--parallel=1", f"--clock={_CLOCK}"),
            cwd=folder,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        printed, _ = await match.communicate()
        games = await asyncio.gather(*playing)
    return [game for game in games if game.side], printed.decode(errors="replace")


async def _play(
    sandbox: Sandbox, build: Build, core: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> TrialGame:
    trial = TrialGame()

    def from_bot(message: Json) -> None:
        trial.is_ready, trial.owes_an_action = True, False
        trial.actions += message["type"] == "act"
        writer.write(f"{json.dumps(message)}\n".encode())

    async def to_bot() -> None:
        with suppress(ConnectionError):
            async for line in reader:
                message = json.loads(line)
                if message["type"] == "start":
                    trial.side = message["side"]
                elif message["type"] == "turn":
                    if trial.actions == ACTIONS:
                        break
                    trial.owes_an_action = True
                process.send(line.decode())
                if message["type"] == "end":
                    await asyncio.sleep(_END_SECONDS)
        process.stop()

    process = SandboxedGame(sandbox, build, core, from_bot)
    relay = asyncio.ensure_future(to_bot())
    try:
        trial.report = await process.run()
    finally:
        relay.cancel()
        writer.close()
    return trial
