"""Slows down password guessing without ever locking the owner out."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from typing import TypeVar

from arena.model import Account, Refusal

_Value = TypeVar("_Value")

FREE_FAILURES = 10
# After a restart nobody is familiar, and an owner who shares an address with a flood must still get in.
_FREE_FAILURES_AT_FIRST = 1000
PACE_SECONDS = 1.0
_FORGET_SECONDS = 900
_PATIENCE_SECONDS = 20
_MAX_WAITING = 2000
_MAX_REMEMBERED = 100_000


class _Lines:
    """One at a time for each key, and the newest first: a flood then waits behind the owner, not in front."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, list[asyncio.Future[None]]] = {}

    async def enter(self, key: Hashable) -> None:
        line = self._waiting.get(key)
        if line is None:
            self._waiting[key] = []
            return
        if len(line) >= _MAX_WAITING:
            raise TimeoutError
        line.append(turn := asyncio.get_running_loop().create_future())
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave(key)
            elif turn in line:
                line.remove(turn)
            raise

    def leave(self, key: Hashable) -> None:
        line = self._waiting[key]
        while line:
            if not (turn := line.pop()).done():
                turn.set_result(None)
                return
        del self._waiting[key]


class Throttle:
    def __init__(self) -> None:
        self._lines = _Lines()
        self._failures: dict[Hashable, tuple[int, float]] = {}
        self._familiar: dict[Hashable, None] = {}
        self._seen: set[str] = set()

    def is_familiar(self, address: str, account: Account) -> bool:
        """Only these may skip the line. For anyone else a quick yes would make guessing free."""
        return (address, account) in self._familiar

    def befriend(self, address: str, account: Account) -> None:
        _remember(self._familiar, (address, account), None)
        self._seen.add(account.name.casefold())

    async def attempt(self, address: str, name: str, verify: Callable[[], Awaitable[Account]]) -> Account:
        key = address, name.casefold()[:100]
        await self._enter(key, _PATIENCE_SECONDS)
        # Counted beforehand, so that hanging up early does not escape it.
        failures = self._count_failure(key)
        try:
            async with self.hashing(address, _PATIENCE_SECONDS):
                account = await verify()
            failures = 0
            self._failures.pop(key, None)
            self.befriend(address, account)
            return account
        finally:
            free = FREE_FAILURES if name.casefold() in self._seen else _FREE_FAILURES_AT_FIRST
            pause = PACE_SECONDS if failures > free else 0
            asyncio.get_running_loop().call_later(pause, self._lines.leave, key)

    @asynccontextmanager
    async def hashing(self, address: str, patience_seconds: float) -> AsyncIterator[None]:
        """An address has one password hashed at a time, which leaves room for all others."""
        await self._enter(address, patience_seconds)
        try:
            yield
        finally:
            self._lines.leave(address)

    async def _enter(self, key: Hashable, patience_seconds: float) -> None:
        try:
            async with asyncio.timeout(patience_seconds):
                await self._lines.enter(key)
        except TimeoutError as error:
            # Not 429, on which a reconchess client forfeits.
            raise Refusal("unavailable", "Too many sign-ins from your address at once. Try again.") from error

    def _count_failure(self, key: Hashable) -> int:
        now = time.monotonic()
        failures, at = self._failures.get(key, (0, now))
        failures = failures + 1 if now - at < _FORGET_SECONDS else 1
        _remember(self._failures, key, (failures, now))
        return failures


def _remember(memory: dict[Hashable, _Value], key: Hashable, value: _Value) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > _MAX_REMEMBERED:
        del memory[next(iter(memory))]
