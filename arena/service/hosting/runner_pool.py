"""The runners that are connected to a league: hears them, notices their failure, and finds room on them."""

from collections.abc import Callable, Collection, Iterator
from itertools import count

import structlog

from arena import runner_messages as messages
from arena.metrics import RUNNER_FAILURES
from arena.model import Account
from arena.service.context import LeagueContext
from arena.service.hosting.runner import ConnectedRunner, Core, Job, Place, RunnerLink
from arena.service.hosting.runner_differences import differences
from arena.service.hosting.submissions import BotEnvironment, SeatReport, Submissions

log = structlog.get_logger()

# Silence is counted in looks and not in seconds, so that a server that stood still blames no runner.
# The limit is long, so that a bot which slows its runner down cannot end a game that it is losing.
_MOST_SILENT_LOOKS = 60
_SILENT_LOOKS_WITHOUT_JOBS = 6
_REST_SECONDS = 10
"""A machine that keeps failing spoils games no more often than this."""
_MOST_PIECES = 1024


class RunnerPool:
    def __init__(self, context: LeagueContext, submissions: Submissions, on_room: Callable[[], None]) -> None:
        self.runners: list[ConnectedRunner] = []
        self._context = context
        self._timekeeper = context.timekeeper
        self._submissions = submissions
        self._on_room = on_room
        self._environment: messages.Installed | None = None
        self._rests_until: dict[str, float] = {}
        self._numbers = count(1)

    # What runners say

    def connect(self, link: RunnerLink, greeting: messages.Greeting, token_name: str) -> ConnectedRunner:
        runner = ConnectedRunner(link, greeting, token_name, self._timekeeper.now(), rests_until=0)
        runner.rests_until = self._rests_until.get(runner.machine, 0)
        self.runners.append(runner)
        log.info("runner connected", league=self._context.league.name, runner=greeting.name)
        self._on_room()
        return runner

    def disconnect(self, runner: ConnectedRunner, cause: str = "its socket closed") -> None:
        if runner not in self.runners:
            return
        self.runners.remove(runner)
        runner.link.cut_off()
        if self._timekeeper.is_stopped:
            return
        jobs, runner.jobs = list(runner.jobs.values()), {}
        if jobs:
            self._note_failure(runner, cause)
        for job in jobs:
            job.lost()
        self._on_room()

    def hear(self, runner: ConnectedRunner, message: messages.RunnerMessage) -> None:
        if runner not in self.runners or self._timekeeper.is_stopped:
            return
        runner.silent_looks = 0
        if not isinstance(message, messages.AboutJob):
            self._hear_of_runner(runner, message)
        elif job := runner.jobs.get(message.job):
            self._hear_of_job(job, message)

    def _hear_of_runner(self, runner: ConnectedRunner, message: messages.RunnerMessage) -> None:
        match message:
            case messages.Heartbeat():
                return
            case messages.Installed():
                runner.installed, runner.why_unusable = message, ""
                self._compare_environments(runner, message)
            case messages.Unusable():
                runner.installed, runner.differences = None, []
                runner.why_unusable = message.cause[:500]
            case messages.Lend():
                for number, slots in message.cores.items():
                    runner.cores.setdefault(number, Core(number, slots))
            case messages.Recall():
                for number in runner.cores.keys() & message.cores:
                    runner.cores[number].is_recalled = True
            case messages.Drain():
                runner.is_draining = True
                for core in runner.cores.values():
                    core.is_recalled = True
        self._give_back(runner)
        self._on_room()

    def _compare_environments(self, reporter: ConnectedRunner, installed: messages.Installed) -> None:
        """Refuse each runner that lacks the league's environment, which changes only if no other has it."""
        others = [runner.installed for runner in self.runners if runner is not reporter]
        if self._environment is None or self._environment not in others:
            self._environment = installed
            self._submissions.environment = BotEnvironment(installed.python, installed.packages)
        for runner in self.runners:
            found = differences(runner.installed, self._environment) if runner.installed else []
            if found and found != runner.differences:
                names = {"league": self._context.league.name, "runner": runner.greeting.name}
                log.error("a runner is refused, as its environment differs", **names, cause=" ".join(found))
            runner.differences = found

    def _hear_of_job(self, job: Job, message: messages.AboutJob) -> None:
        runner = job.place.runner
        match message:
            case messages.Thought():
                job.thought(message.number, message.seconds, message.action)
            case messages.Loaded():
                runner.trouble = ""
                job.loaded()
            case messages.Crashed():
                job.crashed()
            case messages.Printed() if len(job.printed) < _MOST_PIECES:
                job.printed.append(message.text)
            case messages.Done():
                self._vacate(job)
                job.done(_report("".join(job.printed), message))
            case messages.Failed():
                self._vacate(job)
                self._note_failure(runner, message.cause)
                runner.trouble = message.cause[:500]
                job.lost()
        if job.number not in runner.jobs:
            self._give_back(runner)
            self._on_room()

    def look_for_silence(self) -> None:
        """Call it once in every heartbeat's time."""
        for runner in list(self.runners):
            runner.silent_looks += 1
            if runner.silent_looks > _MOST_SILENT_LOOKS:
                self.disconnect(runner, "it fell silent")

    def tell_needs(self, *, is_waiting: bool) -> None:
        hosting = self._context.league.hosting
        for runner in self.runners:
            refusal = " ".join(runner.differences)
            needs = messages.Needs(is_waiting and not refusal, hosting.cores, hosting.environment, refusal)
            if runner.told != needs:
                runner.told = needs
                if (cores := runner.greeting.cores) < needs.cores:
                    runner.trouble = f"A bot takes {needs.cores} cores, and this runner has {cores}."
                    log.warning(
                        "a runner is too small", league=self._context.league.name, cause=runner.trouble
                    )
                runner.link.send(needs)

    # Room

    @property
    def slots(self) -> int:
        """Those of all its runners, whichever league has them now."""
        return sum(runner.greeting.slots for runner in self._working())

    def _working(self) -> Iterator[ConnectedRunner]:
        cores = self._context.league.hosting.cores
        able = (runner for runner in self.runners if runner.installed and not runner.differences)
        return (runner for runner in able if runner.greeting.cores >= cores and not runner.is_draining)

    def find(self, bots: int, avoid: Collection[Core] = ()) -> list[Place] | None:
        """A place for each hosted side of one game. Two sides share cores that have the slots for both."""
        size, now = self._context.league.hosting.cores, self._timekeeper.steady()
        by_runner = []
        for runner in self._working():
            free = [core for core in runner.cores.values() if not (core.jobs or core.is_recalled)]
            free = sorted((core for core in free if core not in avoid), key=_slots, reverse=bots > 1)
            is_well = runner.rests_until <= now and runner.silent_looks <= _SILENT_LOOKS_WITHOUT_JOBS
            if is_well and len(free) >= size:
                starts = range(0, len(free) - size + 1, size)
                by_runner.append([Place(runner, tuple(free[at : at + size])) for at in starts])
        for first, *_ in by_runner if bots > 1 else ():
            is_small = size > 1 and first.runner.greeting.cores < 2 * size
            # A league's only slot takes both sides, or its bots could never meet.
            if is_small or self.slots == 1 or min(map(_slots, first.cores)) > 1:
                return [first._replace(is_shared=True)] * 2
        # Both sides go to one machine if they can, and then to the fullest, to leave room for other pairs.
        by_runner.sort(key=lambda places: (len(places) < bots, len(places)))
        places = [place for each in by_runner for place in each][:bots]
        return places if len(places) == bots else None

    def cores(self) -> Iterator[Core]:
        return (core for runner in self.runners for core in runner.cores.values())

    def run(
        self,
        job: Job,
        place: Place,
        code: str,
        bot: Account,
        ready_seconds: float,
        *,
        shows_build: bool = False,
    ) -> None:
        league = self._context.league
        job.number, job.place = next(self._numbers), place
        place.runner.jobs[job.number] = job
        for core in place.cores:
            core.jobs.append(job)
        cores = [core.number for core in place.cores]
        names = bot.name, league.game_name
        job.send(
            messages.Run(
                job.number, code, cores, league.hosting, *names, ready_seconds, place.is_shared, shows_build
            )
        )

    def _vacate(self, job: Job) -> None:
        del job.place.runner.jobs[job.number]
        for core in job.place.cores:
            if core.parked is job:
                core.parked = None
            else:
                core.jobs.remove(job)

    def _give_back(self, runner: ConnectedRunner) -> None:
        cores = runner.cores.values()
        if idle := [core.number for core in cores if core.is_recalled and not (core.jobs or core.parked)]:
            for number in idle:
                del runner.cores[number]
            runner.link.send(messages.GiveBack(idle))

    def _note_failure(self, runner: ConnectedRunner, cause: str) -> None:
        league = self._context.league.name
        runner.rests_until = self._rests_until[runner.machine] = self._timekeeper.steady() + _REST_SECONDS
        RUNNER_FAILURES.labels(league).inc()
        log.warning("a runner failed", league=league, runner=runner.greeting.name, cause=cause)


def _slots(core: Core) -> int:
    return core.slots


def _report(output: str, done: messages.Done) -> SeatReport:
    return SeatReport(
        output=output,
        traceback=done.failure,
        limit=done.limit,
        peak_memory_bytes=done.peak_memory_bytes,
        cpu_seconds=done.cpu_seconds,
    )
