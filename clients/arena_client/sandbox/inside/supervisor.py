"""Process 1 of one game or build: makes the sandbox, starts the bot, watches it, and reports.

The bot cannot signal, trace or slow it: it is process 1, and keeps the capabilities that the bot gives up.
"""

import math
import os
import resource
import select
import signal
import socket
import time
import traceback
from contextlib import suppress
from typing import NoReturn

import msgspec

from arena_client.processes.leftovers import describe_exit
from arena_client.sandbox.inside import bot_program, build_program, confinement
from arena_client.sandbox.inside.core_wait import CoreWait
from arena_client.sandbox.inside.kept_output import KeptOutput
from arena_client.sandbox.inside.pausing import BotProcesses
from arena_client.sandbox.inside.usage import Meter
from arena_client.sandbox.layout import LINK_DESCRIPTOR
from arena_client.sandbox.limits import LimitName
from arena_client.sandbox.orders import PAUSE, READ_CORE_TIME, RESTART_CORE_TIME, RESUME, STARTED, Order
from arena_client.sandbox.outcomes import SandboxReport, storable

_ORDERS = msgspec.json.Decoder(Order)
_FASTEST_GROWTH = 8 << 30  # Bytes a second that one core can fill.
_SHORTEST_WAIT, _LONGEST_WAIT = 0.02, 0.25
_MOST_OF_A_CORE = 0.05
_OUTPUT_PAUSE = 0.005  # A flood of output then holds up the bot, and costs the machine little.
_READ_SIZE = 1 << 16


def supervise(user: int, group: int, control_descriptor: int, link: int, cgroup: int | None = None) -> None:
    control = socket.socket(fileno=control_descriptor)
    try:
        # The whole order was sent before this process began, and commands may follow it at once.
        order = _ORDERS.decode(control.recv(control.recv(_READ_SIZE, socket.MSG_PEEK).index(b"\n") + 1))
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        confinement.map_user(user, group)
        confinement.arrange_files(order)
        bot, output = _start_bot(order, link, cgroup)
        watch = _Watch(order, bot, output)
    except Exception as error:
        control.sendall(str(error).encode(errors="replace"))
        return
    control.sendall(STARTED)
    control.sendall(msgspec.msgpack.encode(watch.until_the_end(control)))


def _start_bot(order: Order, link: int, cgroup: int | None) -> tuple[int, int]:
    """Return the bot's process id and the pipe of its output, once it is confined."""
    output, output_inlet = os.pipe()
    verdict, verdict_inlet = os.pipe()
    if (bot := os.fork()) == 0:
        _become_bot(order, link, cgroup, output_inlet, verdict_inlet)
    for descriptor in (link, output_inlet, verdict_inlet):
        os.close(descriptor)
    if (said := os.read(verdict, _READ_SIZE)) != STARTED:
        raise OSError(said.decode(errors="replace") or "the bot's process was killed as it started")
    return bot, output


