"""Jobs in the real sandbox, with the test in the league's place."""

import asyncio
import json
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import psutil
import pytest

from arena.hosting import messages
from arena.hosting.settings import Hosting, Software
from arena.runner.job import BotJob, CoreGroup
from arena.runner.machine import Machine
from arena_client.sandbox.host import usable_cores
from tests import needs
from tests.hosted import busy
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
WORKER = """
import hashlib, os, signal, threading, time
from arena_client import Bot

def work(seconds):
    until, block = time.thread_time() + seconds, bytes(1 << 16)
    while time.thread_time() < until:
        hashlib.sha256(block)  # It lets go of the interpreter's lock.

def alone():
    work(0.5)

def politely():
    os.nice(19)
    work(0.5)

def sleep():
    time.sleep(0.5)

def crowd_itself_then_sleep():
    threads = [threading.Thread(target=work, args=[0.025]) for _ in range(10)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    time.sleep(0.25)

def hide_work_in_children():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody is then told of a child's time.
    for _ in range(50):
        if os.fork() == 0:
            work(0.008)
            os._exit(0)
        work(0.002)
    time.sleep(0.01)

def hang():
    time.sleep(99)

class Worker(Bot):
    def act(self, observation, actions):
        globals()[observation]()
        return actions[0]
"""
PROGRAM = """
read start; echo '{"type": "ready"}'
read turn; sleep 0.3; sleep 0.3; echo '{"type": "act", "number": 0, "action": "a"}'
sleep 99
"""
CODE = {
    "bot": {"bot.py": BOT},
    "sleeper": {"bot.py": "import time\ntime.sleep(99)"},
    "worker": {"bot.py": WORKER},
    "slow to build": {"bot.py": BOT, "arena-bot.toml": 'build = "sleep 1; sleep 0.5"\nrun = "bot.py"'},
    "slow to load": {"bot.py": "import time\nwhile time.process_time() < 0.6: pass\n" + BOT},
    "program": {"bot.sh": PROGRAM, "arena-bot.toml": 'run = "exec:sh bot.sh"'},
    "unbuildable": {"arena-bot.toml": 'build = "false"\nrun = "exec:./bot"'},
}


class Code:
    async def fetch_code(self, _league, name, file):
        file.write(zipped(CODE[name]))
        file.flush()


class Seat:
    def __init__(self, machine, code, group=None, *, seconds=60, is_check=False, hosting=None, pins=""):
        group, self.heard, self.turns = group or CoreGroup(1), asyncio.Queue(), 0
        cores = usable_cores()[-1:]
        order = messages.Run(
            1, code, cores, hosting or Hosting(), "me", "any", seconds, group.size, is_check, pins
        )
        self.job = BotJob(machine, "league", order, group, self.heard.put_nowait)
        self.tell(START)
        self.task = asyncio.create_task(self.job.run())

    def tell(self, message):
        self.job.tell(json.dumps(message).encode())

    def ask(self, observation="", seconds_left=None):
        fields = {"observation": observation, "actions": ["a"], "seconds_left": seconds_left}
        self.tell({"type": "turn", "number": self.turns, **fields})
        self.turns += 1

    async def next(self, *kinds):
        while not isinstance(message := await asyncio.wait_for(self.heard.get(), 30), kinds):
            assert not isinstance(message, messages.Done | messages.Failed), message
        return message

    async def act(self, observation=""):
        self.ask(observation)
        return await self.chosen()

    async def chosen(self):
        """The seconds that the bot is charged for its action."""
        while (thought := await self.next(messages.Thought)).action is None:
            pass
        return thought.seconds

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
    assert isinstance(await spinner.next(messages.Loaded, messages.Thought), messages.Loaded)
    await spinner.chosen()
    await cheat.act()
    await asyncio.sleep(1.5)
    await spinner.act()
    await cheat.act("defy")
    spinner.job.pause()
    cheat.job.pause()
    [defiant] = (each for each in psutil.Process().children(recursive=True) if name_of(each) == "defy")
    with suppress(psutil.NoSuchProcess):
        # As if it had found a way to wake itself.
        for _ in range(1500):
            defiant.resume()
            await asyncio.sleep(0.02)
    assert "kept running while it was stopped" in (await cheat.next(messages.Done)).limit
    spinner.ask()
    spinner.job.resume()
    await spinner.chosen()
    done = await spinner.end()
    assert (done.failure, done.cpu_seconds < 1) == ("", True)


