"""Turns the changes of a game into messages for one of its players."""

from collections.abc import Callable
from typing import Protocol

import msgspec
from aiohttp import WSCloseCode

from arena.model import Json, Side
from arena.referee import RulesError, messages
from arena.service.play.live_game import LiveGame

_encode = msgspec.json.Encoder().encode


class Outlet(Protocol):
    def send(self, message: bytes) -> None: ...

    def close(self, code: int) -> None: ...


class GameFeed:
    """Tells one connection whatever it has not yet been told of one side of a game."""

    def __init__(self, game: LiveGame, side: Side, socket: Outlet, on_end: Callable[[], None]) -> None:
        self.game = game
        self.side = side
        self._socket = socket
        self._on_end = on_end
        self._is_open = False
        self._told_offer = False
        self._told_steps: int | None = None
        self._told_turn: int | None = None
        self._told_wait: int | None = None
        self._told_pause = False
        self._told_draw: Json | None = None
        self._is_human = messages.is_human(game.scheduled, side)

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
            if self._is_open and self.game.stored:
                self._tell()
        except RulesError:
            raise
        except Exception:
            # The client reconnects and is told again. Left waiting, it would lose on time.
            self._socket.close(WSCloseCode.INTERNAL_ERROR)
            raise

    def _send(self, message: Json) -> None:
        try:
            data = _encode(message)
        except (TypeError, ValueError) as error:
            raise RulesError("the game gave a player something that is not JSON") from error
        self._socket.send(data)

    def _tell(self) -> None:
        game, side, referee = self.game, self.side, self.game.referee
        scheduled, steps = game.scheduled, referee.steps[side]
        if game.is_shown_to(side):
            if self._told_steps is None:
                game.attend(side)
                self._send(messages.start_message(scheduled, referee, side))
            else:
                for step in steps.since(self._told_steps):
                    self._send(messages.result_message(scheduled, step))
            self._told_steps = len(steps)
        elif not (self._told_offer or referee.ending):
            self._told_offer = True
            self._send(messages.offer_message(scheduled, referee, side))
        if referee.ending:
            self._send(messages.end_message(scheduled, referee, side))
            self._on_end()
            return
        if referee.may_act(side) and self._told_turn != len(steps):
            self._told_turn = len(steps)
            self._send(messages.turn_message(scheduled, referee, side, game.now()))
        elif referee.started and not referee.has_turn(side) and self._is_human:
            # Where there are secrets it is said once, since a second would show when the opponent acts.
            moment = len(referee.log if referee.game.perfect_information else steps)
            if self._told_wait != moment:
                self._told_wait = moment
                self._send(messages.wait_message(scheduled, referee, side, game.now()))
        if self._is_human and referee.started:
            self._tell_pause()
            self._tell_draw()

    def _tell_pause(self) -> None:
        game, referee = self.game, self.game.referee
        if not self._is_human or self._told_steps is None or game.is_paused == self._told_pause:
            return
        if not game.is_paused:
            self._send(messages.clocks_message(game.scheduled, referee, self.side, game.now()))
        # Where there are secrets, only the player's own clock is shown.
        elif referee.game.perfect_information or self._told_turn == self._told_steps:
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
