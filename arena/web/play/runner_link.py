"""A runner's socket, as the service speaks to it."""

from collections.abc import Callable

import msgspec

from arena.hosting.messages import RunnerMessage, Tell
from arena.model import Side
from arena.service.play.live_game import LiveGame
from arena.web.http.sockets import Socket
from arena.web.play.feed import GameFeed

_encode = msgspec.json.Encoder().encode


class SocketLink:
    """To the service it is a `RunnerLink`."""

    def __init__(self, socket: Socket) -> None:
        self._socket = socket

    def send(self, message: RunnerMessage) -> None:
        self._socket.send(_encode(message))

    def follow(self, job: int, game: LiveGame, side: Side) -> Callable[[], None]:
        def tell(message: bytes) -> None:
            self.send(Tell(job, msgspec.Raw(message)))

        feed = GameFeed(game, side, tell, self.cut_off, on_end=lambda: feed.close())
        feed.open()
        return feed.close

    def cut_off(self) -> None:
        self._socket.abort()
