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
        feed = GameFeed(game, side, _JobOutlet(self, job), on_end=lambda: feed.close())
        feed.open()
        return feed.close

    def cut_off(self) -> None:
        self._socket.abort()


class _JobOutlet:
    def __init__(self, link: SocketLink, job: int) -> None:
        self._link = link
        self._job = job

    def send(self, message: bytes) -> None:
        self._link.send(Tell(self._job, msgspec.Raw(message)))

    def close(self, code: int) -> None:
        self._link.cut_off()
