"""Judges one game: who may act, the clocks, and how it ends."""

import math
import random
import zlib
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from itertools import takewhile
from typing import Literal

import msgspec

from arena.games import Dealt, Game, IllegalAction, Played, Prompt
from arena.games.protocol import WithOpenings, WithTimeDraws
from arena.model import SIDES, Ending, Reason, Refusal, ScheduledGame, Side
from arena.model.time_control import TimeControl
from arena.referee.clock import GameClock
from arena.referee.draws import DrawOffers
from arena.referee.log import DRAW_VERBS, Event, Step, Steps, Verb, actions_in
from arena.referee.timing import Timing

# A seeded generator's next card could be worked out from those already seen.
_UNPREDICTABLE = random.SystemRandom()
_STALL_SECONDS = 60

Opening = int | Sequence[str]
"""The number of one of the game's openings, or an opening's actions."""


class RulesError(Exception):
    """The game's own code failed to say where the game stands, so nobody can play on."""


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
        self.game = game
        self.timing = timing
        self.state = game.new_state()
        self.clock = GameClock(timing, odds)
        self.log: list[Event] = []
        self.digest = 0
        """A checksum of all that the rules have shown so far. It is stored, so what goes into it is fixed."""
        self.taken = [False, False]
        self.ready = [False, False]
        self.people: set[Side] = set()
        """The sides that people play. They cannot lose before the start, and are ready only at the start."""
        self._watching: set[Side] = set()
        """The people who are waiting for the start. It is not logged, so a restart forgets them."""
        self.steps = (Steps(), Steps())
        self.ending: Ending | None = None
        self.at_fault: tuple[Side, ...] = ()
        """Who crashed, did not show, never took the game up, or ran out of time without a move."""
        self.staller: Side | None = None
        """Who ran out of time, or spent most of what it had left on a last long action and lost."""
        self.abort_cause: Literal["declined", "lapsed", "withdrawn"] | None = None
        self.draws = DrawOffers(game)
        self._dice = dice
        self._dealt = self.state if isinstance(self.state, Dealt) else None
        self._has_board = hasattr(game, "board_files")
        self._turn: list[Step] = []
        self._is_held = False
        self._due = [math.inf, math.inf]
        self._stopped_at: float | None = None
        self._prompt: Prompt | None = None

    @property
    def started(self) -> bool:
        return self.ready[0] and self.ready[1]

    @property
    def deadline(self) -> float:
        """When `check` next has something to do."""
        if self.ending:
            return math.inf
        if self.started:
            return self.clock.flag_falls_at
        if all(self.taken) and not (any(self.ready) or self._watching):
            # A side that is not ready itself cannot win by the other's absence.
            return max(self._due)
        return min(self._due)

    @property
    def actions(self) -> list[Played]:
        return actions_in(self.log)

    def has_turn(self, side: Side) -> bool:
        """True from the opponent's press of the clock until this side's own."""
        return self.clock.side is side and self.started and self.ending is None

    def may_act(self, side: Side) -> bool:
        return self.has_turn(side) and self.state.to_act is side

    def steps_this_turn(self, side: Side) -> list[Step]:
        return self._turn if self.clock.side is side else []

    def prompt(self) -> Prompt:
        if self._prompt is None:
            try:
                self._prompt = self.state.prompt()
            except Exception as error:
                raise RulesError from error
        return self._prompt

    def render(self) -> str:
        try:
            return self.state.render()
        except Exception as error:
            raise RulesError from error

    @property
    def opening(self) -> tuple[str, ...]:
        """The actions that the game was set up with."""
        dealt = takewhile(lambda event: event.verb is Verb.DEAL, self.log)
        return tuple(event.action for event in dealt if event.action is not None)

    def set_up(self, opening: Opening) -> None:
        """The first command of a new game."""
        if isinstance(opening, int):
            opening = self.game.opening(opening) if isinstance(self.game, WithOpenings) else ()
        for action in opening:
            self.replay(Event(Verb.DEAL, None, action))

    def expect(self, side: Side, seconds: float, now: float) -> None:
        """Give the side that long for its next step before the start: to take the game up, or be ready."""
        if not (self.ready[side] or side in self._watching):
            self._due[side] = seconds + (now if self._stopped_at is None else self._stopped_at)

    def stop_clock(self, now: float) -> None:
        """Neither the clock nor any deadline runs until `run_clock`: the server is not ready."""
        if self._stopped_at is None:
            self._stopped_at = now
            self.clock.pause(now)

    def run_clock(self, now: float) -> None:
        if self.started and self.ending is None:
            self.clock.run(now)
        elif self._stopped_at is not None:
            self._due = [due + now - self._stopped_at for due in self._due]
        self._stopped_at = None

    def check(self, now: float) -> None:
        """End the game if a deadline has passed."""
        if now < self.deadline:
            return
        if self.started:
            winner = self.clock.side.other
            is_drawn = isinstance(self.state, WithTimeDraws) and not self.state.can_win(winner)
            has_moved = len(self.steps[winner.other]) > len(self._turn)
            at_fault = () if has_moved else (winner.other,)
            self._end(Ending(Reason.TIME, None if is_drawn else winner), now, at_fault)
            return
        late = tuple(side for side in SIDES if self._due[side] <= now)
        if len(late) == 1 and self.taken[late[0]] and late[0] not in self.people:
            self._end(Ending(Reason.NO_SHOW, late[0].other), now, late)
        else:
            self.abort_cause = "lapsed"
            self._end(Ending(Reason.ABORTED), now, late)

    def charge(self, side: Side, seconds: float, now: float) -> None:
        """Set the time used on the action now due, for a side that is timed elsewhere. Its flag may fall."""
        if self.has_turn(side):
            self.clock.restore(seconds)
            self.clock.run(now)
            self.check(now)
            self.clock.pause(now)

    def take(self, side: Side, now: float, *, polls: bool = False) -> None:
        if not (self._is_over(now) or self.taken[side]):
            self.expect(side, self.timing.ready_seconds, now)
            self.replay(Event(Verb.ACCEPT if polls else Verb.TAKE, side))

    def declare_ready(self, side: Side, now: float) -> None:
        if self._is_over(now) or self.ready[side]:
            return
        if not self.taken[side]:
            raise Refusal("not_taken", "Take the game up before saying that you are ready.")
        if side in self.people:
            self._watching.add(side)
            self._due[side] = math.inf
        else:
            self.replay(Event(Verb.READY, side))
        if all(self.ready[each] or each in self._watching for each in SIDES):
            while self._watching:
                self.replay(Event(Verb.READY, self._watching.pop()))
            self._roll_dice()
        self.check(now)

    def look_away(self, side: Side, now: float) -> None:
        """Keep the game from starting until this person is ready again."""
        if side in self._watching:
            self._watching.remove(side)
            self.expect(side, self.timing.take_seconds, now)

    def act(self, side: Side, action: str, now: float, *, hold: bool = False) -> None:
        """An action that ends the turn presses the clock too, unless `hold` leaves that to `press`."""
        if self._is_over(now):
            return
        if not self.may_act(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        try:
            self.replay(Event(Verb.ACT_AND_HOLD if hold else Verb.ACT, side, action, self.clock.elapsed(now)))
        except IllegalAction as error:
            raise Refusal("illegal_action", str(error)) from error
        self._roll_dice()

    def press(self, side: Side, now: float) -> None:
        if self._is_over(now):
            return
        if not self.has_turn(side):
            raise Refusal("out_of_turn", "It is not your turn.")
        if self.may_act(side):
            raise Refusal("out_of_turn", "Your turn cannot end before you have moved.")
        self.replay(Event(Verb.PRESS, side, None, self.clock.elapsed(now)))

    def why_no_draw_offer(self, scheduled: ScheduledGame, side: Side) -> str | None:
        return self.draws.why_not(scheduled, side, len(self.steps[side]))

    def negotiate_draw(self, scheduled: ScheduledGame, side: Side, verb: Verb, now: float) -> None:
        """Offer, accept or decline a draw. Two offers that cross are an agreement."""
        if self._is_over(now):
            return
        if self.draws.offered_by is side.other:
            verb = Verb.ACCEPT_DRAW if verb is Verb.OFFER_DRAW else verb
        elif verb is Verb.ACCEPT_DRAW:
            raise Refusal("draw_refused", "No draw is on offer to you.")
        elif verb is Verb.DECLINE_DRAW or self.draws.offered_by is side:
            return
        elif why := self.why_no_draw_offer(scheduled, side):
            raise Refusal("draw_refused", why)
        self.replay(Event(verb, side, None, self.clock.elapsed(now)))

    def resign(self, side: Side, now: float, *, crashed: bool = False) -> None:
        if self._is_over(now):
            return
        if not self.taken[side] or (side in self.people and not self.started):
            self.abort_cause = "withdrawn" if self.taken[side] else "declined"
            self._end(Ending(Reason.ABORTED), now, (side,))
        elif crashed:
            self._end(Ending(Reason.CRASH, side.other), now, (side,))
        else:
            self._end(Ending(Reason.RESIGNATION, side.other), now)

    def adjudicate(self, ending: Ending, now: float) -> None:
        """End a game that the rules would let go on."""
        if not self._is_over(now):
            self._end(ending, now)

    def withdraw(self, now: float) -> None:
        """Call off a game that has not begun."""
        if not self._is_over(now):
            self.abort_cause = "withdrawn"
            self._end(Ending(Reason.ABORTED), now)

    def fail(self, now: float) -> None:
        """End the game without a result, because the fault is ours."""
        if self.ending is None:
            self._end(Ending(Reason.SERVER_ERROR), now)

    def replay(self, event: Event) -> None:
        """Apply an event that has already been judged."""
        verb, side, action, seconds, digest = event
        if side is None:
            assert self._dealt is not None
            assert action is not None
            self._dealt.deal(action)
            self._add_to_digest(action)
        elif verb is Verb.TAKE or verb is Verb.ACCEPT:
            self.taken[side] = True
        elif verb is Verb.READY:
            self.ready[side] = True
            self._due[side] = math.inf
        elif verb in DRAW_VERBS:
            self._replay_draw(verb, side, seconds)
        else:
            if action is not None:
                self._play(side, action)
            self.clock.stop(seconds)
            self._is_held = verb is Verb.ACT_AND_HOLD
        if digest is not None and digest != self.digest:
            raise ReplayError
        self.log.append(Event(verb, side, action, seconds, self.digest))
        if self.started and verb not in DRAW_VERBS:
            self._pass_turn()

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
        self._end(ending, 0.0)

    def _play(self, side: Side, action: str) -> None:
        observation = self.prompt().observation
        step = Step(len(self.steps[side]), observation, action, self.state.apply(action))
        self._prompt = None
        self.steps[side].append(step)
        self._turn.append(step)
        self._add_to_digest(side, observation, action, step.result)

    def _add_to_digest(self, *shown: object) -> None:
        ending = self.state.ending
        # Without a board, the text is what a replay shows. With one, it costs more than the action itself.
        text = self.render() if ending or not self._has_board else None
        outcome = ending and (ending.reason, ending.winner)
        self.digest = zlib.crc32(msgspec.json.encode((shown, text, outcome)), self.digest)

    def _replay_draw(self, verb: Verb, side: Side, elapsed: float) -> None:
        self.clock.restore(elapsed)
        if verb is Verb.OFFER_DRAW:
            self.draws.offer(side, len(self.steps[side]))
        elif verb is Verb.DECLINE_DRAW:
            self.draws.decline(side)
        else:
            self._end(Ending(Reason.AGREEMENT), 0.0)

    def _pass_turn(self) -> None:
        self.ending = self.state.ending
        if self.ending or self._is_held or (self._dealt and self._dealt.chance()):
            return
        if (to_act := self.state.to_act) is not self.clock.side:
            if to_act is not self.clock.side.other:
                raise RulesError(f"{to_act!r} is to act, and is neither side")
            self.draws.end_turn(self.clock.side)
            self.clock.pass_over(earns_increment=bool(self._turn))
            self._turn = []

    def _roll_dice(self) -> None:
        while self._dealt and not self.ending and (odds := self._dealt.chance()):
            [outcome] = self._dice.choices(list(odds), list(odds.values()))
            self.replay(Event(Verb.DEAL, None, outcome))

    def _is_over(self, now: float) -> bool:
        self.check(now)
        return self.ending is not None

    def _end(self, ending: Ending, now: float, at_fault: tuple[Side, ...] = ()) -> None:
        side, seconds = self.clock.side, self.clock.elapsed(now)
        has_stalled = seconds > max(_STALL_SECONDS, self.clock.seconds_left(side, now))
        if ending.reason == Reason.TIME or (has_stalled and ending.winner is side.other):
            self.staller = side
        self.clock.stop(seconds)
        if ending.reason == Reason.TIME:
            self.clock.empty(self.clock.side)
        elif ending.winner is not None and ending.reason == Reason.CRASH:
            self.clock.empty(ending.winner.other)
        self.ending = ending
        self.at_fault = at_fault
