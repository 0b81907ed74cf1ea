"""Judges one game: who may act, the clocks, and how it ends."""

import math
import random
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from itertools import takewhile
from typing import Literal

from arena.games import Game, IllegalAction, IllegalActions, Played
from arena.games.programs import Question
from arena.games.protocol import AnyState, WithOpenings, WithPoints, WithTimeDraws
from arena.model import MAX_ACTION_BYTES, Ending, Json, Reason, Refusal, ScheduledGame, Side, sides_of
from arena.model.time_control import TimeControl
from arena.referee.arrivals import Arrivals
from arena.referee.clock import GameClock
from arena.referee.departures import Departures
from arena.referee.draws import DrawOffers
from arena.referee.log import DRAW_VERBS, OUT_VERBS, Event, Step, Steps, Verb, actions_in
from arena.referee.rules import FAILED_ON_ACTION, Actions, Rules, RulesError, sides_to_blame
from arena.referee.terms import Terms
from arena.referee.time_limit import call_within
from arena.referee.timing import Timing

# A seeded generator's next card could be worked out from those already seen.
_UNPREDICTABLE = random.SystemRandom()
_STALL_SECONDS = 60
_MOST_REFUSALS = 3
_LONGEST_REASON = 500

Opening = int | Sequence[str]
"""The number of one of the game's openings, or an opening's actions."""


class ReplayError(Refusal):
    """A log does not replay to the game that was played."""

    def __init__(self) -> None:
        super().__init__(
            "conflict",
            "The rules no longer give the game that was played, so it cannot be replayed. "
            "The game's plug-in has changed since, or draws its own random numbers.",
        )


