"""What admins and the metrics are told of a league's runners and its queue."""

from typing import NamedTuple

from msgspec import Struct

from arena.model import Kind
from arena.service.context import LeagueContext
from arena.service.hosting.dispatcher import SlotDispatcher
from arena.service.hosting.runner import ConnectedRunner
from arena.service.hosting.submissions import Submissions, SubmissionState
from arena.service.play.players import Players
from arena.times import Time, as_datetime


class RunnerState(Struct):
    name: str
    token: str
    """The name of its token."""
    connected_at: Time
    slots: int
    lent_slots: int
    """Those that this league has now. Other leagues have the rest."""
    busy_slots: int
    jobs: list[str]
    is_draining: bool
    trouble: str
    """Why its last job failed, if that was not the bot's doing."""


class QueuedCheck(Struct):
    bot: str
    submission: int
    received_at: Time


class QueuedSeat(Struct):
    bot: str
    game: int


class RunnerQueue(Struct):
    interrupted: list[QueuedSeat]
    """Sides of running games that wait for a slot, with their clocks stopped."""
    checks: list[QueuedCheck]
    challenges: list[QueuedSeat]
    bots: list[str]
    """Hosted bots that have a game due and no slot, in the ladder's order."""


class RunnersSurvey(Struct):
    runners: list[RunnerState]
    queue: RunnerQueue
    without_submission: list[str]
    """Bots that have been submitted, and have no submission that works."""


class RunnerCounts(NamedTuple):
    runners: int
    slots: int
    busy_slots: int
    checks: int
    games: int
    bots: int
    without_submission: int


class RunnerOverview:
    def __init__(
        self, context: LeagueContext, players: Players, submissions: Submissions, dispatcher: SlotDispatcher
    ) -> None:
        self._context = context
        self._players = players
        self._submissions = submissions
        self._dispatcher = dispatcher

    def survey(self) -> RunnersSurvey:
        return RunnersSurvey(list(map(_state, self._dispatcher.pool.runners)), self._queue(), self._without())

    def counts(self) -> RunnerCounts:
        survey = self.survey()
        runners, queue = survey.runners, survey.queue
        return RunnerCounts(
            len(runners),
            sum(runner.lent_slots for runner in runners),
            sum(runner.busy_slots for runner in runners),
            len(queue.checks),
            len({seat.game for seat in (*queue.interrupted, *queue.challenges)}),
            len(queue.bots),
            len(survey.without_submission),
        )

    def _queue(self) -> RunnerQueue:
        dispatcher = self._dispatcher
        seats = (seat for seat in dispatcher.games.unplaced() if seat.job is None or seat.is_awaited)
        checks = (check.submission for check in dispatcher.checks.waiting())
        return RunnerQueue(
            [QueuedSeat(seat.game.entrant(seat.side).account.name, seat.game.number) for seat in seats],
            [QueuedCheck(each.account.name, each.number, as_datetime(each.received_at)) for each in checks],
            [
                QueuedSeat(entrant.account.name, game.number)
                for game, sender in dispatcher.ladder.challenges.items()
                for entrant in game.scheduled.entrants
                if entrant.account != sender
            ],
            [player.account.name for player in dispatcher.ladder.waiting()] if dispatcher.is_waiting else [],
        )

    def _without(self) -> list[str]:
        """A bot that keeps crashing counts, though its submission passed the check."""
        now, names = self._context.timekeeper.now(), []
        for player in self._players:
            history = self._submissions.history(player.account)
            if player.kind is not Kind.BOT or not player.is_member or not history:
                continue
            if player.hosted:
                is_broken = player.conduct.is_paused(now)
            else:
                is_broken = all(each.state is SubmissionState.REJECTED for each in history)
            if is_broken:
                names.append(player.account.name)
        return sorted(names, key=str.casefold)


def _state(runner: ConnectedRunner) -> RunnerState:
    cores = runner.cores.values()
    return RunnerState(
        runner.greeting.name,
        runner.token_name,
        as_datetime(runner.connected_at),
        runner.greeting.slots,
        sum(core.slots for core in cores),
        sum(core.slots for core in cores if core.jobs),
        [job.description for job in runner.jobs.values()],
        runner.is_draining,
        runner.trouble,
    )