def _become_bot(order: Order, link: int, cgroup: int | None, output: int, verdict: int) -> NoReturn:
    try:
        confinement.confine(order, cgroup)
        for source, target in [(os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (output, 2)]:
            os.dup2(source, target)
        os.dup2(link, LINK_DESCRIPTOR, inheritable=False)
        os.write(verdict, STARTED)
    except BaseException as error:
        os.write(verdict, str(error).encode(errors="replace"))
        os._exit(1)
    status = 1
    try:
        os.closerange(LINK_DESCRIPTOR + 1, 1 << 10)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if order.task == "build":
            status = build_program.run(order.command)
        else:
            status = bot_program.run(order.task, order.command)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _read_commands(control: int) -> bytes:
    """Empty if the caller has asked for the end, or gone."""
    with suppress(ConnectionError):
        return os.read(control, _READ_SIZE)
    return b""


class _Watch:
    """Keeps a running bot's output, holds it to its limits, and obeys the caller."""

    def __init__(self, order: Order, bot: int, output: int) -> None:
        self._order = order
        self._bot = bot
        self._bot_exit = os.pidfd_open(bot)
        self._status: int | None = None
        self._output = output
        self._kept = KeptOutput(order.limits.output_bytes)
        self._meter = Meter(order.limits)
        self._processes = BotProcesses(order.cores)
        self._core_wait = CoreWait(len(order.cores), self._processes.now)
        self._deadline = math.inf if order.task == "play" else time.monotonic() + order.limits.build_seconds

    def until_the_end(self, control: socket.socket) -> SandboxReport:
        limit, was_stopped = self._watch(control.fileno())
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        self._reap(0)
        os.set_blocking(self._output, False)  # The bot may have left the other end in transit in a socket.
        with suppress(BlockingIOError):
            while data := os.read(self._output, _READ_SIZE):
                self._kept.add(data)
        failure = describe_exit(self._status) if self._status or self._order.task == "play" else None
        if was_stopped and self._status == -signal.SIGKILL:
            failure = "closed its link to the runner"  # The caller knows any other cause for stopping it.
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return SandboxReport(
            failure,
            limit,
            output=storable(bytes(self._kept).decode(errors="replace")),
            peak_memory_bytes=max(self._meter.peak_memory_bytes, 1024 * used.ru_maxrss),
            cpu_seconds=used.ru_utime + used.ru_stime,
        )

    def _watch(self, control: int) -> tuple[LimitName | None, bool]:
        """Wait for the end. Returns the limit that was passed, and whether the caller asked for the end."""
        ends, outputs = [control, self._bot_exit], [self._output]
        next_look = time.monotonic() + self._safe_seconds()
        while True:
            ready = select.select(ends + outputs, [], [], max(0.0, next_look - time.monotonic()))[0]
            if ready == [self._output]:
                if data := os.read(self._output, _READ_SIZE):
                    self._kept.add(data)
                else:
                    outputs = []
                ready = select.select(ends, [], [], _OUTPUT_PAUSE)[0]
            if control in ready and (commands := _read_commands(control)):
                ready = [each for each in ready if each == self._bot_exit]
                for command in commands:
                    self._obey(bytes([command]), control)
            if ready or time.monotonic() >= next_look:
                before = time.process_time()
                limit = self._limit_passed() if self._processes.needs_measuring() or ready else None
                if self._processes.now() > self._deadline:
                    limit = limit or "time"
                if limit or ready:
                    return limit, self._bot_exit not in ready
                self._reap(os.WNOHANG)
                rest = min((time.process_time() - before) / _MOST_OF_A_CORE, _LONGEST_WAIT)
                next_look = time.monotonic() + max(self._safe_seconds(), rest)

    def _obey(self, command: bytes, control: int) -> None:
        if command == PAUSE:
            self._processes.pause()
        elif command == RESUME:
            self._processes.resume()
        elif command == RESTART_CORE_TIME:
            self._core_wait = CoreWait(len(self._order.cores), self._processes.now)
        elif command == READ_CORE_TIME:
            with suppress(ConnectionError):
                os.write(control, msgspec.json.encode(self._core_wait.read()) + b"\n")

    def _limit_passed(self) -> LimitName | None:
        with self._processes.at_its_own_cost():
            self._core_wait.read()  # Its intervals stay short, even while the caller stands still.
            return self._meter.limit_passed() or ("turn" if self._processes.is_defied() else None)

    def _safe_seconds(self) -> float:
        """How long the bot needs to reach its memory limit."""
        room = self._order.limits.memory_bytes - self._meter.memory_bytes
        seconds = room / (_FASTEST_GROWTH * len(self._order.cores))
        return min(max(seconds, _SHORTEST_WAIT), _LONGEST_WAIT)

    def _reap(self, flags: int) -> None:
        with suppress(ChildProcessError):
            while (exited := os.waitpid(-1, flags))[0]:
                if exited[0] == self._bot and self._status is None:
                    self._status = os.waitstatus_to_exitcode(exited[1])
