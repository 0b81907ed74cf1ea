"""The runners that are connected to a league: hears them, notices their failure, and finds room on them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, count, permutations

import structlog

from arena import runner_messages as messages
from arena.metrics import RUNNER_FAILURES
from arena.model import Account
from arena.service.context import LeagueContext
from arena.service.hosting.runner import ConnectedRunner, Core, Job, Place, RunnerLink
from arena.service.hosting.submissions import BotEnvironment, SeatReport, Submissions

log = structlog.get_logger()

# Silence is counted in looks and not in seconds, so that a server that stood still blames no runner.
_MOST_SILENT_LOOKS = 6
_HICCUP_SECONDS = 3 * messages.HEARTBEAT_SECONDS
_REST_SECONDS = 10
_MOST_PIECES = 1024


class RunnerPool:
    def __init__(
        self,
        context: LeagueContext,
        submissions: Submissions,
        on_room: Callable[[], None],
        on_software: Callable[[], None],
    ) -> None:
        self.runners: list[ConnectedRunner] = []
        self._context = context
        self._timekeeper = context.timekeeper
        self._submissions = submissions
        self._on_room = on_room
        self._on_software = on_software
        self._numbers = count(1)

    # What runners say

    def connect(self, link: RunnerLink, greeting: messages.Greeting, token_name: str) -> ConnectedRunner:
        now, steady = self._timekeeper.now(), self._timekeeper.steady()
        self.runners.append(runner := ConnectedRunner(link, greeting, token_name, now, steady))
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
            job.lost(runner.heard_at)
        self._on_room()

    def hear(self, runner: ConnectedRunner, message: messages.RunnerMessage) -> None:
        if runner not in self.runners or self._timekeeper.is_stopped:
            return
        now = self._timekeeper.steady()
        had_hiccup = now - runner.heard_at > _HICCUP_SECONDS
        if had_hiccup and any(job.is_out_of_time() for job in runner.jobs.values()):
            self.disconnect(runner, "it was silent while a bot's time ran out")
            return
        runner.heard_at, runner.silent_looks = now, 0
        if not isinstance(message, messages.AboutJob):
            self._hear_of_runner(runner, message)
        elif job := runner.jobs.get(message.job):
            if job.is_out_of_time():
                job.confirm_out_of_time()
            self._hear_of_job(job, message)

    def _hear_of_runner(self, runner: ConnectedRunner, message: messages.RunnerMessage) -> None:
        match message:
            case messages.Heartbeat():
                for job in [job for job in runner.jobs.values() if job.is_out_of_time()]:
                    job.confirm_out_of_time()
                return
            case messages.Installed():
                self._submissions.environment = BotEnvironment(message.python, message.packages)
                runner.installed, runner.why_unusable = message, ""
                self._on_software()
            case messages.Unusable():
                runner.installed, runner.why_unusable = None, message.cause[:500]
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

    def _hear_of_job(self, job: Job, message: messages.AboutJob) -> None:
        runner = job.place.runner
        match message:
            case messages.Chose():
                job.chose(message.number, message.action)
            case messages.Uses():
                job.uses = message.software
            case messages.Started():
                job.has_started = True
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
                job.failure = message.cause[:500]
                if not message.is_about_build:
                    runner.trouble, runner.rests_until = job.failure, runner.heard_at + _REST_SECONDS
                job.lost(runner.heard_at)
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
        needs = messages.Needs(is_waiting, hosting.cores, hosting.environment)
        for runner in self.runners:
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
    def is_failing(self) -> bool:
        return all(runner.trouble or runner.why_unusable for runner in self.runners)

    @property
    def slots(self) -> int:
        """Those of all its runners, whichever league has them now."""
        return sum(runner.greeting.slots for runner in self._working())

    def can_run(self, needs: frozenset[str]) -> bool:
        """Whether any runner has all that software, be it busy or not."""
        return any(needs <= runner.software for runner in self._working())

    def find_for(self, needs: Sequence[frozenset[str]], avoid: Collection[Core] = ()) -> list[Place] | None:
        """A place for each hosted side, on a runner that has the software that it needs."""
        lacking = [self._lacking(each) for each in needs]
        if places := self.find(len(needs), [*avoid, *chain(*lacking)]):
            return places
        # The two sides may need different runners.
        for first, second in permutations(range(2)) if len(needs) > 1 and any(lacking) else ():
            if (one := self.find(1, [*avoid, *lacking[first]])) and (
                other := self.find(1, [*avoid, *lacking[second], *one[0].cores])
            ):
                return one + other if first == 0 else other + one
        # As with a league's only slot, both take turns in the only one that will do for either.
        fit = [each for each in self._working() if any(need <= each.software for need in needs)]
        is_only_slot = len(needs) > 1 and sum(each.greeting.slots for each in fit) == 1
        if is_only_slot and (one := self.find(1, [*avoid, *chain(*lacking)])):
            return [one[0]._replace(is_shared=True)] * 2
        return None

    def _lacking(self, needs: frozenset[str]) -> list[Core]:
        return [core for each in self.runners if not needs <= each.software for core in each.cores.values()]

    def _working(self) -> Iterator[ConnectedRunner]:
        cores = self._context.league.hosting.cores
        able = (runner for runner in self.runners if not (runner.is_draining or runner.why_unusable))
        return (runner for runner in able if runner.greeting.cores >= cores)

    def find(self, bots: int, avoid: Collection[Core] = ()) -> list[Place] | None:
        """A place for each hosted side of one game. Two sides share cores that have the slots for both."""
        size, now = self._context.league.hosting.cores, self._timekeeper.steady()
        by_runner = []
        for runner in self.runners:
            free = [core for core in runner.cores.values() if not (core.jobs or core.is_recalled)]
            free = sorted((core for core in free if core not in avoid), key=_slots, reverse=bots > 1)
            if runner.rests_until <= now and not runner.why_unusable and len(free) >= size:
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
