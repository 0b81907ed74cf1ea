"""Feeds a finished game to a bot in this process, so that a debugger can stop in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import msgspec

from arena.leagues.league import League
from arena.local.saved_game import SavedGame
from arena.model import Json, Reason, Side
from arena.referee import Referee
from arena.referee.seat_messages import SeatMessages
from arena.web.pages.games.frames import FrameBuilder
from arena_client.driver import Driver, IllegalAction, LoadedBot, answer_turn

_UNANSWERED = (Reason.CRASH, Reason.TIME, Reason.ILLEGAL_ACTION)


@dataclass(frozen=True)
class Choice:
    number: int
    """Among the side's own actions, from 1, as in its saved output."""
    step: int
    """In the replay viewer."""
    played: str | None
    """None if the game ended while it was choosing."""
    chosen: str
    """The action, or in words why it is illegal."""


@dataclass
class GameFeeder:
    """Tells the bot what its side was told. Whatever it chooses, the game goes on as it was played."""

    league: League
    saved: SavedGame
    side: Side
    break_at: int | None = None
    reached: int = 0
    """The number of the action that the bot was last asked for."""

    def feed(self, bot: LoadedBot) -> Iterator[Choice]:
        """Raises whatever the bot does."""
        saved, side = self.saved, self.side
        viewed = FrameBuilder(self.league.terms, saved.controls)
        viewed.extend(saved.log)
        self._steps = [*viewed.action_frames[side], len(viewed.frames)]
        referee = Referee(*self.league.terms, odds=saved.controls)
        messages = SeatMessages(saved.scheduled, referee, side)
        if saved.preparations:
            saved.preparations[side].before_playing()
        driver = bot.new_driver()
        events, own = iter(saved.log), len(saved.chosen_by(side))
        for event in events:
            if event.side is side and event.action is not None:
                if len(referee.steps[side]) == own:
                    events = chain([event], events)
                    break
                yield from self._tell(driver, messages, event.action)
            referee.replay(event)
        # The action that it never gave is the one in which it crashed or hung.
        if self._why_out() in _UNANSWERED:
            yield from self._tell(driver, messages, None)
        referee.review(events, saved.ending)
        if len(referee.steps[side]) > own:
            messages.told_steps = len(referee.steps[side])  # It never heard of the referee's actions.
        yield from self._tell(driver, messages, None)

    def _why_out(self) -> str | None:
        ending = self.saved.ending
        # Files in a game's own format, and those of earlier releases, name only the winner.
        return ending.out.get(self.side, None if ending.out or ending.winner is self.side else ending.reason)

    def _tell(self, driver: Driver, messages: SeatMessages, played: str | None) -> Iterator[Choice]:
        for untold in messages.untold(0.0):
            # A copy with JSON's types, so that the bot cannot change the referee's own lists.
            message = msgspec.json.decode(msgspec.json.encode(untold))
            match message["type"]:
                case "start":
                    names = {"username": self.saved.names[self.side], "game_name": self.league.game_name}
                    driver.start(message | names)
                case "turn":
                    yield self._ask(driver, message, self._steps[message["number"]], played)
                case "result":
                    driver.learn(message["action"], message["result"])
                case "end":
                    driver.end(message)

    def _ask(self, driver: Driver, turn: Json, step: int, played: str | None) -> Choice:
        self.reached = turn["number"] + 1
        driver.observe(turn["observation"])
        try:
            if self.reached == self.break_at:
                breakpoint()
            chosen = answer_turn(driver, turn)  # Step in to reach the bot.
        except IllegalAction as error:
            return Choice(self.reached, step, played, f"an illegal action: {str(error).rstrip('.')}")
        return Choice(self.reached, step, played, chosen)
