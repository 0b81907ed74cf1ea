"""A real `arena serve` to measure: authentication, clocks and durable storage are all on."""

import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from sqlalchemy import Engine

from arena.accounts.tokens import digest
from arena.store.accounts import add_account, add_token
from arena.store.database import FILE_NAME, open_database

ARENA = (sys.executable, "-m", "arena")


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    database: Path
    tokens: list[str]
    """Of the accounts bot0, bot1, …"""

    def endings(self) -> dict[str, int]:
        with closing(sqlite3.connect(self.database)) as database:
            return dict(
                database.execute("SELECT reason, count(*) FROM matches WHERE reason NOTNULL GROUP BY 1")
            )


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


@contextmanager
def listening(command: Sequence[str | Path]) -> Iterator[tuple[str, psutil.Process]]:
    """Runs a program whose first line holds its address."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
            if address is None:
                sys.exit(f"This did not start: {command}")
            yield address[0], psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def arena_server(
    config: str,
    bots: int = 0,
    command: Sequence[str] = ARENA,
    fill: Callable[[Engine], None] | None = None,
    options: Sequence[str] = (),
) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tokens = [secrets.token_urlsafe() for _ in range(bots)]
        with open_database(folder / FILE_NAME) as engine:
            with engine.begin() as connection:
                for number, token in enumerate(tokens):
                    add_token(connection, add_account(connection, f"bot{number}", None), digest(token), "")
            if fill:
                fill(engine)
        (folder / "leagues.toml").write_text(config)
        serve = [*command, "serve", "--data", folder, "--config", folder / "leagues.toml", "--port", "0"]
        with listening([*serve, *options]) as (url, process):
            yield Server(url, process, folder / FILE_NAME, tokens)
