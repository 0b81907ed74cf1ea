"""Keeps live pages fresh. Each view is rendered once for all who share it, and sent only if it changed.

A message is a JSON list that spells out the view's HTML: a string is a line, and [start, end] stands for
those lines of the message before.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
import structlog
from aiohttp import web

from arena.service.standings.publisher import StandingsPublisher
from arena.web.http.bridge import wait_for
from arena.web.http.sockets import Socket, open_socket

log = structlog.get_logger()

_LOOK_AGAIN_SECONDS = 0.8
_REST_SECONDS = 0.1
_REST_PER_MESSAGE_SECONDS = 150e-6
_REST_PER_SECOND_OF_WORK = 4


@dataclass(slots=True)
class _Audience:
    """The spectators of one view, and what they were last sent."""

    spectators: set[Socket] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    whole: bytes = b""

    def show(self, html: str) -> int:
        """Send the spectators what has changed. Returns how many messages that took."""
        lines = [line for line in map(str.strip, html.split("\n")) if line]
        if lines == self.lines:
            return 0
        changes = msgspec.json.encode(in_terms_of(self.lines, lines))
        self.lines, self.whole = lines, msgspec.json.encode(lines)
        for spectator in self.spectators:
            spectator.send_change(changes, self.whole)
        return len(self.spectators)


@dataclass(frozen=True)
class Subject:
    """What a live page shows. Those with the same publisher and name share a feed."""

    publisher: StandingsPublisher
    """Says when anything in the league may have changed."""
    name: str
    look: Callable[[], Awaitable[Callable[[Any], str]]] = field(compare=False)
    """Reads the present moment, in trio. The result renders it for one view."""
    changes_unannounced: Callable[[], object] = field(default=lambda: False, compare=False)
    """Whether to look again soon in any case."""


async def serve_feed(request: web.Request, subject: Subject, view: Hashable) -> web.WebSocketResponse:
    async with open_socket(request) as socket:
        feed = request.app[FEEDS].get(subject) or _Feed(request, subject)
        await feed.serve(socket, view)
    return socket.response


class _Feed:
    """Updates the spectators of one subject. It exists while anybody is watching."""

    def __init__(self, request: web.Request, subject: Subject) -> None:
        self._request = request
        self._subject = subject
        self._audiences: dict[Hashable, _Audience] = {}
        self._is_stale = asyncio.Event()
        self._task = asyncio.create_task(self._run())
        request.app[FEEDS][subject] = self
        subject.publisher.spectators.add(self._is_stale.set)

    async def serve(self, spectator: Socket, view: Hashable) -> None:
        audience = self._audiences.setdefault(view, _Audience())
        audience.spectators.add(spectator)
        if audience.whole:
            spectator.send(audience.whole)
        else:
            self._is_stale.set()
        try:
            await spectator.until_closed()
        finally:
            audience.spectators.remove(spectator)
            if not audience.spectators:
                del self._audiences[view]
            if not self._audiences:
                del self._request.app[FEEDS][self._subject]
                self._subject.publisher.spectators.remove(self._is_stale.set)
                self._task.cancel()

    async def _run(self) -> None:
        while True:
            patience = _LOOK_AGAIN_SECONDS if self._subject.changes_unannounced() else None
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await self._is_stale.wait()
            self._is_stale.clear()
            try:
                rest = await self._publish()
            except Exception:
                league = self._subject.publisher.league.name
                log.exception("the spectators could not be updated", league=league)
                self._is_stale.set()
                rest = 5
            await asyncio.sleep(max(_REST_SECONDS, rest))

    async def _publish(self) -> float:
        """Update every audience. Returns how long to rest, so that games keep most of the loop."""
        render, rest = await wait_for(self._request, self._subject.look), 0.0
        for view, audience in sorted(self._audiences.items(), key=lambda item: -len(item[1].spectators)):
            began = time.thread_time()
            rest += _REST_PER_MESSAGE_SECONDS * audience.show(render(view))
            rest += _REST_PER_SECOND_OF_WORK * (time.thread_time() - began)
            await asyncio.sleep(0)
        return rest


FEEDS = web.AppKey("feeds", dict[Subject, _Feed])


def in_terms_of(earlier: list[str], lines: list[str]) -> list[str | list[int]]:
    """The lines as a message, in one pass. `difflib` would be quadratic in a table's many equal lines."""
    places = {line: place for place, line in enumerate(earlier)}
    parts: list[str | list[int]] = []
    for line in lines:
        last = parts[-1] if parts else None
        if isinstance(last, list) and earlier[last[1] : last[1] + 1] == [line]:
            last[1] += 1
        elif line in places:
            parts.append([places[line], places[line] + 1])
        else:
            parts.append(line)
    return parts
