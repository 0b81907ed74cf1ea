"""The nodes and their database, and the harm that can be done to them. These block."""

import signal
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

import requests
from sqlalchemy import text

from arena.store.database import locate, open_beside_server
from tests.hosted import NO_RUNNER
from tests.postgres import Postgres
from tests.processes import ArenaServer, command, wait_until


class Servers:
    """Two nodes on a PostgreSQL of their own, or one on SQLite."""

    def __init__(self, stack: ExitStack, folder: Path, config: str, *, on_sqlite: bool) -> None:
        self.takeovers: dict[str, list[float]] = defaultdict(list)
        """By cause, the seconds until another process served the league."""
        self.postgres = None if on_sqlite else stack.enter_context(Postgres())
        self.database = self.postgres.new_database() if self.postgres else f"sqlite:///{folder}/arena.sqlite3"
        self.nodes = [
            stack.enter_context(ArenaServer(folder / f"node{number}", config, self.database, NO_RUNNER))
            for number in range(1 if on_sqlite else 2)
        ]
        self.engine = stack.enter_context(open_beside_server(locate(folder, self.database)))

    def kill_owner(self) -> None:
        if len(self.nodes) == 1:
            return self.kill_all()
        owner, began = wait_until(self._owner), time.monotonic()
        owner.kill()
        self._time_takeover("kill", owner, began)
        return owner.start()

    def kill_all(self) -> None:
        for node in self.nodes:
            node.kill()
        for node in self.nodes:
            node.start()

    def freeze_owner(self) -> None:
        owner, began = wait_until(self._owner), time.monotonic()
        owner.process.send_signal(signal.SIGSTOP)
        try:
            self._time_takeover("freeze", owner, began)
            # The new owner plays on meanwhile, so the old one wakes to games that are out of date.
            time.sleep(1)
        finally:
            owner.process.send_signal(signal.SIGCONT)

    def restart_database(self, seconds: float) -> None:
        self.postgres.stop()
        time.sleep(seconds)
        self.postgres.start()
        wait_until(lambda: all(_answers(f"{node.url}/healthz") for node in self.nodes))

    def count_games(self, condition: str) -> int:
        with self.engine.connect() as connection:
            return connection.scalar(text(f"SELECT count(*) FROM matches WHERE {condition}"))

    def complaints(self) -> list[str]:
        """A node that stopped by itself, or logged an exception."""
        return [
            f"{node.data_dir.name} failed: see {node.log}"
            for node in self.nodes
            if node.process.poll() is not None or "Traceback" in node.log.read_text()
        ]

    def verify(self) -> list[str]:
        """What `arena verify` printed, if it failed."""
        verify = [command("arena"), "verify", "--data", self.nodes[0].data_dir, "--database", self.database]
        done = subprocess.run(verify, capture_output=True, text=True, check=False)
        return (done.stdout + done.stderr).splitlines() if done.returncode else []

    def _owner(self) -> ArenaServer | None:
        with self.engine.connect() as connection:
            address = connection.scalar(text("SELECT address FROM leagues JOIN nodes ON owner = id"))
        return next((node for node in self.nodes if node.url == address), None)

    def _time_takeover(self, cause: str, former: ArenaServer, began: float) -> None:
        [standby] = (node for node in self.nodes if node is not former)
        wait_until(
            lambda: self._owner() is standby and _answers(f"{standby.url}/api/v1/leagues/rbc/standings")
        )
        self.takeovers[cause].append(time.monotonic() - began)


def _answers(url: str) -> bool:
    with suppress(requests.RequestException):
        return requests.get(url, timeout=30).ok
    return False
