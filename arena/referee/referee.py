"""Judges the commands of one game, and adds their events to its log."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from arena.games import Game, IllegalAction, IllegalActions
from arena.games.programs import Question
from arena.games.protocol import WithOpenings
from arena.model import MAX_ACTION_BYTES, Ending, Reason, Refusal, ScheduledGame, Side
from arena.model.time_control import TimeControl
from arena.referee.log import Event, Verb
from arena.referee.logged_game import LoggedGame
from arena.referee.rules import FAILED_ON_ACTION, Actions, RulesError, sides_to_blame
from arena.referee.timing import Timing

# A seeded generator's next card could be worked out from those already seen.
_UNPREDICTABLE = random.SystemRandom()
_ACTING_VERBS = {False: Verb.ACT, True: Verb.ACT_AND_HOLD}
_MOST_REFUSALS = 3
_MOST_FAILURES = 10
"""Of a side's actions in one game on which the rules fail. Each costs a few replays of the whole game."""
_LONGEST_REASON = 500
_MOST_BYTES_A_SIDE = 128 * MAX_ACTION_BYTES
_STEPS_AT_ONCE = 20
"""How many steps one command plays for sides that are out, since the caller has other games to serve."""

Opening = int | Sequence[str]
"""The number of one of the game's openings, or an opening's actions."""


