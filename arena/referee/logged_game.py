"""Applies the events of a game's log: who may act, the clocks, and how it ends."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import takewhile

from arena.games import Game, Played
from arena.games.protocol import AnyState, WithPoints, WithTimeDraws
from arena.model import Ending, Json, Reason, Refusal, Side, sides_of
from arena.model.time_control import TimeControl
from arena.referee.arrivals import Arrivals
from arena.referee.clock import GameClock
from arena.referee.departures import Departures
from arena.referee.draws import DrawOffers
from arena.referee.log import DRAW_VERBS, OUT_VERBS, Event, Step, Steps, Verb, actions_in
from arena.referee.rules import Rules
from arena.referee.terms import Terms
from arena.referee.timing import Timing

_STALL_SECONDS = 60
_HOLDS = {Verb.ACT: False, Verb.ACT_AND_HOLD: True, Verb.PRESS: False}
"""The verbs that charge a side which acts alone, and whether it keeps the turn."""


class ReplayError(Refusal):
    """A log does not replay to the game that was played."""

    def __init__(self) -> None:
        super().__init__(
            "conflict",
            "The rules no longer give the game that was played, so it cannot be replayed. "
            "The game's plug-in has changed since, or draws its own random numbers.",
        )


class LoggedGame:
    """A game as its log leaves it. It judges nothing: `Referee` decides what is added to the log."""

    def __init__(
        self, game: Game, timing: Timing, by_points: bool, odds: Sequence[TimeControl | None]
    ) -> None:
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
        self._listed: tuple[int, list[Played]] = 0, []
        self.started = False
        self.steps = tuple(Steps() for _ in sides)
        self.refusals: dict[Side, list[str]] = {}
        """Why each side has had to act again in this step."""
        self.ending: Ending | None = None
        self.at_fault: tuple[Side, ...] = ()
        """Who went out other than by resigning or on time after a move, or never took the game up."""
        self.stallers: tuple[Side, ...] = ()
        """Who ran out of time, or left after spending most of what it had on a last long action."""
        self.draws = DrawOffers(game)
        self._acting: tuple[Side, ...] = ()
        """The sides whose turn it is, including those that have acted or are out."""
        self._turn: list[Step] = []
        self._is_held = False
        self._sealed: dict[Side, str] = {}
        self._refused: set[tuple[Side, str]] = set()
        self._stored_bytes = [0] * len(sides)
        """Of each side's sealed actions, and the reasons for refusing any."""
        self._steps_left = timing.max_steps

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
    def actions(self) -> list[Played]:
        if self._listed[0] != len(self.log):  # Every side's `end` asks.
            self._listed = len(self.log), actions_in(self.log)
        return [*self._listed[1]]

    @property
    def opening(self) -> tuple[str, ...]:
        """The actions that the game was set up with."""
        dealt = takewhile(lambda event: event.verb is Verb.DEAL, self.log)
        return tuple(event.action for event in dealt if event.action is not None)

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

    def replay(self, event: Event) -> None:
        """Apply an event that has already been judged."""
        verb, side, action, seconds, _ = event
        if side is None and action is not None:
            self._rules.deal(action)
            self._steps_left -= not self._rules.program
        elif side is None:
            self._note_step(self._rules.step(dict(sorted(self._sealed.items()))))
        elif action is not None and verb in _HOLDS:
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

    def _log(self, event: Event) -> None:
        """Add an event that has been applied, and await whoever acts after it."""
        verb, side, action, seconds, digest = event
        if digest is not None and digest != self._rules.digest:
            raise ReplayError
        self.log.append(Event(verb, side, action, seconds, self._rules.digest))
        if side is not None and verb in _HOLDS:
            self.clock.charge(side, seconds)
            self._is_held = _HOLDS[verb]
        if self.started and not (self.ending or self.clock.running or self._sealed or self.refusals):
            self._begin_step()

    def _replay_other(self, verb: Verb, side: Side, text: str, seconds: float) -> None:
        self._stored_bytes[side] += len(text.encode())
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
            self.ending = replace(self._departures.ending(reason), is_cut_short=True)

    def _note_step(self, shown: Iterable[tuple[Side, Json, str, Json]]) -> None:
        for side, observation, action, result in shown:
            step = Step(self.steps[side].count, observation, action, result)
            self.steps[side].append(step)
            self._turn.append(step)
        if self._sealed or self.refusals:
            self._sealed, self.refusals, self._refused = {}, {}, set()
        self._steps_left -= 1

    def _begin_step(self) -> None:
        """End the game if the rules have, and otherwise await the sides that act next."""
        rules = self._rules
        if rules.ending:
            self.ending = self._placed(rules.ending)
        elif self._steps_left <= 0 or (rules.program and rules.program.is_full):
            points = rules.state.points() if isinstance(rules.state, WithPoints) else ()
            # Where points are rated, nobody may earn any by stalling.
            nothing = [0.0] * len(self.sides) if self.by_points else ()
            self.ending = self._departures.ending(Reason.MOVE_LIMIT, points or nothing)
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

    def _end(self, ending: Ending, now: float) -> None:
        awaited = self.clock.running
        for side in awaited:
            self.clock.charge(side, self.clock.elapsed(side, now))
        self.clock.running, self.ending = awaited, ending
