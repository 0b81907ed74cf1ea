"""A bot in the processes that `arena-bot connect` uses."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import msgspec

from arena.local.contestant import BotSpec
from arena.model import Json, SetupError
from arena_client.bots.checkout import working_folder
from arena_client.bots.loading import bot_path
from arena_client.errors import ClientError
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.pool import GameProcess, Pool
from arena_client.programs.command_line import parse_command, words_for_folder
from arena_client.programs.uci_command import FOLDER

_PROGRAM = "exec:"


class ProcessBot:
    def __init__(self, spec: BotSpec) -> None:
        self.spec = spec
        path = bot_path(spec.source)
        self.folder = spec.folder or (path and working_folder(path))
        if spec.is_engine:
            options = [f"{FOLDER}={self.folder}"] if self.folder else []
            self.launcher = LauncherHandle(spec.source, options, variables=spec.variables)
        else:
            source = _source_for(self.folder, spec.source, path) if self.folder else spec.source
            self.launcher = LauncherHandle(source, folder=self.folder, variables=spec.variables)
        self._pool = Pool(self.launcher)

    async def load(self) -> str | None:
        return await self._pool.open()

    def join(self, on_message: Callable[[Json], None]) -> "ProcessSession":
        return ProcessSession(self._pool, on_message)

    async def watch(self) -> NoReturn:
        try:
            await self._pool.watch()
        except ClientError:
            raise SetupError(f"The process that starts {self.spec.label}'s games was killed.") from None

    async def close(self) -> None:
        await self._pool.close()


class ProcessSession:
    def __init__(self, pool: Pool, on_message: Callable[[Json], None]) -> None:
        self._process = GameProcess(pool, on_message)
        self._on_message = on_message

    def send(self, message: Json) -> None:
        self._process.send(msgspec.json.encode(message).decode())

    async def run(self) -> None:
        if how := await self._process.run():
            self._on_message({"type": "crashed", "what": f"died: its process {how}", "details": []})

    def stop(self) -> None:
        self._process.stop()


def _source_for(folder: Path, source: str, path: Path | None) -> str:
    """The bot, which was named from the current folder, as it is named from that one."""
    if source.startswith(_PROGRAM):
        return _PROGRAM + shlex.join(words_for_folder(parse_command(source.removeprefix(_PROGRAM)), folder))
    return str(path or source)
