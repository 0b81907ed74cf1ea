"""A bot in the processes that `arena-bot connect` uses."""

import asyncio
import shlex
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NoReturn

import msgspec

from arena.local.bot_files import list_of_opened_files
from arena.local.contestant import PROGRAM, BotSpec, LocalSeat
from arena.local.output import Spool, Transcript
from arena.model import Json, SetupError
from arena_client.bots.arguments import split_arguments, with_arguments
from arena_client.bots.checkout import absolute, working_folder
from arena_client.bots.folders import arguments_for_folder, is_bot_folder
from arena_client.bots.loading import bot_path
from arena_client.errors import ClientError
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.opened_files import LIST_VARIABLE
from arena_client.processes.pool import GameProcess, Pool
from arena_client.programs.command_line import parse_command, words_for_folder
from arena_client.programs.uci_command import FOLDER
from arena_client.submissions.rules import is_archive
from arena_client.terminal import UNENCODABLE

_ABANDON_SECONDS = 0.1


class ProcessBot:
    """The `Contestant` that has a launcher, which starts a process for each game."""

    def __init__(self, spec: BotSpec, cleanup: ExitStack) -> None:
        self.spec = spec
        path = bot_path(spec.source)
        self.folder = spec.folder or (working_folder(path) if path and not is_archive(path) else None)
        source, options, folder = spec.source, [], self.folder
        if folder and spec.is_own_engine:
            options, folder = [f"{FOLDER}={folder}"], None
        elif folder and not spec.is_hand_in:
            source = _source_for(folder, source, path)
        self.spool = cleanup.enter_context(closing(Spool()))
        """What it prints outside any game."""
        variables = {**spec.variables, "PYTHONIOENCODING": f"utf-8:{UNENCODABLE}"}
        if not spec.is_hand_in:  # Its whole archive is compared.
            variables[LIST_VARIABLE] = str(list_of_opened_files())
        launcher = LauncherHandle(source, options, folder, variables, self.spool.writer)
        self.pool = Pool(cleanup.enter_context(launcher))
        self.kept_spools: dict[str, Spool] = {}
        """A process that is kept for another game keeps its spool too, which its engine writes to."""
        self._feeding = ExitStack()

    async def load(self, transcript: Transcript) -> str | None:
        self._feeding.enter_context(self.spool.feeding(transcript))
        try:
            return await self.pool.open()
        finally:
            self.spool.empty_into(transcript)

    def join(self, on_message: Callable[[Json], None], seat: LocalSeat) -> "ProcessSession":
        return ProcessSession(self, on_message, seat)

    async def watch(self) -> NoReturn:
        try:
            await self.pool.watch()
        except ClientError:
            # After the caller has heard, since a match does not hold this against the bot.
            asyncio.get_running_loop().call_later(_ABANDON_SECONDS, self.pool.abandon_games)
            raise SetupError(f"The process that starts {self.spec.label}'s games was killed.") from None

    async def close(self) -> None:
        await self.pool.close()
        self._feeding.close()
        for spool in self.kept_spools.values():
            spool.close()


class ProcessSession:
    """The `GameSession` of a `ProcessBot`."""

    def __init__(self, bot: ProcessBot, on_message: Callable[[Json], None], seat: LocalSeat) -> None:
        self._bot = bot
        self._process = GameProcess(bot.pool, on_message)
        self._on_message = on_message
        self._seat = seat

    def send(self, message: Json) -> None:
        self._process.send(msgspec.json.encode(message).decode())

    async def run(self) -> None:
        idle = self._bot.pool.idle
        spool = self._bot.kept_spools.pop(idle[-1] if idle else "", None) or Spool()
        preparation = msgspec.structs.replace(self._seat.preparation, output=spool.path)
        try:
            with spool.feeding(self._seat.transcript):
                how = await self._process.run(msgspec.json.encode(preparation).decode())
        finally:
            if ticket := self._process.kept_as:
                self._bot.kept_spools[ticket] = spool
            else:
                spool.close()
        if how:
            self._on_message({"type": "crashed", "what": f"died: its process {how}", "details": []})

    def stop(self) -> None:
        self._process.stop()


def _source_for(folder: Path, source: str, path: Path | None) -> str:
    """The bot, which was named from the current folder, as it is named from that one."""
    if source.startswith(PROGRAM):
        return PROGRAM + shlex.join(words_for_folder(parse_command(source.removeprefix(PROGRAM)), folder))
    name, words = split_arguments(source)
    return with_arguments(
        str(path or (absolute(name) if is_bot_folder(name) else name)), arguments_for_folder(words, folder)
    )
