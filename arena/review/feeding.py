"""Feeds a finished game to a bot in this process, so that a debugger can stop in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from arena.leagues.league import League
from arena.local.saved_game import SavedGame
from arena.model import Json, Reason, Side
from arena.referee import Referee, messages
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
    is_legal: bool = True


class GameFeeder:
    """Tells the bot what its side was told. Whatever it chooses, the game goes on as it was played."""

    def __init__(self, league: League, saved: SavedGame, side: Side, break_at: int | None = None) -> None:
        self.reached = 0
        """The number of the action that the bot was last asked for."""
        self._league = league
        self._saved = saved
        self._scheduled = saved.scheduled
        self._side = side
        self._break_at = break_at
        self._referee = Referee(league.game, league.timing, odds=saved.controls)

    def feed(self, bot: LoadedBot) -> Iterator[Choice]:
        """Raises whatever the bot does."""
        referee, saved, side = self._referee, self._saved, self._side
        if saved.preparations:
            saved.preparations[side].before_playing()
        driver = bot.new_driver()
        names = {"username": saved.names[side], "game_name": self._league.game_name}
        driver.start(_as_sent(messages.start_message(self._scheduled, referee, side) | names))
        for event in saved.log:
            is_own = event.side is side and event.action is not None
            if is_own:
                yield self._ask(driver, event.action)
            referee.replay(event)
            if is_own:
                result = _as_sent(messages.result_message(self._scheduled, referee.steps[side][-1]))
                driver.learn(result["action"], result["result"])
        # The action that it never gave is the one in which it crashed or hung.
        if referee.may_act(side) and saved.ending.reason in _UNANSWERED and saved.ending.winner is not side:
            yield self._ask(driver, None)
        referee.review((), saved.ending)
        driver.end(_as_sent(messages.end_message(self._scheduled, referee, side)))

    def _ask(self, driver: Driver, played: str | None) -> Choice:
        turn = _as_sent(messages.turn_message(self._scheduled, self._referee, self._side, 0.0))
        self.reached, step = turn["number"] + 1, len(self._referee.actions) + 1
        driver.observe(turn["observation"])
        clocks = turn["seconds_left"], turn.get("opponent_seconds_left")
        try:
            if self.reached == self._break_at:
                breakpoint()
            chosen = driver.choose(turn["actions"], *clocks)  # Step in to reach the bot.
        except IllegalAction as error:
            return Choice(self.reached, step, played, str(error), is_legal=False)
        return Choice(self.reached, step, played, chosen)


def _as_sent(message: Json) -> Json:
    """A copy with JSON's types, so that the bot cannot change the referee's own lists."""
    sent: Json = msgspec.json.decode(msgspec.json.encode(message))
    return sent
