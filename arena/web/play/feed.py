"""Turns the changes of a game into messages for one of its players."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from arena.model import Json, Side
from arena.referee import RulesError, messages
from arena.referee.seat_messages import SeatMessages
from arena.service.play.live_game import LiveGame

_encode = msgspec.json.Encoder().encode


@dataclass(eq=False)
class GameFeed:
    """Tells one connection whatever it has not yet been told of one side of a game."""

    game: LiveGame
    side: Side
    send: Callable[[bytes], None]
    hang_up: Callable[[], None]
    on_end: Callable[[], None]

    def __post_init__(self) -> None:
        self._seat = SeatMessages(self.game.scheduled, self.game.referee, self.side)
        self._is_human = messages.is_human(self.game.scheduled, self.side)
        self._told_wait: int | None = None
        self._told_awaited: tuple[int, tuple[Side, ...]] = -1, ()
        self._told_pause = False
        self._told_draw: Json | None = None
        self._is_open = False

    def open(self) -> None:
        self._is_open = True
        self.game.watchers.append(self._catch_up)
        self.game.pause_watchers.append(self._tell_pause)
        self.game.when_stored(self._catch_up)

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self.game.watchers.remove(self._catch_up)
            self.game.pause_watchers.remove(self._tell_pause)

    def _catch_up(self) -> None:
        try:
            if (self._is_human or not self._seat.is_up_to_date) and self._is_open and self.game.stored:
                self._tell()
        except RulesError:
            raise
        except Exception:
            # The client reconnects and is told again. Left waiting, it would lose on time.
            self.hang_up()
            raise

    def _send(self, message: Json) -> None:
        try:
            data = _encode(message)
        except (TypeError, ValueError) as error:
            raise RulesError("the game gave a player something that is not JSON") from error
        self.send(data)

    def _tell(self) -> None:
        game, side, referee = self.game, self.side, self.game.referee
        is_shown = game.is_shown_to(side)
        if is_shown and self._seat.told_steps is None:
            game.attend(side)
        for message in self._seat.untold(game.now(), is_shown=is_shown):
            self._send(message)
        if referee.is_over_for(side):
            self.on_end()
        elif self._is_human and referee.started:
            self._tell_wait()
            self._tell_pause()
            self._tell_draw()

    def _tell_wait(self) -> None:
        game, side, referee = self.game, self.side, self.game.referee
        # Where there are secrets it is said once, since a second would show when the opponent acts.
        moment = len(referee.log if referee.game.perfect_information else referee.steps[side])
        if referee.has_turn(side):
            self._told_wait = None
            self._tell_awaited()
        elif self._told_wait != moment:
            self._told_wait = moment
            self._send(messages.wait_message(game.scheduled, referee, side, game.now()))

    def _tell_awaited(self) -> None:
        """Stop the clocks of those who act while this person is still thinking."""
        game, referee = self.game, self.game.referee
        now_awaited = len(referee.steps[self.side]), referee.clock.running
        before, self._told_awaited = self._told_awaited, now_awaited
        if referee.game.perfect_information and before != now_awaited and before[0] == now_awaited[0]:
            self._send(messages.clocks_message(game.scheduled, referee, self.side, game.now()))

    def _tell_pause(self) -> None:
        game, referee = self.game, self.game.referee
        if not self._is_human or self._seat.told_steps is None or game.is_paused == self._told_pause:
            return
        if not game.is_paused:
            self._send(messages.clocks_message(game.scheduled, referee, self.side, game.now()))
        # Where there are secrets, only the player's own clock is shown.
        elif referee.game.perfect_information or self._seat.told_turn == self._seat.told_steps:
            self._send({"type": "pause", "game": game.number})
        else:
            return
        self._told_pause = game.is_paused

    def _tell_draw(self) -> None:
        if self.game.referee.draws.interval is None:
            return
        message = messages.draw_message(self.game.scheduled, self.game.referee, self.side)
        if message != self._told_draw:
            self._told_draw = message
            self._send(message)
