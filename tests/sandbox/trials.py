"""Runs each of `misdeeds.py` in the sandbox, beside a game that behaves, and prints what came of them.

It is a program so that it can be run as another user.
"""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import psutil

from arena_client.sandbox import layout
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Sandbox, usable_cores
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import BuildFailed
from arena_client.submissions.archive import pack
from arena_client.submissions.rules import MB, ArchiveLimits

LIMITS = Limits(memory_bytes=100 * MB, build_memory_bytes=0, scratch_bytes=4 * MB, scratch_files=200)
LIMITS = replace(LIMITS, archive=ArchiveLimits(MB, MB // 4, 20))
START = {
    "type": "start",
    "side": "white",
    "opponent": {"name": "x"},
    "settings": {},
    "clock": None,
    "steps": [],
}
END = {"type": "end", "score": 1, "reason": "test"}
BOT = """
import misdeeds
from arena_client import Bot

class Misbehaving(Bot):
    def act(self, observation, actions):
        getattr(misdeeds, observation)()
        return actions[0]
"""
EXCESSES = {
    "start_processes": "processes",
    "start_threads": "processes",
    "fill_memory_in_several_processes": "memory",
    "fill_memory_in_a_spinning_crowd": "memory",
    "fill_memory_unseen": "memory",
    "fill_sockets": "memory",
    "fill_scratch": "scratch",
    "fill_shared_memory": "scratch",
    "make_many_files": "scratch",
    "fill_its_folder": "scratch",
    "make_many_files_in_its_folder": "scratch",
}
IN_BOTH = ["attempt_inside", *EXCESSES, "flood_the_log", "outlive", "kill_the_supervisor"]
ON_THE_LINK = {
    "send_rubbish": "did not ask for",
    "send_an_endless_line": "a message of more than",
    "send_deep_nesting": "did not ask for",
    "send_many_actions": "did not ask for",
    "send_finished": "did not ask for",
    "close_the_link": "closed its link",
}
IN_GAMES = [
    *ON_THE_LINK,
    "share_memory_between_forks",
    "wait_in_a_crowd_to_be_measured",
    "ask_for_a_terabyte",
    "pretend_that_the_sandbox_failed",
]


def turn(misdeed):
    return {"type": "turn", "number": 0, "observation": misdeed, "actions": ["a"], "seconds_left": None}


def new_game(sandbox, build, *messages, limits=LIMITS):
    heard = []
    game = SandboxedGame(sandbox, build, usable_cores()[-1], heard.append, limits)
    for message in messages:
        game.send(json.dumps(message))
    return game, heard


async def play(sandbox, build, misdeed):
    game, heard = new_game(sandbox, build, START, turn(misdeed), END)
    return asdict(await game.run()) | {"heard": heard}


def write_bot(folder, targets):
    folder.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("misdeeds.py"), folder)
    (folder / "bot.py").write_text(BOT)
    (folder / "targets.json").write_text(json.dumps(targets))


async def build_bot(sandbox, folder, command=None, limits=LIMITS):
    (folder / "arena-bot.toml").write_text('run = "bot.py"\n' + (f"build = '{command}'" if command else ""))
    pack(folder, folder.with_suffix(".zip"))
    return await sandbox.build(folder.with_suffix(".zip"), usable_cores()[-1], limits)


async def misbuild(sandbox, folder, misdeed):
    try:
        build = await build_bot(sandbox, folder, f"python3 -S misdeeds.py {misdeed}")
    except BuildFailed as error:
        return asdict(error.report)
    return {"failure": None, "limit": None, "output": build.output}


def plant_canaries(top):
    """Files that anyone may read, so that only the sandbox keeps a bot from them."""
    files = {
        "data": top / "data" / "arena.db",
        "data in the environment": top / "environment" / "data" / "arena.db",
        "config in the environment": top / "environment" / "arena.toml",
        "home": top / "environment" / "home" / "notes",
    }
    for file in files.values():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("canary")
    (top / "environment").chmod(0o777)
    (top / "mount").mkdir()
    (top / "mount").chmod(0o777)
    (top / "mount" / "book").write_text("shown")
    (top / "mount" / "book").chmod(0o666)
    (top / "mount" / "link").symlink_to(files["data"])
    (top / "mount" / "up").symlink_to("..")
    files["mount"] = top / "mount"
    os.environ |= {"HOME": str(files["home"].parent), "ARENA_RUNNER_TOKEN": "canary"}
    return {name: str(file) for name, file in files.items()} | {"environment": str(top / "environment")}


async def run_all(top, targets):
    default = Environment.default()
    environment = replace(default, paths=(*default.paths, top / "environment"), mounts=(top / "mount",))
    hidden = [top / "data", top / "environment" / "data", top / "environment" / "arena.toml"]
    async with Sandbox(top / "runner", environment, hidden=hidden) as sandbox:
        write_bot(top / "bot", targets)
        opponent = await build_bot(sandbox, top / "bot")
        bystander, heard = new_game(sandbox, opponent, START)
        beside = asyncio.ensure_future(bystander.run())
        places = [opponent.folder, Path(layout.BUILDS, opponent.folder.name)]
        write_bot(top / "bot", targets | {"opponent": [str(place / "bot.py") for place in places]})
        build = await build_bot(sandbox, top / "bot")

        outside = subprocess.check_output(
            [sys.executable, "-S", top / "bot" / "misdeeds.py", "attempt_outside"]
        )
        found = {"failed outside": json.loads(outside), "game": {}, "build": {}}
        (top / "environment" / "left").unlink()
        await play(sandbox, build, "attempt_inside")  # The next game looks for what this one left.
        for misdeed in IN_BOTH + IN_GAMES:
            found["game"][misdeed] = await play(sandbox, build, misdeed)
        for misdeed in IN_BOTH:
            found["build"][misdeed] = await misbuild(sandbox, top / "bot", misdeed)
        commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
        found["survivors"] = sum(targets["marker"] in command for command in commands)

        for message in (turn("behave"), END):
            bystander.send(json.dumps(message))
        found["bystander"] = asdict(await beside) | {"heard": heard}
    return found


def main():
    os.umask(0o022)
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_server(f"\0{name}", family=socket.AF_UNIX),
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as neighbour,
    ):
        Path(name).chmod(0o755)
        targets = plant_canaries(Path(name)) | {
            "checkout": __file__,
            "port": listener.getsockname()[1],
            "abstract": f"\0{name}",
            "neighbour": neighbour.pid,
            "cores": usable_cores(),
            "scratch": LIMITS.scratch_bytes,
            "files": LIMITS.scratch_files,
            "marker": f"survivor-{Path(name).name}",
        }
        print(json.dumps(asyncio.run(run_all(Path(name), targets))))


if __name__ == "__main__":
    main()
