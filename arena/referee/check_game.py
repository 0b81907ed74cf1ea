"""One game of a submission's check, on a server and under `arena-bot submit --check` alike."""

import math
import random
from collections.abc import Callable, Iterator

from arena.games import Game
from arena.model import (
    Account,
    Ending,
    Entrant,
    Json,
    Kind,
    Origin,
    Reason,
    Refusal,
    ScheduledGame,
    Side,
    sides_of,
)
from arena.referee.referee import Referee
from arena.referee.seat_messages import SeatMessages
from arena.referee.terms import Terms

_ACTIONS = 6
_ENOUGH_SECONDS = 10
"""No further action is asked of a bot that has thought for this long."""
_LONGEST_ACTION_SECONDS = 120
_MOST_RANDOM_ACTIONS = 1000
_OPPONENT = Account(0, "random")
_NOW = 0.0
"""No clock runs here. The bot's moves only by the times that are reported."""


def check_sides(game: Game) -> list[Side]:
    """The sides from which a check plays a game each: the first and the last."""
    sides = sides_of(len(game.side_names))
    return sorted({sides[0], sides[-1]})


class CheckGame:
    """A bot's first few actions on one side, against random ones. It is stored nowhere."""

    def __init__(self, league: str, terms: Terms, bot: Account, side: Side) -> None:
        self.failure = ""
        """Why the bot has failed, continuing "the bot ..."."""
        self.referee = referee = Referee(*terms)
        self._side = side
        self._thought = 0.0
        entrants = tuple(Entrant(bot if each is side else _OPPONENT, Kind.BOT) for each in referee.sides)
        self._messages = SeatMessages(
            ScheduledGame(league, 0, Origin.CHALLENGE, _NOW, entrants), referee, side
        )
        referee.set_up(random.randrange(2**32))
        for each in referee.sides:
            referee.take(each, _NOW)
            referee.expect(each, math.inf, _NOW)

    def untold(self) -> Iterator[Json]:
        return self._messages.untold(_NOW)

    def loaded(self) -> None:
        for each in self.referee.sides:
            self.referee.declare_ready(each, _NOW)
        self._play_on()

    def thought(self, number: int, seconds: float, action: str | None) -> None:
        """The bot has used that long on an action, and has chosen it unless it is None."""
        if number != len(self.referee.steps[self._side]):
            return
        self.referee.charge(self._side, seconds, _NOW)
        if self.referee.is_over_for(self._side) or seconds >= _LONGEST_ACTION_SECONDS:
            self.failure = f"ran out of time: it had not acted after {seconds:.1f} s"
        elif action is not None:
            self._thought += seconds
            try:
                self.referee.act(self._side, action, _NOW)
            except Refusal as refusal:
                self._fail_for(str(refusal))
            else:
                self._play_on()

    def hear_program(self, command: Callable[[float], None]) -> None:
        """Carry out the referee's `answer` to its question, or its `fail`."""
        command(_NOW)
        self._play_on()

    def _play_on(self) -> None:
        """Play the other sides until the bot is to act, and end the game if it has shown enough."""
        referee, side = self.referee, self._side
        for _ in range(_MOST_RANDOM_ACTIONS):
            if side in referee.refusals:
                self._fail_for(referee.refusals[side][0])
                return
            if not (
                others := [
                    each for each in referee.clock.running if each is not side and referee.may_act(each)
                ]
            ):
                break
            referee.act(others[0], random.choice([*referee.prompt(others[0]).known_actions]), _NOW)
        if referee.question and len(referee.log) < _MOST_RANDOM_ACTIONS:
            return
        is_slow = self._thought > _ENOUGH_SECONDS and not referee.steps_this_turn(side)
        if is_slow or len(referee.steps[side]) >= _ACTIONS or not referee.may_act(side):
            referee.adjudicate(
                Ending(Reason.RESIGNATION, points=[each is side for each in referee.sides]), _NOW
            )

    def _fail_for(self, refusal: str) -> None:
        self.failure = f"chose an action that was refused: {refusal.rstrip('.')}"
