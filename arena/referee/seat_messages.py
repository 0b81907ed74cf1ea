"""Works out which messages one side of a game is due, wherever the game is played."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.model import Json, ScheduledGame, Side
from arena.referee import messages
from arena.referee.referee import Referee


@dataclass(slots=True)
class SeatMessages:
    """The record of what one side has been told. It asks the referee about that side alone."""

    scheduled: ScheduledGame
    referee: Referee
    side: Side
    told_steps: int | None = None
    """None until it has been told the start."""
    told_turn: int | None = None
    _told_refusals: int = 0
    _told_offer: bool = False
    _told_end: bool = False

    @property
    def is_up_to_date(self) -> bool:
        """Whether `untold` is sure to have nothing, as after most of the other sides' actions."""
        referee, side = self.referee, self.side
        if self.told_steps != referee.steps[side].count or referee.ending or referee.out or referee.refusals:
            return False
        return self.told_turn == self.told_steps or side not in referee.clock.running

    def untold(self, now: float, *, is_shown: bool = True) -> Iterator[Json]:
        """Each message once, in order. A side that may not be shown its game yet gets only an offer."""
        scheduled, referee, side = self.scheduled, self.referee, self.side
        steps, told = referee.steps[side], self.told_steps
        count = steps.count
        if is_shown:
            self.told_steps = count
            if told is None:
                yield messages.start_message(scheduled, referee, side)
            elif told < count and side not in referee.out:
                for step in steps.since(told):
                    result = messages.result_message(scheduled, step)
                    is_known = step.number == self.told_turn
                    yield result if is_known else result | {"observation": step.observation}
        elif not (self._told_offer or referee.ending):
            self._told_offer = True
            yield messages.offer_message(scheduled, referee, side)
        if referee.is_over_for(side):
            if not self._told_end:
                self._told_end = True
                yield messages.end_message(scheduled, referee, side)
        elif referee.may_act(side):
            refusals = len(referee.refusals[side]) if side in referee.refusals else 0
            if self.told_turn == count and self._told_refusals == refusals:
                return
            if refusals:
                yield messages.refusal_message(scheduled, referee, side)
            self.told_turn, self._told_refusals = count, refusals
            yield messages.turn_message(scheduled, referee, side, now)
