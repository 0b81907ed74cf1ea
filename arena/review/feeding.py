"""Feeds a finished game to a bot in this process, so that a debugger can stop in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from arena.leagues.league import League
from arena.local.saved_game import SavedGame
from arena.model import Json, Reason, Side
from arena.referee import Referee
from arena.referee.seat_messages import SeatMessages
from arena_client.driver import Driver, IllegalAction, LoadedBot

_UNANSWERED = (Reason.CRASH, Reason.TIME)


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
        referee = Referee(*self.league.terms, odds=saved.controls)
        messages = SeatMessages(saved.scheduled, referee, side)
        if saved.preparations:
            saved.preparations[side].before_playing()
        driver = bot.new_driver()
        for event in saved.log:
            if event.side is side and event.action is not None:
                yield from self._tell(driver, messages, event.action)
            referee.replay(event)
        # The action that it never gave is the one in which it crashed or hung.
        if saved.ending.reason in _UNANSWERED and saved.ending.winner is not side:
            yield from self._tell(driver, messages, None)
        referee.review((), saved.ending)
        yield from self._tell(driver, messages, None)

    def _tell(self, driver: Driver, messages: SeatMessages, played: str | None) -> Iterator[Choice]:
        for untold in messages.untold(0.0):
            # A copy with JSON's types, so that the bot cannot change the referee's own lists.
            message = msgspec.json.decode(msgspec.json.encode(untold))
            match message["type"]:
                case "start":
                    names = {"username": self.saved.names[self.side], "game_name": self.league.game_name}
                    driver.start(message | names)
                case "turn":
                    yield self._ask(driver, message, len(messages.referee.actions) + 1, played)
                case "result":
                    driver.learn(message["action"], message["result"])
                case "end":
                    driver.end(message)

    def _ask(self, driver: Driver, turn: Json, step: int, played: str | None) -> Choice:
        self.reached = turn["number"] + 1
        driver.observe(turn["observation"])
        clocks = turn["seconds_left"], turn.get("opponent_seconds_left")
        try:
            if self.reached == self.break_at:
                breakpoint()
            chosen = driver.choose(turn["actions"], *clocks)  # Step in to reach the bot.
        except IllegalAction as error:
            return Choice(self.reached, step, played, f"an illegal action: {str(error).rstrip('.')}")
        return Choice(self.reached, step, played, chosen)
