"""A real server with its own runner, and the bots that were handed in to it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psutil
import requests

from arena.model import Json
from benchmarks.server.rig import ARENA, Server, arena_server
from tests.processes import wait_until

SLOTS = 2


@contextmanager
def hosting(settings: str, sources: Sequence[str], command: Sequence[str] = ARENA) -> Iterator[Server]:
    """Each source is the file of one of bot0, bot1, … They have all passed their checks."""
    config = f'[leagues.rbc]\nbots = "hosted"\n{settings}'
    with arena_server(config, len(sources), command, options=["--runner-slots", str(SLOTS)]) as server:
        for bot, source in enumerate(sources):
            _call(server, bot, "POST", "submissions?filename=bot.py", f"{source}\n# {bot}\n".encode())
        for bot in range(len(sources)):
            wait_until(lambda bot=bot: _is_accepted(server, bot), timeout=300)
        yield server


def wait_for_games(server: Server, count: int) -> int:
    """Returns how many have ended, which may be more."""
    deadline = time.monotonic() + 300
    while (ended := sum((endings := server.endings()).values())) < count:
        assert time.monotonic() < deadline, "The games have stopped."
        time.sleep(0.05)
    assert not endings.keys() & {"crash", "time", "no_show", "aborted", "server_error"}, endings
    return ended


def output(server: Server, bot: int, game: int) -> str:
    """What the bot printed in a game of its own that has ended."""
    return wait_until(lambda: _call(server, bot, "GET", f"games/{game}/reports")["seats"][0]["report"])[
        "output"
    ]


def players(server: Server) -> dict[int, list[int]]:
    """The bots of each game that has ended, by its number."""
    games = _call(server, 0, "GET", "games?limit=1000")["games"]
    return {
        game["number"]: [int(seat["name"].removeprefix("bot")) for seat in game["seats"]] for game in games
    }


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def _is_accepted(server: Server, bot: int) -> bool:
    listed = _call(server, bot, "GET", "submissions")
    [own] = listed["submissions"]
    assert own["state"] != "rejected", _call(server, bot, "GET", f"submissions/{own['number']}")["output"]
    return listed["playing"] is not None


def _call(server: Server, bot: int, method: str, path: str, body: bytes | None = None) -> Json:
    url, headers = (
        f"{server.url}/api/v1/leagues/rbc/{path}",
        {"Authorization": f"Bearer {server.tokens[bot]}"},
    )
    response = requests.request(method, url, data=body, headers=headers, timeout=60)
    response.raise_for_status()
    return response.json()
