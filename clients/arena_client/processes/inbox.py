"""A game process's messages, between which the bot may think on its opponent's time."""

import time
from collections import deque
from collections.abc import Callable

from arena_client.driver import Json
from arena_client.processes.link import Link

_IDLE_CALL_SECONDS = 0.001
"""A call that is over sooner had nothing to do, and repeating it at once would only burn a core."""
_REST_SECONDS = 0.01


class Inbox:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._unread: deque[Json] = deque()

    def take_if(self, kind: str) -> Json | None:
        """Waits for the next message, and leaves it unread unless it is of that type."""
        self._unread.appendleft(message := self.receive())
        return self._unread.popleft() if message["type"] == kind else None

    def receive(self, meanwhile: Callable[[], object] | None = None) -> Json:
        """The next message. Until it comes, `meanwhile` is called again and again."""
        rest = _REST_SECONDS  # First too, as the bot's own next turn may be on its way.
        while not self._unread:
            self._unread += self._link.receive(rest if meanwhile else None)
            if meanwhile and not self._unread:
                began = time.perf_counter()
                meanwhile()
                rest = _REST_SECONDS if time.perf_counter() - began < _IDLE_CALL_SECONDS else 0
        return self._unread.popleft()
