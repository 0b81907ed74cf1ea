"""One game: a referee between two contestants."""

import asyncio
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random

import msgspec

from arena.games.record import Evaluation
from arena.leagues.league import League
from arena.local.adjudication import Adjudication, Adjudicator
from arena.local.contestant import GamePlayer, LocalSeat
from arena.local.deadline import MovableDeadline
from arena.local.saved_game import Opening, SavedGame
from arena.model import SIDES, Account, Entrant, Json, Kind, Origin, Reason, Refusal, ScheduledGame, Side
from arena.model.time_control import parse_clock
from arena.referee import Referee
from arena.referee.seat_messages import SeatMessages
from arena_client.processes.leftovers import describe_exit

_FAREWELL_SECONDS = 15.0
"""How long a process may outlast its game, as under `arena-bot connect`."""
_LATE_FAREWELL_SECONDS = 0.5
"""The same for one that ran out of time, and has probably hung."""
_SHUTDOWN_SECONDS = 2.0
"""A shutdown or a batch system sends SIGTERM to every process, and may reach a bot's before this one."""


@dataclass(frozen=True, slots=True)
class Failure:
    who: str
    what: str
    details: tuple[str, ...] = ()
    side: Side | None = field(default=None, compare=False)

    def lines(self, prefix: str = "") -> list[str]:
        return [f"{prefix}{self.who} {self.what}{':' if self.details else '.'}", *self.details]


