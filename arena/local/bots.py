"""The two bots, in the processes that `arena-bot connect` uses."""

import re
from pathlib import PurePath
from typing import NoReturn

from arena.model import Account, Entrant, Kind, SetupError
from arena_client.bots.checkout import working_folder
from arena_client.bots.loading import bot_path
from arena_client.errors import ClientError
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.pool import Pool
from arena_client.programs.uci_command import parse_engine_command
from arena_client.terminal import printable


class Bot(LauncherHandle):
    """A bot in a match, which starts loading at once. Its processes end when it is left or Arena dies."""

    def __init__(self, letter: str, source: str) -> None:
        self.letter = letter
        self.source = source
        self.game: str | None = None
        """Once it is loaded, what it plays. None for a bot that plays anything."""
        self.entrant = Entrant(Account(ord(letter), f"{letter}-{_short_name(source)}"), Kind.BOT)
        path = bot_path(source)
        self.folder = path and working_folder(path)
        """Where it runs, if that is not the current folder."""
        super().__init__(str(path) if self.folder else source, folder=self.folder)
        self.pool = Pool(self)

    def __enter__(self) -> "Bot":
        return self

    @property
    def has_search_limit(self) -> bool:
        """Whether the bot limits its own search. Ask once it is loaded."""
        return (
            self.source.startswith("uci:")
            and parse_engine_command(self.source.removeprefix("uci:")).has_search_limit
        )

    async def load(self) -> None:
        try:
            self.game = await self.pool.open()
        except ClientError as error:
            raise SetupError(f"bot {self.letter}: {printable(str(error))}") from None

    async def watch(self) -> NoReturn:
        try:
            await self.pool.watch()
        except ClientError:
            raise SetupError(f"The process that starts {self.letter}'s games was killed.") from None


def _short_name(source: str) -> str:
    """A name as plain as an account's, since bots put their opponent's name in the names of files."""
    words = re.findall(r"[A-Za-z0-9_]+", PurePath(source).name.removesuffix(".py"))
    return "-".join(words)[-30:] or "bot"
