"""The CPU time of starting and ending one game's processes, in the sandbox and under `arena-bot connect`.

    python benchmarks/sandbox_start.py [GAMES]

Each game is a start, one turn and an end. The cost of a run with no games is taken off.
"""

import asyncio
import json
import resource
import shutil
import sys
import tempfile
from pathlib import Path

from arena_client.house import any_game
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.pool import GameProcess, Pool
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Sandbox, usable_cores
from arena_client.submissions.archive import pack

MESSAGES = [
    {"type": "start", "side": "white", "opponent": {"name": "x"}, "settings": {}, "clock": None, "steps": []},
    {"type": "turn", "number": 0, "observation": None, "actions": ["a"], "seconds_left": None},
    {"type": "end", "score": 1, "reason": "benchmark"},
]


async def sandboxed(bot: Path, games: int) -> None:
    with tempfile.NamedTemporaryFile() as archive:
        pack(bot, Path(archive.name))
        async with Sandbox() as sandbox:
            core = usable_cores()[-1]
            build = await sandbox.build(Path(archive.name), core)
            for _ in range(games):
                game = SandboxedGame(sandbox, build, core, lambda _: None)
                for message in MESSAGES:
                    game.send(json.dumps(message))
                assert (await game.run()).failure is None


async def connected(bot: Path, games: int) -> None:
    async def play() -> None:
        game = GameProcess(pool, lambda message: game.stop() if message["type"] == "finished" else None)
        for message in MESSAGES:
            game.send(json.dumps(message))
        assert await game.run() is None

    with LauncherHandle(str(bot)) as launcher:
        pool = Pool(launcher)
        await pool.open()
        for _ in range(games):
            await play()
        await pool.close()


def cpu_seconds(way, games: int) -> float:
    def so_far() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    before = so_far()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(way(Path(shutil.copy(any_game.__file__, folder)), games))
    return so_far() - before


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for way in (sandboxed, connected):
        once = cpu_seconds(way, 0)
        each = (cpu_seconds(way, count) - once) / count
        print(f"{way.__name__}: {1000 * each:.1f} ms a game, after {1000 * once:.0f} ms once")
