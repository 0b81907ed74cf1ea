"""The limit on password guesses.

Right or wrong, a password is not looked at until its turn in a queue: a quick yes for the right one would
make every other guess free. Strangers at an address share a queue for each name. A client with something
unguessable to show has another, so that no flood holds it up.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import TypeVar

from aiohttp import web

from arena.model import Account, Refusal
from arena.web.http.bridge import to_the_end
from arena.web.http.flood_log import FloodLog

_Value = TypeVar("_Value")

FREE_FAILURES = 10
PACE_SECONDS = 1.0
_FORGET_SECONDS = 900
_FORGET_FLOOD_SECONDS = 24 * 3600
_PATIENCE_SECONDS = 20
_MAX_WAITING = 2000
_MAX_REMEMBERED = 100_000


class _Queues:
    """A queue for each key, which serves the newest first so that a flood waits behind the owner."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[asyncio.Future[None]]] = {}

    async def enter(self, key: Hashable, patience_seconds: float) -> None:
        queue = self._waiting.get(key)
        if queue is None:
            self._waiting[key] = []
            return
        if len(queue) >= _MAX_WAITING:
            raise TimeoutError
        queue.append(turn := asyncio.get_running_loop().create_future())
        async with asyncio.timeout(patience_seconds):
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self.leave(key)
                elif turn in queue:
                    queue.remove(turn)
                raise

    def leave(self, key: Hashable) -> None:
        queue = self._waiting[key]
        while queue:
            if not (turn := queue.pop()).done():
                turn.set_result(None)
                return
        del self._waiting[key]


class Throttle:
    def __init__(self, on_flood: Callable[[str, str], None]) -> None:
        """`on_flood` is given the folded name and the address, when a flood of guesses begins there."""
        self._on_flood = on_flood
        self._queues = _Queues()
        self._failures: dict[Hashable, tuple[int, float]] = {}
        self._flooded_at: dict[Hashable, float] = {}
        self._log = FloodLog(FREE_FAILURES)

    def was_flooded(self, address: str, name: str) -> bool:
        at = self._flooded_at.get((address, _folded(name)))
        return at is not None and time.monotonic() - at < _FORGET_FLOOD_SECONDS

    async def attempt(
        self,
        address: str,
        name: str,
        queue: str | None,
        recall: Callable[[], Account | None],
        verify: Callable[[], Awaitable[Account]],
    ) -> Account:
        """Try a password in its turn: `recall` looks it up, `verify` hashes it. A stranger has no `queue`."""
        key = queue or address, _folded(name)

        async def check() -> Account:
            # Another request may have had the same password hashed meanwhile.
            account = recall() or await verify()
            self._count_failures(key, -1)
            return account

        try:
            await self._enter(key, _PATIENCE_SECONDS)
            if account := recall():
                self._queues.leave(key)
                return account
            was_flooded = self.was_flooded(address, name)
            self._charge(key)
            if not was_flooded and self.was_flooded(address, name):
                self._on_flood(_folded(name), address)
            return await self.hashing(hashing_key(name) if queue else address, check)
        except (Refusal, asyncio.CancelledError):
            self._log.note_failure(address, _folded(name))
            raise

    async def hashing(
        self, key: Hashable, work: Callable[[], Awaitable[_Value]], patience_seconds: float | None = None
    ) -> _Value:
        """Do `work` in its turn. One hash at a time for each key leaves room for all others."""
        await self._enter(key, patience_seconds or _PATIENCE_SECONDS)
        # A hash runs on when its caller hangs up, so the turn must last too.
        return await to_the_end(asyncio.ensure_future(work()), lambda: self._queues.leave(key))

    def _charge(self, key: Hashable) -> None:
        """Count a failure before it is certain, so that hanging up does not escape it, and end the turn."""
        if self._count_failures(key, 1) > FREE_FAILURES:
            _remember(self._flooded_at, key, time.monotonic())
            asyncio.get_running_loop().call_later(PACE_SECONDS, self._queues.leave, key)
        else:
            self._queues.leave(key)

    async def _enter(self, key: Hashable, patience_seconds: float) -> None:
        try:
            await self._queues.enter(key, patience_seconds)
        except TimeoutError as error:
            # Not 429, on which a reconchess client forfeits.
            raise Refusal("unavailable", "Too many sign-ins from your address at once. Try again.") from error

    def _count_failures(self, key: Hashable, change: int) -> int:
        now = time.monotonic()
        failures, at = self._failures.get(key, (0, now))
        failures = max(0, change + (failures if now - at < _FORGET_SECONDS else 0))
        _remember(self._failures, key, (failures, now))
        return failures


THROTTLE = web.AppKey("throttle", Throttle)


def hashing_key(name: str) -> Hashable:
    """The key of an account's known clients, who do not wait for the strangers at their address."""
    return (_folded(name),)


def _folded(name: str) -> str:
    return name.casefold()[:100]


def _remember(memory: dict[Hashable, _Value], key: Hashable, value: _Value) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > _MAX_REMEMBERED:
        del memory[next(iter(memory))]