async def fail_in_other_ways(machine):
    assert "was not ready" in (await Seat(machine, "sleeper", seconds=0.2).next(messages.Done)).failure
    assert (await Seat(machine, "sleeper").end()).failure == ""
    assert "The build" in (await Seat(machine, "unbuildable", is_check=True).next(messages.Done)).failure
    assert "The build" in (await Seat(machine, "unbuildable").next(messages.Done)).failure


def on_a_machine(folder, *trials):
    needs.program("bwrap")

    async def main():
        async with AsyncExitStack() as cleanup:
            machine = Machine("test", folder, [], Code(), None, cleanup)
            await asyncio.gather(*(trial(machine) for trial in trials))

    asyncio.run(main())


def test_bots_take_turns_on_a_core_and_each_failure_is_put_down_to_its_cause(tmp_path):
    on_a_machine(tmp_path, share_a_core, fail_in_other_ways)


def test_waiting_for_a_core_is_off_the_clock_and_nothing_else_is(tmp_path):
    async def trial(machine):
        worker = Seat(machine, "worker")
        await worker.next(messages.Loaded)
        with busy(usable_cores()[-1:], 3):
            for way in ("alone", "politely"):
                began = time.monotonic()
                assert 0.45 < await worker.act(way) < 0.8
                assert 1 < time.monotonic() - began < 30
            assert await worker.act("sleep") > 0.45

        worker.ask("sleep")
        await asyncio.sleep(0.1)
        time.sleep(2)
        assert await worker.chosen() < 0.8

        for way in ("crowd_itself_then_sleep", "hide_work_in_children"):
            assert await worker.act(way) > 0.45, way

        worker.ask("hang")
        assert (await worker.next(messages.Thought)).seconds >= 0.5
        worker.job.stop()
        await worker.next(messages.Done)

    on_a_machine(tmp_path, trial)


