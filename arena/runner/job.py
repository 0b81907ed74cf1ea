"""One bot's process for one game, from fetching its code to its report."""

import asyncio
import errno
import json
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import structlog

from arena.hosting import messages
from arena.hosting.sandbox_limits import limits_of
from arena.hosting.stopwatch import Stopwatch
from arena.model import Json
from arena.runner.machine import Machine
from arena_client.sandbox.game import Message, SandboxedGame, read_message
from arena_client.sandbox.host import Build, Sandbox
from arena_client.sandbox.outcomes import BuildFailed, SandboxReport
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.submissions.rules import BadSubmission

log = structlog.get_logger()

_FAREWELL_SECONDS = 2
_PIECE_LETTERS = 1 << 15
# Slurm and systemd signal every process of a runner, and may come to a bot's before the runner's own.
_SIGNAL_LAG_SECONDS = 0.25
_SIGNAL_EFFECT_SECONDS = 2


class CoreGroup:
    """The jobs on one set of cores: one, or several sides of a game, of which only one runs at a time."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.jobs: list[BotJob] = []
        self.loading = asyncio.Lock()
        self.all_loaded = asyncio.Event()
        self._loaded: set[BotJob] = set()
        self.thinker: BotJob | None = None
        """The job that is choosing an action. Others that are to act wait, and are not timed meanwhile."""

    def note_loaded(self, job: "BotJob") -> None:
        self._loaded.add(job)
        if len(self._loaded) == self.size:
            self.all_loaded.set()

    def note_done_thinking(self, job: "BotJob") -> None:
        if self.thinker is job:
            self.thinker = None
            for each in self.jobs:
                each.go_on()


class BotJob:
    """Fetches, builds, loads and times one bot. It can be paused or stopped at any of those stages."""

    def __init__(
        self,
        machine: Machine,
        league: str,
        order: messages.Run,
        group: CoreGroup,
        send: Callable[[messages.RunnerMessage], None],
    ) -> None:
        self.order = order
        self.is_paused = False
        """Whether the league has paused it."""
        self._switch = PauseSwitch()
        self._machine = machine
        self._league = league
        self._group = group
        self._send = send
        self._limits = limits_of(order.hosting)
        self._build: Build
        self._process: SandboxedGame | None = None
        self._start: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._stopwatch: Stopwatch | None = None
        self._timing: asyncio.Task[None] | None = None
        self._action: str | None = None
        self._held: list[bytes] = []
        """What it was told while it could not be timed, as it was loading, paused or without its cores."""
        self._has_cores = True
        """False while another side of its game has the cores that they share."""
        self._work: asyncio.Task[SandboxReport] | None = None
        self._is_loaded = self._is_over = self._is_slow = self._lacks_wheels = False
        self._build_output = self._new_pins = self._advice = ""
        group.jobs.append(self)

    def tell(self, message: bytes) -> None:
        told = read_message(message)
        if told.type == "start":
            self._start.set_result(json.loads(message))
        elif told.type == "end" and (self.is_paused or not self._is_loaded):
            self.stop()
        elif told.type == "end" or not (self._held or self._must_hold(told)):
            self._pass_on(told, message)
        else:
            self._held.append(message)

    def pause(self) -> None:
        self.is_paused = True
        self._switch.pause()
        if self._is_over:
            self.stop()

    def resume(self) -> None:
        self.is_paused = False
        if self._has_cores:
            self._switch.resume()
        self.go_on()

    def go_on(self) -> None:
        """Pass on what was held, as far as it now may be."""
        held, self._held = self._held, []
        for message in held:
            self.tell(message)

    def stop(self) -> None:
        self._is_over = True
        if self._process is not None:
            self._process.stop()
        elif self._work is not None:
            self._work.cancel()

    async def run(self) -> None:
        number = self.order.job
        try:
            output, done = await self._outcome()
            if done.failure and not self._is_over and await self._was_signalled():
                self._send(messages.Failed(number, "The signal that stops the runner reached the bot too."))
                return
        except Exception as error:
            cause = str(error) or type(error).__name__
            log.warning("a job failed here", league=self._league, bot=self.order.username, cause=cause)
            self._send(messages.Failed(number, cause))
            if os.strerror(errno.ENOSPC) in cause:
                await self._machine.builds.trim(
                    sys.maxsize
                )  # The next try may fit without the unused builds.
            return
        finally:
            self._group.note_loaded(self)
        if done.failure:
            self._send(messages.Crashed(number, self._lacks_wheels))
        for at in range(0, len(output), _PIECE_LETTERS):
            self._send(messages.Printed(number, output[at : at + _PIECE_LETTERS]))
        self._send(done)

    async def _was_signalled(self) -> bool:
        await asyncio.sleep(_SIGNAL_LAG_SECONDS)
        return asyncio.get_running_loop().time() - self._machine.signalled_at < _SIGNAL_EFFECT_SECONDS

    async def _outcome(self) -> tuple[str, messages.Done]:
        self._work = asyncio.create_task(self._play())
        if self._is_over:
            self._work.cancel()
        try:
            who, report = "bot", await self._work
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return "", messages.Done(self.order.job)
        except BuildFailed as error:
            who, report, self._advice = "build", error.report, error.advice
        except BadSubmission as error:
            # An author can remove a wheel from a public index, and so could avoid games.
            self._lacks_wheels = bool(self.order.pins) and not self.order.hosting.packages.startswith("http")
            return "", messages.Done(self.order.job, str(error))
        what = f"The {who} {report.failure.rstrip('.')}." if report.failure else ""
        failure = "\n".join(filter(None, [what, report.traceback, self._advice]))
        limit = what if report.limit else ""
        done = messages.Done(self.order.job, failure, limit, report.peak_memory_bytes, report.cpu_seconds)
        return self._build_output + report.output, done

    async def _play(self) -> SandboxReport:
        async with AsyncExitStack() as held:
            playing = await self._prepare(held)
            loaded = asyncio.create_task(self._announce_when_loaded(playing))
            held.callback(loaded.cancel)
            report = await playing
            if self._timing is not None:
                await self._timing  # Its last action goes before its report.
            if self._is_slow:
                report = replace(
                    report, failure=f"was not ready after {self.order.ready_seconds:.0f} seconds"
                )
            if report.failure:
                self._advice = await self._build.advice(report)
            return report

    async def _prepare(self, held: AsyncExitStack) -> "asyncio.Task[SandboxReport]":
        """Build the bot and let it load, with the cores to itself. Returns the task that runs it."""
        order, machine = self.order, self._machine
        sandbox = await machine.sandbox(order.hosting.software)
        names = {"username": order.username, "game_name": order.game_name}
        start = await asyncio.shield(self._start) | names
        async with self._group.loading:
            self._build = build = await self._use_build(sandbox, held)
            if order.shows_build and build.output:
                self._build_output = build.output.rstrip() + "\n"
            await self._switch.until_running()
            first, *others = order.cores
            self._process = process = SandboxedGame(
                sandbox, build, first, self._from_bot, self._limits, others, self._switch
            )
            process.send(json.dumps(start))
            playing = asyncio.create_task(process.run())
            held.callback(self._stop_stopwatch)
            held.push_async_callback(_end, process, playing)
            self._stopwatch = loading = Stopwatch(process)
            playing.add_done_callback(lambda _: self._stop_stopwatch())
            if await loading.run_for(order.ready_seconds) >= order.ready_seconds:
                self._is_slow = True
                process.stop()
            if self._group.size > 1:
                self._leave_cores()
        return playing

    async def _use_build(self, sandbox: Sandbox, held: AsyncExitStack) -> Build:
        order, machine, archive = self.order, self._machine, None

        async def fetch() -> Path:
            nonlocal archive
            if archive is None:
                await machine.check_disk()
                archive = files.enter_context(tempfile.NamedTemporaryFile(dir=machine.folder))  # noqa: SIM115
                await machine.api.fetch_code(self._league, order.code, archive)
            return Path(archive.name)

        async def make() -> Build:
            return await sandbox.build(await fetch(), order.cores[0], self._limits, self._switch, pins)

        with ExitStack() as files:
            if (pins := order.pins) is None:
                pins = self._new_pins = await sandbox.packages.pin(
                    await fetch(), order.cores[0], self._limits
                )
            key = order.code, order.hosting.software, pins
            return await held.enter_async_context(machine.builds.using(key, make, self._switch))

    async def _announce_when_loaded(self, playing: "asyncio.Task[SandboxReport]") -> None:
        self._group.note_loaded(self)
        await self._group.all_loaded.wait()
        if self._process and not (self._process.stopped or playing.done()):
            self._send(messages.Loaded(self.order.job, self._new_pins))
            self._is_loaded = True
            self.go_on()

    def _must_hold(self, told: Message) -> bool:
        is_taken = told.type == "turn" and self._group.thinker not in (None, self)
        return is_taken or self.is_paused or not self._is_loaded

    def _pass_on(self, told: Message, message: bytes) -> None:
        assert self._process is not None
        if told.type == "end":
            self._is_over, self._held = True, []
            self._switch.resume()
            self._group.note_done_thinking(self)
            asyncio.get_running_loop().call_later(_FAREWELL_SECONDS, self._process.stop)
        elif told.type == "turn" and not self._process.stopped:
            for other in self._group.jobs:
                if other is not self and not other._is_over:
                    other._leave_cores()
            self._has_cores, self._group.thinker = True, self
            self._switch.resume()
            self._stopwatch, self._action = Stopwatch(self._process), None
            self._timing = asyncio.create_task(self._report_time(told.number, self._stopwatch))
        self._process.send(message.decode())

    async def _report_time(self, number: int, stopwatch: Stopwatch) -> None:
        """Report the time used on an action as it grows, and at last with the action."""
        seconds, is_final = 0.0, False
        while not is_final:
            seconds = await stopwatch.run_for(seconds + messages.HEARTBEAT_SECONDS)
            is_final = stopwatch.is_stopped
            if self._action is not None or not is_final:
                self._send(messages.Thought(self.order.job, number, seconds, self._action))
        self._group.note_done_thinking(self)

    def _leave_cores(self) -> None:
        self._has_cores = False
        self._switch.pause()

    def _from_bot(self, message: Json) -> None:
        self._action = message.get("action")
        self._stop_stopwatch()

    def _stop_stopwatch(self) -> None:
        if self._stopwatch is not None:
            self._stopwatch.stop()


async def _end(process: SandboxedGame, playing: "asyncio.Task[SandboxReport]") -> None:
    """Its cores are not free until its processes are gone."""
    process.stop()
    with suppress(Exception):
        await playing
