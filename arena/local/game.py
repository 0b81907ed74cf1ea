"""One game: a referee and a contestant for each side."""

import asyncio
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from random import Random

import msgspec

from arena.games.record import Evaluation
from arena.leagues.league import League
from arena.local.adjudication import Adjudication, Adjudicator
from arena.local.contestant import BotSpec, GamePlayer, LocalSeat
from arena.local.deadline import MovableDeadline
from arena.local.saved_game import Opening, SavedGame
from arena.model import Account, Entrant, Json, Kind, Origin, Reason, Refusal, ScheduledGame, Side
from arena.model.time_control import parse_clock
from arena.programs.launching import ProgramError
from arena.programs.session import ProgramSession
from arena.referee import Referee
from arena.referee.log import OUT_VERBS, Verb
from arena.referee.seat_messages import SeatMessages
from arena_client.processes.leftovers import describe_exit

_FAREWELL_SECONDS = 15.0
"""How long a process may outlast its game, as under `arena-bot connect`."""
_LATE_FAREWELL_SECONDS = 0.5
"""The same for one that ran out of time, and has probably hung, or is out of a game that goes on."""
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
    """Plays one game, and keeps its record and its failures.

    Sides that are to act at once are asked one after another, each on its own clock. None can tell, as their
    actions are sealed. So a game needs one core, and no side's time is spent waiting for it.
    """

    def __init__(
        self,
        league: League,
        number: int,
        contestants: Sequence[GamePlayer | BotSpec],
        opening: Opening,
        adjudication: Adjudication,
        seats: Sequence[LocalSeat],
        dice: Random,
        log: Callable[[str], object] = lambda _: None,
    ) -> None:
        """`contestants` holds the one of each side, in order. Of one that is absent it has only the spec.

        `log` is given what the game's program writes to standard error, in another thread.
        """
        self._specs = [each if isinstance(each, BotSpec) else each.spec for each in contestants]
        entrants = tuple(Entrant(Account(spec.number, spec.name), Kind.BOT) for spec in self._specs)
        self.scheduled = ScheduledGame(league.name, number, Origin.CHALLENGE, time.time(), entrants)
        self._opening = opening
        self.seats = seats
        self.failures: list[Failure] = []
        self._clocks = tuple(spec.clock or league.timing.clock for spec in self._specs)
        self._referee = referee = Referee(*league.terms, dice=dice, odds=[*map(parse_clock, self._clocks)])
        self._game_name = league.game_name
        self._messages = [SeatMessages(self.scheduled, referee, side) for side in referee.sides]
        self._judge = Adjudicator(adjudication).judge if adjudication != Adjudication() else None
        self._evaluations: dict[tuple[Side | None, int], Evaluation] = {}
        """By the side, and the number of its action."""
        self._sessions = {
            side: contestant.join(partial(self.receive, side), seats[side])
            for side, contestant in zip(referee.sides, contestants, strict=True)
            if not isinstance(contestant, BotSpec)
        }
        self._present = set(self._sessions)
        self._absent = tuple(side for side in referee.sides if side not in self._sessions)
        self._thinking: Side | None = None
        """The side that has been asked for an action, and has yet to answer."""
        self._thought_before = 0.0
        """The time that it has spent on answers that were refused."""
        self._seen_off: set[Side] = set()
        self._may_be_shutting_down = False
        self._deadline = MovableDeadline(partial(self._advance, referee.check))
        launch = league.program
        self._program = ProgramSession(launch, league.timing.step_seconds, log) if launch else None
        self._has_question = asyncio.Event()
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
            self._absent,
        )

    def evaluations(self) -> dict[int, Evaluation]:
        """By the place of the action among the game's actions."""
        found, counts = {}, Counter[Side | None]()
        for place, played in enumerate(self._referee.actions if self._evaluations else ()):
            if evaluation := self._evaluations.get((played.side, counts[played.side])):
                found[place] = evaluation
            counts[played.side] += 1
        return found

    async def play(self) -> None:
        """Plays the game, and returns once all contestants have left it."""
        async with asyncio.TaskGroup() as tasks:
            self._advance(self._begin)
            for session in self._sessions.values():
                tasks.create_task(session.run())
            try:
                if self._program:
                    await self._ask_program(self._program)
                await self._has_ended.wait()
                await self._say_farewell()
            finally:
                self._deadline.cancel()
                self._present.clear()
        if self._may_be_shutting_down:
            await asyncio.sleep(_SHUTDOWN_SECONDS)
            self._may_be_shutting_down = False

    async def _ask_program(self, program: ProgramSession) -> None:
        """Answers the referee's questions until the game ends."""
        referee = self._referee
        try:
            while referee.ending is None:
                if question := referee.question:
                    self._advance(partial(referee.answer, await asyncio.to_thread(program.answer, question)))
                else:
                    self._has_question.clear()
                    await self._has_question.wait()
        except ProgramError as error:
            what, *details = str(error).splitlines()
            self.failures.append(Failure("the game's program", what.rstrip(".:"), tuple(details)))
            self._advance(referee.fail)
        finally:
            program.close()

    def receive(self, side: Side, message: Json) -> None:
        """Takes a side's message at once, since a queue's pass of the loop would show in a quick match."""
        if side in self._present:
            self._advance(partial(self._handle, side, message))

    def _advance(self, command: Callable[[float], None]) -> None:
        referee, now = self._referee, time.monotonic()
        try:
            command(now)
            self._tell_news()
        except Exception:
            details = tuple(traceback.format_exc().splitlines())
            self.failures.append(Failure("the game's rules", "failed", details))
            referee.fail(now)
        self._deadline.set(referee.deadline)
        if referee.ending:
            self._has_ended.set()
        if self._program and (referee.ending or not referee.clock.running):
            self._has_question.set()

    def _handle(self, side: Side, message: Json, now: float) -> None:
        match message["type"]:
            case "act":
                self._act(side, message, now)
            case "thought":
                self._referee.charge(side, self._thought_before + message["seconds"], now)
            case "ready":
                self._referee.declare_ready(side, now)
            case "crashed":
                self._fail(side, message["what"], message["details"])
            case "finished":
                self._dismiss(side)

    def _begin(self, now: float) -> None:
        referee = self._referee
        referee.set_up(self._opening, self._absent)
        for side, session in self._sessions.items():
            referee.take(side, now)
            names = {"username": self._specs[side].name, "game_name": self._game_name}
            session.send(next(self._messages[side].untold(now)) | names)

    def _act(self, side: Side, message: Json, now: float) -> None:
        referee = self._referee
        referee.check(now)
        if referee.is_over_for(side):
            return
        number, self._thinking = len(referee.steps[side]), None
        try:
            referee.act(side, message["action"], now)
        except Refusal as refusal:
            self._fail(side, f"chose an illegal action: {refusal}")
            return
        evaluation = None
        if given := message.get("evaluation"):
            with suppress(msgspec.ValidationError):
                evaluation = self._evaluations[side, number] = msgspec.convert(given, Evaluation)
        if not self._judge or side in referee.refusals or not referee.has_turn(side.other):
            return
        if ending := self._judge(side, evaluation, referee.state):
            referee.adjudicate(ending, now)

    def _tell_news(self) -> None:
        """Tells the sides that are not awaited what they are due, and asks the next of those that are."""
        referee = self._referee
        if referee.ending:
            return
        for side in [side for side in referee.out if side not in self._seen_off]:
            self._see_off(side)
        awaited = referee.clock.running
        for side in self._present.difference(awaited):
            self._tell(side)
        if awaited and self._thinking not in awaited:
            self._ask(awaited[0])

    def _ask(self, side: Side) -> None:
        referee, self._thinking = self._referee, side
        referee.prompt(side)  # Not on the bot's time.
        now = time.monotonic()
        referee.clock.pause(now)
        referee.clock.timed_elsewhere = set(referee.sides) - {side}
        self._thought_before = referee.clock.elapsed(side, now)
        referee.run_clock(now)
        self._tell(side)

    def _tell(self, side: Side) -> None:
        for message in self._messages[side].untold(time.monotonic()):
            if message["type"] != "error":  # The turn that follows has the reason too.
                self._sessions[side].send(message)

    def _see_off(self, side: Side) -> None:
        """Stops a side that is out, so that it takes no time from those that play on."""
        referee, reason = self._referee, self._referee.out[side]
        self._seen_off.add(side)
        if reason == Reason.ILLEGAL_ACTION:
            what = f"had too many actions refused: {self._last_refusal(side).rstrip('.')}"
            self.failures.append(Failure(self._specs[side].label, what, side=side))
        if side in self._present and reason == Reason.TIME and not referee.ending:
            self._dismiss(side)
        elif side in self._present:
            loop = asyncio.get_running_loop()
            loop.call_later(_LATE_FAREWELL_SECONDS, self.receive, side, {"type": "finished"})

    def _last_refusal(self, side: Side) -> str:
        own = [event for event in self._referee.log if event.side is side]
        before_leaving = takewhile(lambda event: event.verb not in OUT_VERBS, own)
        return [event.action or "" for event in before_leaving if event.verb is Verb.REFUSE][-1]

    def _fail(self, side: Side, what: str, details: Sequence[str] = ()) -> None:
        self.failures.append(Failure(self._specs[side].label, what, tuple(details), side))
        if self._referee.ending is None and describe_exit(-signal.SIGTERM) in what:
            self._may_be_shutting_down = True
        self._dismiss(side)
        self._referee.resign(side, time.monotonic(), crashed=True)

    def _dismiss(self, side: Side) -> None:
        self._sessions[side].stop()
        self._present.discard(side)
        if not self._present:
            self._is_deserted.set()

    async def _say_farewell(self) -> None:
        referee, loop = self._referee, asyncio.get_running_loop()
        for side in self._present:
            self._tell(side)
        for side in referee.out.keys() - self._seen_off:
            self._see_off(side)
        for side in set(referee.at_fault) - self._seen_off:
            loop.call_later(_LATE_FAREWELL_SECONDS, self.receive, side, {"type": "finished"})
        with suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                await self._is_deserted.wait()
        for side in sorted(self._present):
            self._fail(side, f"was still busy {_FAREWELL_SECONDS:g} s after the game ended, and was killed")
