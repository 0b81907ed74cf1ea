"""Jobs in the real sandbox, with the test in the league's place."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress

import psutil

from arena import runner_messages as messages
from arena.hosting import Hosting
from arena.runner.build_cache import BuildCache
from arena.runner.job import BotJob, CoreGroup
from arena.runner.machine import Machine
from arena.runner.sandboxes import Sandboxes
from arena_client.sandbox.host import usable_cores
from tests import needs
from tests.server.submission_kit import zipped

START = {
    "type": "start",
    "side": "white",
    "opponent": {"name": "x"},
    "settings": {},
    "clock": None,
    "steps": [],
}
BOT = """
import ctypes, threading
from arena_client import Bot

def spin():
    while True:
        pass

class Tester(Bot):
    def act(self, observation, actions):
        if observation:
            ctypes.CDLL(None).prctl(15, observation.encode())  # PR_SET_NAME
            threading.Thread(target=spin, daemon=True).start()
        return actions[0]
"""
CODE = {
    "bot": {"bot.py": BOT},
    "sleeper": {"bot.py": "import time\ntime.sleep(99)"},
    "user": {
        "arena-bot.toml": 'run = "exec:sh go.sh"',
        "go.sh": "/bin/sleep 0; no-such-program",
        "a.py": "import msgspec.json as j, absent\nfrom click import echo\nsubprocess.run(['cat'])",
    },
    "unbuildable": {"arena-bot.toml": 'build = "false"\nrun = "exec:./bot"'},
}


class Code:
    async def fetch_code(self, _league, name, file):
        file.write(zipped(CODE[name]))
        file.flush()


class Seat:
    def __init__(self, machine, code, group=None, *, seconds=60, is_check=False):
        group, self.heard, self.turns = group or CoreGroup(1), asyncio.Queue(), 0
        cores = usable_cores()[-1:]
        order = messages.Run(1, code, cores, Hosting(), "me", "any", seconds, group.size > 1, is_check)
        self.job = BotJob(machine, "league", order, group, self.heard.put_nowait)
        self.tell(START)
        self.task = asyncio.create_task(self.job.run())

    def tell(self, message):
        self.job.tell(json.dumps(message).encode())

    def ask(self, observation=""):
        fields = {"observation": observation, "actions": ["a"], "seconds_left": None}
        self.tell({"type": "turn", "number": self.turns, **fields})
        self.turns += 1

    async def next(self, *kinds):
        while not isinstance(message := await asyncio.wait_for(self.heard.get(), 30), kinds):
            assert not isinstance(message, messages.Done | messages.Failed), message
        return message

    async def act(self, observation=""):
        self.ask(observation)
        await self.next(messages.Chose)

    async def end(self):
        self.tell({"type": "end", "score": 1, "reason": "test"})
        return await self.next(messages.Done)


def name_of(process):
    with suppress(psutil.NoSuchProcess):
        return process.name()


async def share_a_core(machine):
    group = CoreGroup(2)
    spinner, cheat = Seat(machine, "bot", group), Seat(machine, "bot", group)
    spinner.ask("spin")
    assert isinstance(await spinner.next(messages.Loaded, messages.Chose), messages.Loaded)
    await spinner.next(messages.Chose)
    await cheat.act()
    await asyncio.sleep(1.5)
    await spinner.act()
    await cheat.act("defy")
    spinner.job.park()
    cheat.job.park()
    [defiant] = (each for each in psutil.Process().children(recursive=True) if name_of(each) == "defy")
    with suppress(psutil.NoSuchProcess):
        # As if it had found a way to wake itself.
        for _ in range(1500):
            defiant.resume()
            await asyncio.sleep(0.02)
    assert "kept running while it was stopped" in (await cheat.next(messages.Done)).limit
    spinner.ask()
    spinner.job.wake()
    await spinner.next(messages.Chose)
    done = await spinner.end()
    assert (done.failure, done.cpu_seconds < 1) == ("", True)


async def fail_in_other_ways(machine):
    assert "was not ready" in (await Seat(machine, "sleeper", seconds=0.2).next(messages.Done)).failure
    assert (await Seat(machine, "sleeper").end()).failure == ""
    assert "The build" in (await Seat(machine, "unbuildable", is_check=True).next(messages.Done)).failure
    user = Seat(machine, "user", is_check=True)
    used = ["module click", "module msgspec", "program cat", "program sh", "program sleep"]
    assert (await user.next(messages.Uses)).software == used
    await user.next(messages.Done)
    assert (await Seat(machine, "unbuildable").next(messages.Failed)).is_about_build


def test_bots_take_turns_on_a_core_and_each_failure_is_put_down_to_its_cause(tmp_path):
    needs.program("bwrap")

    async def main():
        async with AsyncExitStack() as cleanup:
            machine = Machine("test", tmp_path, Code(), Sandboxes(tmp_path, [], cleanup), BuildCache(), None)
            await asyncio.gather(share_a_core(machine), fail_in_other_ways(machine))

    asyncio.run(main())
