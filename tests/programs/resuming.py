"""Plays a library's game on a real server, which is killed in mid-game."""

import requests

from tests.local.commands import arena
from tests.processes import ArenaServer, wait_until

_HOLD = """
import inspect as _inspect, pathlib as _pathlib, time as _time
_turns = []
def _held_agent(*values):
    _turns.append(None)
    while len(_turns) == 2 and not _pathlib.Path("killed").exists():
        _pathlib.Path("held").touch()
        _time.sleep(0.05)
    return agent(*values[: len(_inspect.signature(agent).parameters)])
"""


def play_through_a_kill(folder, launch, league, source, players):
    """Returns the first game's download, once `arena verify` has passed.

    `league` is the league's lines of TOML. `source` defines the function `agent`, which plays every side.
    The server is killed while a side thinks about its second turn.
    """
    (folder / "bot.py").write_text(source + _HOLD)
    with ArenaServer(folder, f"[leagues.mine]\nrush_games = 1\n{league}\n") as server:
        for number in range(players):
            server.register(f"bot{number}", "password")
            options = "--server", server.url, "--league", "mine", "--username", f"bot{number}", "--ranked"
            launch("arena-bot", "connect", "bot.py", *options, ARENA_PASSWORD="password")
        wait_until((folder / "held").exists)
        server.kill()
        (folder / "killed").touch()
        server.start()
        wait_until(lambda: requests.get(f"{server.url}/leagues/mine/games/1/frames", timeout=30).ok, 120)
        download = requests.get(f"{server.url}/api/v1/leagues/mine/games/1/file", timeout=30).json()
    arena(folder, "verify", "--data", folder)
    return download