class LocalGame:
    """Plays one game, and keeps its record and its failures."""

    def __init__(
        self,
        league: League,
        number: int,
        contestants: Sequence[GamePlayer],
        opening: Opening,
        adjudication: Adjudication,
        seats: Sequence[LocalSeat],
        dice: Random,
    ) -> None:
        """`contestants` holds the one of each side, in order."""
        self._specs = [contestant.spec for contestant in contestants]
        entrants = tuple(Entrant(Account(spec.number, spec.name), Kind.BOT) for spec in self._specs)
        self.scheduled = ScheduledGame(league.name, number, Origin.CHALLENGE, time.time(), entrants)
        self._opening = opening
        self.seats = seats
        self.failures: list[Failure] = []
        self._clocks = tuple(spec.clock or league.timing.clock for spec in self._specs)
        self._referee = Referee(league.game, league.timing, dice, odds=[*map(parse_clock, self._clocks)])
        self._game_name = league.game_name
        self._messages = [SeatMessages(self.scheduled, self._referee, side) for side in SIDES]
        self._judge = Adjudicator(adjudication).judge
        self._evaluations: dict[int, Evaluation] = {}
        """By the place of the action in the referee's log."""
        self._sessions = [contestants[side].join(partial(self.receive, side), seats[side]) for side in SIDES]
        self._present = set(SIDES)
        self._may_be_shutting_down = False
        self._deadline = MovableDeadline(partial(self._advance, self._referee.check))
        self._has_ended, self._is_deserted = asyncio.Event(), asyncio.Event()

    def saved(self, key: tuple[int, ...]) -> SavedGame | None:
        """The game as it is saved, or None unless it has ended. What stops a match ends no game."""
        referee = self._referee
        if referee.ending is None or self._may_be_shutting_down:
            return None
        return SavedGame(
            self.scheduled.number,
            tuple(spec.name for spec in self._specs),
            self._clocks,
            referee.actions,
            referee.ending,
            self.scheduled.scheduled_at,
            len(self._opening),
            tuple(seat.preparation for seat in self.seats),
            key,
            referee.digest,
        )

    def evaluations(self) -> dict[int, Evaluation]:
        """By the place of the action among the game's actions."""
        events = (place for place, event in enumerate(self._referee.log) if event.action is not None)
        return {n: self._evaluations[at] for n, at in enumerate(events) if at in self._evaluations}

    async def play(self) -> None:
        """Plays the game, and returns once both contestants have left it."""
        async with asyncio.TaskGroup() as tasks:
            self._advance(self._begin)
            for session in self._sessions:
                tasks.create_task(session.run())
            try:
                await self._has_ended.wait()
                await self._say_farewell()
            finally:
                self._deadline.cancel()
                self._present.clear()
        if self._may_be_shutting_down:
            await asyncio.sleep(_SHUTDOWN_SECONDS)
            self._may_be_shutting_down = False

    def receive(self, side: Side, message: Json) -> None:
        """Takes a side's message at once, since a queue's pass of the loop would show in a quick match."""
        if side in self._present:
            self._advance(partial(self._handle, side, message))

    def _advance(self, command: Callable[[float], None]) -> None:
        referee, now = self._referee, time.monotonic()
        try:
            command(now)
        except Exception:
            details = tuple(traceback.format_exc().splitlines())
            self.failures.append(Failure("the game's rules", "failed", details))
            referee.fail(now)
        self._deadline.set(referee.deadline)
        if referee.ending:
            self._has_ended.set()

    def _handle(self, side: Side, message: Json, now: float) -> None:
        match message["type"]:
            case "act":
                self._act(side, message, now)
            case "thought":
                self._referee.charge(side, message["seconds"], now)
            case "ready":
                self._referee.declare_ready(side, now)
                self._give_turns()
            case "crashed":
                self._fail(side, message["what"], message["details"])
            case "finished":
                self._dismiss(side)

    def _begin(self, now: float) -> None:
        referee = self._referee
        referee.set_up(self._opening)
        for side in SIDES:
            referee.take(side, now)
            names = {"username": self._specs[side].name, "game_name": self._game_name}
            self._sessions[side].send(next(self._messages[side].untold(now)) | names)

    def _act(self, side: Side, message: Json, now: float) -> None:
        referee = self._referee
        place = len(referee.log)
        try:
            referee.act(side, message["action"], now)
        except Refusal as refusal:
            self._fail(side, f"chose an illegal action: {refusal}")
        if len(referee.log) == place:
            return
        evaluation = None
        if given := message.get("evaluation"):
            with suppress(msgspec.ValidationError):
                evaluation = self._evaluations[place] = msgspec.convert(given, Evaluation)
        if referee.has_turn(side.other) and (ending := self._judge(side, evaluation, referee.state)):
            referee.adjudicate(ending, now)
        self._tell(side)
        self._give_turns()

    def _give_turns(self) -> None:
        for side in filter(self._referee.may_act, SIDES):
            self._tell(side)

    def _tell(self, side: Side) -> None:
        referee = self._referee
        if referee.may_act(side):
            referee.prompt()  # Not on the bot's time.
            referee.run_clock(time.monotonic())
        for message in self._messages[side].untold(time.monotonic()):
            self._sessions[side].send(message)

    def _fail(self, side: Side, what: str, details: Sequence[str] = ()) -> None:
        self.failures.append(Failure(self._specs[side].label, what, tuple(details), side))
        if self._referee.ending is None and describe_exit(-signal.SIGTERM) in what:
            self._may_be_shutting_down = True
        self._referee.resign(side, time.monotonic(), crashed=True)
        self._dismiss(side)

    def _dismiss(self, side: Side) -> None:
        self._sessions[side].stop()
        self._present.discard(side)
        if not self._present:
            self._is_deserted.set()

    async def _say_farewell(self) -> None:
        referee, loop = self._referee, asyncio.get_running_loop()
        assert referee.ending is not None
        for side in self._present:
            self._tell(side)
        for side in (referee.clock.side,) if referee.ending.reason == Reason.TIME else referee.at_fault:
            loop.call_later(_LATE_FAREWELL_SECONDS, self.receive, side, {"type": "finished"})
        with suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                await self._is_deserted.wait()
        for side in sorted(self._present):
            self._fail(side, f"was still busy {_FAREWELL_SECONDS:g} s after the game ended, and was killed")
