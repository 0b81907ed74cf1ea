import math
from collections.abc import Iterable
from contextlib import nullcontext, suppress

from arena.games import Game, IllegalAction, Prompt
from arena.model import SIDES, Ending, Reason, Refusal, Side
from arena.referee.clock import GameClock
from arena.referee.log import Event, Step, Verb
from arena.referee.timing import Timing


class Referee:
    """Runs one game, without knowing which.

    A command returns the event to log, or None if there is none: it was a repeat, or the game is over.
    One that is not allowed raises Refusal and changes nothing.
    """

    def __init__(self, game: Game, timing: Timing) -> None:
        self.game = game
        self.timing = timing
        self.state = game.new_state()
        self.clock = GameClock(timing, self.state.to_act)
        self.taken = [False, False]
        self.ready = [False, False]
        self.steps: tuple[list[Step], list[Step]] = ([], [])
        self.actions: list[tuple[Side, str]] = []
        self.ending: Ending | None = None
        self.at_fault: tuple[Side, ...] = ()
        """Who crashed, did not show, or never took the game up."""
        self._turn: list[Step] = []
        self._due = [math.inf, math.inf]
        self._prompt: Prompt | None = None

    @property
    def started(self) -> bool:
        return self.ready[0] and self.ready[1]

    @property
    def deadline(self) -> float:
        """When `check` next has something to do."""
        return math.inf if self.ending else min(*self._due, self.clock.flag_falls_at)

    def has_turn(self, side: Side) -> bool:
        """True from the opponent's press of the clock until this side's own."""
        return self.clock.side is side and self.started and self.ending is None

    def may_act(self, side: Side) -> bool:
        return self.has_turn(side) and self.state.to_act is side

    def steps_this_turn(self, side: Side) -> list[Step]:
        return self._turn if self.clock.side is side else []

    def prompt(self) -> Prompt:
        if self._prompt is None:
            self._prompt = self.state.prompt()
        return self._prompt

    def expect(self, side: Side, by: float) -> None:
        """Set when the side must have done the next thing before the start: take the game up, or be ready."""
        if not self.ready[side]:
            self._due[side] = by

    def run_clock(self, now: float) -> None:
        if self.started and self.ending is None:
            self.clock.run(now)

    def check(self, now: float) -> None:
        """End the game if a deadline has passed."""
        if now < self.deadline:
            return
        if self.started:
            self._end(Ending(Reason.TIME, self.clock.side.other), now)
            return
        late = tuple(side for side in SIDES if self._due[side] <= now)
        if len(late) == 1 and self.taken[late[0]]:
            self._end(Ending(Reason.NO_SHOW, late[0].other), now, late)
        else:
            self._end(Ending(Reason.ABORTED), now, late)

    def take(self, side: Side, now: float) -> Event | None:
        if self._is_over(now) or self.taken[side]:
            return None
        self.expect(side, now + self.timing.ready_seconds)
        return self.replay(Event(Verb.TAKE, side))

    def declare_ready(self, side: Side, now: float) -> Event | None:
        if self._is_over(now) or self.ready[side]:
            return None
        if not self.taken[side]:
            raise Refusal("not_taken", "Take the game up before saying that you are ready.")
        return self.replay(Event(Verb.READY, side))

    def act(self, side: Side, action: str, now: float, *, hold: bool = False) -> Event | None:
        """An action that ends the turn presses the clock too, unless `hold` leaves that to `press`."""
        if self._is_over(now):
            return None
        if not self.may_act(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        try:
            verb = Verb.ACT_AND_HOLD if hold else Verb.ACT
            return self.replay(Event(verb, side, action, self.clock.elapsed(now)))
        except IllegalAction as error:
            raise Refusal("illegal_action", str(error)) from error

    def press(self, side: Side, now: float) -> Event | None:
        if self._is_over(now):
            return None
        if not self.has_turn(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        if self.may_act(side):
            raise Refusal("out_of_turn", "Your turn cannot end before you have moved.")
        return self.replay(Event(Verb.PRESS, side, None, self.clock.elapsed(now)))

    def resign(self, side: Side, now: float, *, crashed: bool = False) -> None:
        if self._is_over(now):
            return
        if not self.taken[side]:
            self._end(Ending(Reason.ABORTED), now, (side,))
        elif crashed:
            self._end(Ending(Reason.CRASH, side.other), now, (side,))
        else:
            self._end(Ending(Reason.RESIGNATION, side.other), now)

    def fail(self, now: float) -> None:
        """End the game without a result, because the fault is ours."""
        if self.ending is None:
            self._end(Ending(Reason.SERVER_ERROR), now)

    def replay(self, event: Event) -> Event:
        """Apply an event that has already been judged."""
        verb, side, action, seconds = event
        if verb is Verb.TAKE:
            self.taken[side] = True
        elif verb is Verb.READY:
            self.ready[side] = True
            self._due[side] = math.inf
        else:
            if action is not None:
                self._play(side, action)
            self.clock.stop(seconds)
            if verb is not Verb.ACT_AND_HOLD and self.ending is None and self.state.to_act is not side:
                self.clock.press()
                self._turn = []
        return event

    def review(self, events: Iterable[Event], ending: Ending) -> None:
        """Restore a finished game."""
        # The log of a game that failed may be what made it fail.
        with suppress(Exception) if ending.reason == Reason.SERVER_ERROR else nullcontext():
            for event in events:
                self.replay(event)
        self._end(ending, 0.0)

    def _play(self, side: Side, action: str) -> None:
        observation = self.prompt().observation
        step = Step(len(self.steps[side]), observation, action, self.state.apply(action))
        self._prompt = None
        self.steps[side].append(step)
        self._turn.append(step)
        self.actions.append((side, action))
        self.ending = self.state.ending

    def _is_over(self, now: float) -> bool:
        self.check(now)
        return self.ending is not None

    def _end(self, ending: Ending, now: float, at_fault: tuple[Side, ...] = ()) -> None:
        self.clock.stop(self.clock.elapsed(now))
        if ending.winner is not None and ending.reason in (Reason.TIME, Reason.CRASH):
            self.clock.empty(ending.winner.other)
        self.ending = ending
        self.at_fault = at_fault