def bot_processes():
    """Those of builds and bots, which alone are the first to go when memory is short."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(OSError):
            if Path(f"/proc/{process.pid}/oom_score_adj").read_text() == "1000\n":
                found.append(process)
    return found


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def states():
    # A process that is starting another waits for it as if for the disk, and cannot stop until that goes on.
    still = (psutil.STATUS_STOPPED, psutil.STATUS_DISK_SLEEP, psutil.STATUS_ZOMBIE)
    with suppress(psutil.NoSuchProcess):
        return sorted("stopped" if each.status() in still else "running" for each in bot_processes())
    return states()


async def stand_still(seconds, *seats):
    """Pauses the jobs for that long, in which no process of theirs may start or run."""
    for seat in seats:
        seat.job.pause()
    await until(lambda: "running" not in states())
    before = {each.pid: each.cpu_times() for each in bot_processes()}
    await asyncio.sleep(seconds)
    assert {each.pid: each.cpu_times() for each in bot_processes()} == before


def test_a_paused_build_keeps_its_time_and_holds_up_nobody_who_needs_it(tmp_path):
    async def trial(machine):
        await machine.sandbox(Software())
        first = Seat(machine, "slow to build", hosting=Hosting(build_seconds=4))
        await stand_still(0.3, first)
        assert not bot_processes()
        first.job.resume()
        await until(lambda: "sleep" in map(name_of, bot_processes()))
        second = Seat(machine, "slow to build")
        await asyncio.sleep(0.1)
        first.job.pause()
        await second.act()
        await second.end()
        await stand_still(2.5, first)
        first.job.resume()
        await first.act()
        assert (await first.end()).failure == ""
        assert len(list(tmp_path.glob("*/builds/*"))) == 1

    on_a_machine(tmp_path, trial)


def test_a_pause_costs_no_time_for_loading_or_thinking_and_only_one_side_resumes(tmp_path):
    async def trial(machine):
        await machine.sandbox(Software())
        group = CoreGroup(2)
        seats = _, worker = Seat(machine, "slow to load", group, seconds=2), Seat(machine, "worker", group)
        await until(bot_processes)
        await stand_still(3.2, *seats)
        assert states() == ["stopped"]
        for seat in seats:
            seat.job.resume()
        for seat in seats:
            await seat.next(messages.Loaded)
        worker.ask("alone")
        await asyncio.sleep(0.2)
        await stand_still(1.5, *seats)
        for seat in seats:
            seat.job.resume()
        await asyncio.sleep(0.1)
        assert states() == ["running", "stopped"]
        assert 0.45 < await worker.chosen() < 1
        assert [(await seat.end()).failure for seat in seats] == ["", ""]

    on_a_machine(tmp_path, trial)


def test_a_program_that_is_paused_for_longer_than_its_clock_still_answers(tmp_path):
    async def trial(machine):
        seat = Seat(machine, "program")
        await seat.next(messages.Loaded)
        seat.ask(seconds_left=1)
        await until(lambda: "sleep" in map(name_of, bot_processes()))
        await stand_still(2.2, seat)
        seat.job.resume()
        assert await seat.chosen() < 1

    on_a_machine(tmp_path, trial)


@pytest.mark.parametrize("finish", [BotJob.stop, lambda job: job.tell(b'{"type": "end"}')])
def test_a_job_that_ends_while_paused_leaves_nothing_running_and_is_not_blamed(tmp_path, finish):
    async def trial(machine):
        await machine.sandbox(Software())
        for code in ("bot", "slow to build", "sleeper", "worker"):
            seat = Seat(machine, code)
            if code != "bot":
                await until(bot_processes)
            if code == "worker":
                await seat.next(messages.Loaded)
                seat.ask("hang")
            await stand_still(0.1, seat)
            finish(seat.job)
            assert (await seat.next(messages.Done)).failure == ""
            await until(lambda: not bot_processes())

    on_a_machine(tmp_path, trial)


def test_sides_that_act_at_once_on_one_core_are_timed_apart_and_one_that_hangs_is_passed(tmp_path):
    async def trial(machine):
        group = CoreGroup(4)
        hung, *seats = (Seat(machine, "worker", group) for _ in range(4))
        for seat in (hung, *seats):
            await seat.next(messages.Loaded)
        hung.ask("hang")
        for seat in seats:
            seat.ask("sleep")
        await hung.next(messages.Thought)
        assert all(seat.heard.empty() for seat in seats)
        began, ended = time.monotonic(), asyncio.create_task(hung.end())
        assert all([0.45 < await seat.chosen() < 0.95 for seat in seats])
        assert time.monotonic() - began > 1.45
        await ended
        assert [(await seat.end()).failure for seat in seats] == [""] * 3

    on_a_machine(tmp_path, trial)


def test_a_pinned_wheel_that_an_admin_removed_is_told_apart_from_a_crash(tmp_path):
    (wheels := tmp_path / "wheels").mkdir()

    async def trial(machine):
        for hosting in (Hosting(packages=str(wheels)), Hosting()):
            seat = Seat(machine, "bot", hosting=hosting, pins=f"top==1 --hash=sha256:{'0' * 64}\n")
            assert (await seat.next(messages.Crashed)).lacks_wheels
            assert "hosting.packages" in (await seat.next(messages.Done)).failure

    on_a_machine(tmp_path / "runner", trial)