class Referee:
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
        self.game = game
        self.timing = timing
        self.by_points = by_points
        self.sides = sides = sides_of(len(game.side_names))
        self._rules = rules = Rules(game)
        self.prompt, self.render, self.picture = rules.prompt, rules.render, rules.picture
        self._arrivals = Arrivals(sides)
        self.taken, self.ready = self._arrivals.taken, self._arrivals.ready
        self._departures = Departures(sides)
        self.out = self._departures.reasons
        """The sides that have left, in order, each with its reason."""
        self.clock = GameClock(timing, len(sides), odds)
        self.log: list[Event] = []
        self.started = False
        self.people: set[Side] = set()
        """The sides that people play. They cannot lose before the start, and are ready only at the start."""
        self.steps = tuple(Steps() for _ in sides)
        self.refusals: dict[Side, list[str]] = {}
        """Why each side has had to act again in this step."""
        self.ending: Ending | None = None
        self.at_fault: tuple[Side, ...] = ()
        """Who went out other than by resigning or on time after a move, or never took the game up."""
        self.stallers: tuple[Side, ...] = ()
        """Who ran out of time, or left after spending most of what it had on a last long action."""
        self.abort_cause: Literal["declined", "lapsed", "withdrawn"] | None = None
        self.draws = DrawOffers(game)
        self._dice = dice
        self._acting: tuple[Side, ...] = ()
        """The sides whose turn it is, including those that have acted or are out."""
        self._turn: list[Step] = []
        self._is_held = False
        self._sealed: dict[Side, str] = {}
        self._refused: set[tuple[Side, str]] = set()
        self._steps_left = timing.max_steps
        self._stopped_at: float | None = None

    @property
    def terms(self) -> Terms:
        return Terms(self.game, self.timing, self.by_points)

    @property
    def state(self) -> AnyState:
        return self._rules.state

    @property
    def digest(self) -> int:
        return self._rules.digest

    @property
    def deadline(self) -> float:
        """When `check` next has something to do."""
        if self.ending:
            return math.inf
        if self.started:
            return min(map(self.clock.flag_falls_at, self.clock.running), default=math.inf)
        return self._arrivals.deadline

    @property
    def actions(self) -> list[Played]:
        return actions_in(self.log)

    @property
    def opening(self) -> tuple[str, ...]:
        """The actions that the game was set up with."""
        dealt = takewhile(lambda event: event.verb is Verb.DEAL, self.log)
        return tuple(event.action for event in dealt if event.action is not None)

    @property
    def question(self) -> Question | None:
        """What the game's program must `answer` before anybody can act. No clock runs meanwhile."""
        if (program := self._rules.program) and self.started and not (self.ending or self.clock.running):
            return program.question(dict(sorted(self._sealed.items())))
        return None

    def has_turn(self, side: Side) -> bool:
        """Whether the game is waiting for the side to act, or to press the clock."""
        return side in self.clock.running and self.ending is None

    def may_act(self, side: Side) -> bool:
        return side in self.clock.running and self.ending is None and side in self._rules.acting

    def is_over_for(self, side: Side) -> bool:
        return self.ending is not None or side in self.out

    def has_sealed(self, side: Side) -> bool:
        return side in self._sealed

    def sealed_by(self, side: Side) -> str | None:
        """The side's sealed action, which is for that side alone to learn."""
        return self._sealed.get(side)

    def steps_this_turn(self, side: Side) -> list[Step]:
        return self._turn if self._acting == (side,) else []

    def score_when_out(self, side: Side) -> float | None:
        """The score of a side that is out, which is settled though the game goes on."""
        return self._departures.ending(self.out[side]).score(side)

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
        """Put out the sides whose time has passed, or call off a game that cannot begin."""
        while now >= (deadline := self.deadline) and self.ending is None:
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
        if listed is not None and len(self._acting) == 1 and not self._rules.program:
            self._try_step(
                {side: action}, Event(Verb.ACT_AND_HOLD if hold else Verb.ACT, side, action, seconds)
            )
        elif listed is not None and action not in listed:
            raise Refusal("illegal_action", f"{action[:20]!r} is not among the actions on offer.")
        elif "\0" in action or len(action.encode()) > MAX_ACTION_BYTES:
            self._refuse({side: f"An action is text of at most {MAX_ACTION_BYTES:,} bytes, with no NUL."})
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

    def withdraw(self, now: float) -> None:
        """Call off a game that has not begun."""
        if not self._is_over(None, now):
            self._abort("withdrawn", (), now)

    def fail(self, now: float) -> None:
        """End the game without a result, because the fault is ours."""
        if self.ending is None:
            self._end(Ending(Reason.SERVER_ERROR), now)

    def replay(self, event: Event) -> None:
        """Apply an event that has already been judged."""
        verb, side, action, seconds, _ = event
        if side is None and action is not None:
            self._rules.deal(action)
            self._steps_left -= not self._rules.program
        elif side is None:
            self._note_step(self._rules.step(dict(sorted(self._sealed.items()))))
        elif action is not None and (verb is Verb.ACT or verb is Verb.ACT_AND_HOLD):
            # A record's actions come one by one, with nothing to say which were sealed.
            self._sealed[side] = action
            if len(self._sealed) >= len(self._acting):
                self._note_step(self._rules.step(dict(sorted(self._sealed.items()))))
        elif verb is not Verb.PRESS:
            self._replay_other(verb, side, action or "", seconds)
        self._log(event)

    def restore(self, events: Iterable[Event]) -> None:
        """Replay stored events. Raises ReplayError unless they give the game that was played."""
        try:
            for event in events:
                self.replay(event)
        except Exception as error:
            raise ReplayError from error

    def review(self, events: Iterable[Event], ending: Ending) -> None:
        """Restore a finished game."""
        # The log of a game that failed may be what made it fail.
        with suppress(ReplayError) if ending.reason == Reason.SERVER_ERROR else nullcontext():
            self.restore(events)
        # A record, or an earlier release's log, does not say when a side went out.
        flagged = self.clock.running if ending.reason == Reason.TIME and not self.out else ()
        for side in (*flagged, *(side for side, why in ending.out.items() if why == Reason.CRASH)):
            self.clock.empty(side)
        self._end(ending, 0.0)

    def _play_on(self) -> None:
        """Do all that needs no player: start, roll the dice, act for the sides that are out, and step."""
        while self._arrivals.watching and self._arrivals.lacks_nobody and self.ending is None:
            self.replay(Event(Verb.READY, self._arrivals.watching.pop()))
        while self.started and self.ending is None and not self.clock.running:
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
                self._try_step(dict(sorted(self._sealed.items())), Event(Verb.STEP, None))

    def _try_step(self, actions: Actions, event: Event) -> None:
        """Complete a step by that event, or else refuse the actions that the rules do not take."""
        try:
            shown = call_within(self.timing.step_seconds, self._rules.step, actions)
        except IllegalAction as error:
            if event.verb is not Verb.STEP:
                raise Refusal("illegal_action", str(error)) from error
            named = error.reasons if isinstance(error, IllegalActions) else {}
            blamed = [side for side in actions if side in named or len(actions) == 1] or self._blame(actions)
            self._refuse({side: named.get(side, str(error)) for side in blamed})
        except Exception:
            self._refuse(dict.fromkeys(self._blame(actions), FAILED_ON_ACTION))
        else:
            self._note_step(shown)
            self._log(event)

    def _blame(self, actions: Actions) -> list[Side]:
        """The sides whose actions the rules have just failed on. Raises RulesError if the fault is theirs."""
        rules, played, digest = self._rules, self.actions, self.digest

        def works(trial: Actions) -> bool:
            try:
                return bool(call_within(self.timing.step_seconds, rules.step, trial))
            except Exception:
                return False
            finally:
                rules.restore(played)
                rules.digest = digest

        rules.restore(played)
        if blamed := sides_to_blame(actions, self.prompt, works):
            return blamed
        raise RulesError("the rules fail on every action that was tried")

    def _refuse(self, reasons: Actions) -> None:
        """Ask the sides for their actions again, on the same clock, and put out any that keeps failing."""
        for side, why in reasons.items():
            self.replay(Event(Verb.REFUSE, side, why[:_LONGEST_REASON].replace("\0", "")))
        spent = [
            side for side in reasons if len(self.refusals[side]) == _MOST_REFUSALS and side not in self.out
        ]
        self._log_out(dict.fromkeys(spent, 0.0), Reason.ILLEGAL_ACTION)

    def _put_out(self, sides: Sequence[Side], reason: Reason, now: float) -> None:
        self._log_out({side: self.clock.elapsed(side, now) for side in sides}, reason)
        if self.ending:
            self._end(self.ending, now)
        self._play_on()

    def _log_out(self, seconds: dict[Side, float], reason: Reason) -> None:
        for count, side in enumerate(seconds, 1):
            verb = Verb.OUT if count == len(seconds) else Verb.OUT_WITH_NEXT
            self.replay(Event(verb, side, str(reason), seconds[side]))

    def _log(self, event: Event) -> None:
        """Add an event that has been applied, and await whoever acts after it."""
        verb, side, action, seconds, digest = event
        if digest is not None and digest != self._rules.digest:
            raise ReplayError
        self.log.append(Event(verb, side, action, seconds, self._rules.digest))
        if side is not None and (verb is Verb.ACT or verb is Verb.ACT_AND_HOLD or verb is Verb.PRESS):
            self.clock.charge(side, seconds)
            self._is_held = verb is Verb.ACT_AND_HOLD
        if self.started and not (self.ending or self.clock.running or self._sealed or self.refusals):
            self._begin_step()

    def _replay_other(self, verb: Verb, side: Side, text: str, seconds: float) -> None:
        if verb is Verb.SEAL:
            self._sealed[side] = text
            self.clock.charge(side, seconds)
        elif verb is Verb.REFUSE:
            self.refusals.setdefault(side, []).append(text)
            if side in self._sealed:
                self._refused.add((side, self._sealed.pop(side)))
                self.clock.running += () if side in self.out else (side,)
        elif verb in OUT_VERBS:
            self._replay_out(side, text, seconds, with_next=verb is Verb.OUT_WITH_NEXT)
        elif verb in DRAW_VERBS:
            self._replay_draw(verb, side, seconds)
        elif verb is Verb.READY:
            self._arrivals.mark_ready(side)
            self.started = all(self.ready)
        else:
            self.taken[side] = True

    def _replay_draw(self, verb: Verb, side: Side, elapsed: float) -> None:
        for each in self.clock.running:
            self.clock.restore(each, elapsed)
        if verb is Verb.OFFER_DRAW:
            self.draws.offer(side, len(self.steps[side]))
        elif verb is Verb.DECLINE_DRAW:
            self.draws.decline(side)
        else:
            self._end(self._departures.ending(Reason.AGREEMENT), 0.0)

    def _replay_out(self, side: Side, reason: str, seconds: float, *, with_next: bool) -> None:
        self._is_held &= side not in self.clock.running
        self.clock.charge(side, seconds)
        if reason == Reason.TIME or seconds > max(_STALL_SECONDS, self.clock.seconds_left(side, 0.0)):
            self.stallers += (side,)
        has_moved = len(self.steps[side]) > len(self.steps_this_turn(side))
        if reason != Reason.RESIGNATION and not (reason == Reason.TIME and has_moved):
            self.at_fault += (side,)
        if reason in (Reason.TIME, Reason.CRASH):
            self.clock.empty(side)
        self._departures.add(side, reason, with_next=with_next)
        left, state = self._departures.left, self.state
        if with_next or self.by_points or len(left) > 1:
            self._arrivals.excuse(side)
            self.started = all(self.ready)
        elif (
            reason == Reason.TIME and isinstance(state, WithTimeDraws) and left and not state.can_win(left[0])
        ):
            self.ending = Ending(reason, points=[0.5] * len(self.sides))
        else:
            self.ending = self._departures.ending(reason)

    def _note_step(self, shown: Iterable[tuple[Side, Json, str, Json]]) -> None:
        for side, observation, action, result in shown:
            step = Step(len(self.steps[side]), observation, action, result)
            self.steps[side].append(step)
            self._turn.append(step)
        self._sealed, self.refusals, self._refused = {}, {}, set()
        self._steps_left -= 1

    def _begin_step(self) -> None:
        """End the game if the rules have, and otherwise await the sides that act next."""
        rules = self._rules
        if rules.ending:
            self.ending = self._placed(rules.ending)
        elif self._steps_left <= 0 or (rules.program and rules.program.is_full):
            points = rules.state.points() if isinstance(rules.state, WithPoints) else ()
            self.ending = self._departures.ending(Reason.MOVE_LIMIT, points)
        elif self._is_held:
            self.clock.running = self._acting
        elif acting := rules.acting:
            if acting != self._acting or (self._turn and not rules.keeps_turns):
                for side in self._acting:
                    self.draws.end_turn(side)
                    self.clock.end_turn(side)
                self._acting, self._turn = acting, []
            self.clock.running = (
                tuple(side for side in acting if side not in self.out) if self.out else acting
            )

    def _placed(self, ending: Ending) -> Ending:
        return self._departures.ending(ending.reason, ending.points) if self.out else ending

    def _is_over(self, side: Side | None, now: float) -> bool:
        """Whether the game is over, at least for that side."""
        self.check(now)
        return self.ending is not None or side in self.out

    def _abort(
        self, cause: Literal["declined", "lapsed", "withdrawn"], by: Sequence[Side], now: float
    ) -> None:
        self.abort_cause, self.at_fault = cause, (*self.at_fault, *by)
        self._end(Ending(Reason.ABORTED), now)

    def _end(self, ending: Ending, now: float) -> None:
        awaited = self.clock.running
        for side in awaited:
            self.clock.charge(side, self.clock.elapsed(side, now))
        self.clock.running, self.ending = awaited, ending
