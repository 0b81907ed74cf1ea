"""Keeps the builds that were used last, by the hash of their code."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from arena_client.sandbox.host import Build

_MOST_BYTES = 4 << 30
_MOST_BUILDS = 1000


@dataclass(slots=True)
class _Entry:
    build: Build | None = None
    size: int = 0
    users: int = 0
    building: asyncio.Lock = field(default_factory=asyncio.Lock)


class BuildCache:
    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._entries: dict[Hashable, _Entry] = {}
        """The one that was used longest ago comes first."""

    @asynccontextmanager
    async def using(self, key: Hashable, make: Callable[[], Awaitable[Build]]) -> AsyncIterator[Build]:
        """A build is made once however many ask, and is kept at least until its last user is done."""
        entry = self._entries[key] = self._entries.pop(key, _Entry())
        entry.users += 1
        try:
            async with entry.building:
                if entry.build is None:
                    entry.build = await make()
                    entry.size = await asyncio.to_thread(_size, entry.build.folder)
                    await self._trim()
            yield entry.build
        finally:
            entry.users -= 1
            if entry.build is None and not entry.users:
                del self._entries[key]

    async def _trim(self) -> None:
        size, dropped = sum(entry.size for entry in self._entries.values()), []
        for key, entry in list(self._entries.items()):
            if (
                (size > self._most_bytes or len(self._entries) > _MOST_BUILDS)
                and entry.build
                and not entry.users
            ):
                size -= self._entries.pop(key).size
                dropped.append(entry.build)
        if dropped:
            await asyncio.to_thread(list, map(Build.discard, dropped))


def _size(folder: Path) -> int:
    return sum(512 * path.lstat().st_blocks for path in folder.rglob("*"))