class Referee(LoggedGame):
    """Runs one game, without knowing which.

    A command adds to `log`, unless it is a repeat or the game is over.
    One that is not allowed raises Refusal and changes nothing.
    """

    def __init__(
        self,
        game: Game,
        timing: Timing,
        by_points: bool = False,
        dice: random.Random = _UNPREDICTABLE,
        odds: Sequence[TimeControl | None] = (),
    ) -> None:
        """`by_points` has the game played to its end however many sides go out."""
        super().__init__(game, timing, by_points, odds)
        self.people: set[Side] = set()
        """The sides that people play. They cannot lose before the start, and are ready only at the start."""
        self.abort_cause: Literal["declined", "lapsed", "withdrawn"] | None = None
        self._dice = dice
        self._failures = Counter[Side]()
        self._stopped_at: float | None = None

    @property
    def deadline(self) -> float:
        """When `check` next has something to do."""
        if self.ending:
            return math.inf
        if not self.started:
            return self._arrivals.deadline
        if self.clock.running:
            return self.clock.next_flag
        return math.inf if self._rules.program else -math.inf

    @property
    def question(self) -> Question | None:
        """What the game's program must `answer` before anybody can act. No clock runs meanwhile."""
        if (program := self._rules.program) and self.started and not (self.ending or self.clock.running):
            return program.question(dict(sorted(self._sealed.items())))
        return None

    def set_up(self, opening: Opening, absent: Sequence[Side] = ()) -> None:
        """The first command of a new game. The `absent` sides are out from the start."""
        if isinstance(opening, int):
            opening = self.game.opening(opening) if isinstance(self.game, WithOpenings) else ()
        for action in opening:
            self.replay(Event(Verb.DEAL, None, action))
        self._log_out(dict.fromkeys(absent, 0.0), Reason.NO_SHOW)

    def expect(self, side: Side, seconds: float, now: float) -> None:
        """Give the side that long for its next step before the start: to take the game up, or be ready."""
        self._arrivals.expect(side, seconds + (now if self._stopped_at is None else self._stopped_at))

    def stop_clock(self, now: float) -> None:
        """Neither the clock nor any deadline runs until `run_clock`: the server is not ready."""
        if self._stopped_at is None:
            self._stopped_at = now
            self.clock.pause(now)

    def run_clock(self, now: float) -> None:
        if self.started and self.ending is None:
            self.clock.run(now)
        elif self._stopped_at is not None:
            self._arrivals.postpone(now - self._stopped_at)
        self._stopped_at = None

    def check(self, now: float) -> None:
        """Put out the sides whose time has passed, call off a game that cannot begin, or play on."""
        while now >= (deadline := self.deadline) and self.ending is None:
            if self.started and not self.clock.running:
                self.clock.pause(now)  # Or those who act next would pay for the wait.
                self._play_on()
                return
            if self.started:
                late = [side for side in self.clock.running if self.clock.flag_falls_at(side) <= deadline]
                self._put_out(late, Reason.TIME, now)
                continue
            late = self._arrivals.late(now)
            can_lose = all(self.taken[side] and side not in self.people for side in late)
            if can_lose and late != self._departures.left:
                self._put_out(late, Reason.NO_SHOW, now)
            else:
                self._abort("lapsed", late, now)

    def charge(self, side: Side, seconds: float, now: float) -> None:
        """Set the time used on the action now due, for a side that is timed elsewhere. Its flag may fall."""
        if self.has_turn(side):
            self.clock.timed_elsewhere.add(side)
            self.clock.restore(side, seconds)
            self.check(now)

    def take(self, side: Side, now: float, *, polls: bool = False) -> None:
        if not (self._is_over(side, now) or self.taken[side]):
            self.expect(side, self.timing.ready_seconds, now)
            self.replay(Event(Verb.ACCEPT if polls else Verb.TAKE, side))

    def declare_ready(self, side: Side, now: float) -> None:
        if self._is_over(side, now) or self.ready[side]:
            return
        if not self.taken[side]:
            raise Refusal("not_taken", "Take the game up before saying that you are ready.")
        if side in self.people:
            self._arrivals.watch(side)
        else:
            self.replay(Event(Verb.READY, side))
        self._play_on()
        self.check(now)

    def look_away(self, side: Side, now: float) -> None:
        """Keep the game from starting until this person is ready again."""
        if side in self._arrivals.watching:
            self._arrivals.watching.remove(side)
            self.expect(side, self.timing.take_seconds, now)

    def act(self, side: Side, action: str, now: float, *, hold: bool = False) -> None:
        """An action that ends the turn presses the clock too, unless `hold` leaves that to `press`."""
        if self._is_over(side, now) or self._sealed.get(side) == action:
            return
        if not self.may_act(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        listed, seconds = self.prompt(side).actions, self.clock.elapsed(side, now)
        flaw = _flaw_of(action)
        if listed is not None and len(self._acting) == 1 and not (flaw or self._rules.program):
            self._try_step({side: action}, Event(_ACTING_VERBS[hold], side, action, seconds))
        elif listed is not None and action not in listed:
            raise Refusal("illegal_action", f"{action[:20]!r} is not among the actions on offer.")
        elif flaw:
            self._refuse({side: flaw})
        elif self._stored_bytes[side] > _MOST_BYTES_A_SIDE:
            self._refuse({side: f"Your actions in one game may have {_MOST_BYTES_A_SIDE:,} bytes in all."})
        else:
            self.replay(Event(Verb.SEAL, side, action, seconds))
        self._play_on()

    def answer(self, answer: str | Actions, now: float) -> None:
        """Take the program's reply to the `question`, or its reasons for refusing some of the actions."""
        if self._is_over(None, now):
            return
        self.clock.pause(now)  # While nobody is awaited, or those who act next would pay for the wait.
        if isinstance(answer, str):
            self.replay(Event(Verb.DEAL, None, answer))
            if self._sealed:
                self.replay(Event(Verb.STEP, None))
        else:
            self._failures.update(side for side, why in answer.items() if why == FAILED_ON_ACTION)
            self._refuse(answer)
        self._play_on()

    def press(self, side: Side, now: float) -> None:
        if self._is_over(side, now):
            return
        if not self.has_turn(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        if self.may_act(side):
            raise Refusal("out_of_turn", "Your turn cannot end before you have moved.")
        self.replay(Event(Verb.PRESS, side, None, self.clock.elapsed(side, now)))
        self._play_on()

    def why_no_draw_offer(self, scheduled: ScheduledGame, side: Side) -> str | None:
        return self.draws.why_not(scheduled, side, len(self.steps[side]))

    def negotiate_draw(self, scheduled: ScheduledGame, side: Side, verb: Verb, now: float) -> None:
        """Offer, accept or decline a draw. Two offers that cross are an agreement."""
        if self._is_over(side, now):
            return
        if self.draws.offered_by not in (None, side):
            verb = Verb.ACCEPT_DRAW if verb is Verb.OFFER_DRAW else verb
        elif verb is Verb.ACCEPT_DRAW:
            raise Refusal("draw_refused", "No draw is on offer to you.")
        elif verb is Verb.DECLINE_DRAW or self.draws.offered_by is side:
            return
        elif why := self.why_no_draw_offer(scheduled, side):
            raise Refusal("draw_refused", why)
        elapsed = min((self.clock.elapsed(each, now) for each in self.clock.running), default=0.0)
        self.replay(Event(verb, side, None, elapsed))

    def resign(self, side: Side, now: float, *, crashed: bool = False) -> None:
        """Put the side out. Before it is bound to the game, that calls the game off instead."""
        if self._is_over(side, now):
            return
        if not self.taken[side] or (side in self.people and not self.started):
            self._abort("withdrawn" if self.taken[side] else "declined", [side], now)
        else:
            self._put_out([side], Reason.CRASH if crashed else Reason.RESIGNATION, now)

    def adjudicate(self, ending: Ending, now: float) -> None:
        """End a game that the rules would let go on."""
        if not self._is_over(None, now):
            self._end(self._placed(ending.among(len(self.sides))), now)

    def decline(self, side: Side, now: float) -> None:
        """Call off a game that the side cannot begin, as if it had never taken it up."""
        if not (self._is_over(side, now) or self.started):
            self._abort("declined", [side], now)

    def withdraw(self, now: float) -> None:
        """Call off a game that has not begun."""
        if not self._is_over(None, now):
            self._abort("withdrawn", (), now)

    def fail(self, now: float) -> None:
        """End the game without a result, because the fault is ours."""
        if self.ending is None:
            self._end(Ending(Reason.SERVER_ERROR), now)

    def _play_on(self) -> None:
        """Do all that needs no player: start, roll the dice, act for the sides that are out, and step."""
        while self._arrivals.watching and self._arrivals.lacks_nobody and self.ending is None:
            self.replay(Event(Verb.READY, self._arrivals.watching.pop()))
        steps = 0
        while self.started and self.ending is None and not self.clock.running and steps < _STEPS_AT_ONCE:
            if not self._rules.acting:
                if (outcome := self._rules.draw(self._dice)) is None:
                    return
                self.replay(Event(Verb.DEAL, None, outcome))
            elif absent := [side for side in self._acting if side not in self._sealed]:
                known = self.prompt(absent[0]).known_actions
                untried = (each for each in known if (absent[0], each) not in self._refused)
                if (action := next(untried, None)) is None:
                    raise RulesError("the game takes no default action for a side that is out")
                self.replay(Event(Verb.SEAL, absent[0], action))
            elif self._rules.program:
                return
            else:
                steps += 1
                self._try_step(dict(sorted(self._sealed.items())), Event(Verb.STEP, None))

    def _try_step(self, actions: Actions, event: Event, *, is_retry: bool = False) -> None:
        """Complete a step by that event, or else refuse the actions that the rules do not take."""
        try:
            shown = self._rules.step_within(self.timing.step_seconds, actions)
        except IllegalAction as error:
            if event.verb is not Verb.STEP:
                raise Refusal("illegal_action", str(error)) from error
            named = error.reasons if isinstance(error, IllegalActions) else {}
            blamed = [side for side in actions if side in named or len(actions) == 1] or self._blame(actions)
            self._refuse({side: named.get(side, str(error)) for side in blamed})
        except Exception:
            self._rewind()
            if is_retry:
                self._refuse(dict.fromkeys(self._blame(actions), FAILED_ON_ACTION))
            else:  # The first failure may have been the machine's, and so nobody's fault.
                self._try_step(actions, event, is_retry=True)
        else:
            self._note_step(shown)
            self._log(event)

    def _blame(self, actions: Actions) -> list[Side]:
        """The sides whose actions the rules have just failed on. Raises RulesError if the fault is theirs."""

        def works(trial: Actions) -> bool:
            try:
                return bool(self._rules.step_within(self.timing.step_seconds, trial))
            except Exception:
                return False
            finally:
                self._rewind()

        if blamed := sides_to_blame(actions, self.prompt, works):
            self._failures.update(blamed)
            return blamed
        raise RulesError("the rules fail on every action that was tried")

    def _rewind(self) -> None:
        """Undo whatever the rules have done since the last event."""
        self._rules.restore(self.actions)
        self._rules.digest = self.log[-1].digest or 0

    def _refuse(self, reasons: Actions) -> None:
        """Ask the sides for their actions again, on the same clock, and put out any that keeps failing."""
        for side, why in reasons.items():
            self.replay(Event(Verb.REFUSE, side, why[:_LONGEST_REASON].replace("\0", "")))
        spent = [
            side
            for side in reasons
            if side not in self.out
            and (len(self.refusals[side]) >= _MOST_REFUSALS or self._failures[side] >= _MOST_FAILURES)
        ]
        self._log_out(dict.fromkeys(spent, 0.0), Reason.ILLEGAL_ACTION)

    def _put_out(self, sides: Sequence[Side], reason: Reason, now: float) -> None:
        clock = self.clock
        self._log_out({side: min(clock.elapsed(side, now), clock.allowance(side)) for side in sides}, reason)
        if self.ending:
            self._end(self.ending, now)
        self._play_on()

    def _log_out(self, seconds: dict[Side, float], reason: Reason) -> None:
        for count, side in enumerate(seconds, 1):
            verb = Verb.OUT if count == len(seconds) else Verb.OUT_WITH_NEXT
            self.replay(Event(verb, side, str(reason), seconds[side]))

    def _is_over(self, side: Side | None, now: float) -> bool:
        """Whether the game is over, at least for that side."""
        self.check(now)
        return self.ending is not None or side in self.out

    def _abort(
        self, cause: Literal["declined", "lapsed", "withdrawn"], by: Sequence[Side], now: float
    ) -> None:
        self.abort_cause, self.at_fault = cause, (*self.at_fault, *by)
        self._end(Ending(Reason.ABORTED), now)


def _flaw_of(action: str) -> str | None:
    """Why the action cannot be stored."""
    if "\0" in action or len(action.encode()) > MAX_ACTION_BYTES:
        return f"An action is text of at most {MAX_ACTION_BYTES:,} bytes, with no NUL."
    return None
