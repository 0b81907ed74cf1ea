"""Keeps the builds that were used last, by the hash of their code."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena_client.sandbox.host import Build
from arena_client.sandbox.pause_switch import PauseSwitch

_MOST_BYTES = 4 << 30
_MOST_BUILDS = 1000
_LOOK_SECONDS = 0.1


@dataclass(slots=True)
class _Entry:
    build: Build | None = None
    size: int = 0
    users: int = 0
    builders: list[PauseSwitch] = field(default_factory=list)
    built: asyncio.Event = field(default_factory=asyncio.Event)


class BuildCache:
    """A runner's builds, of which it drops the longest unused when they take too much room."""

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._entries: dict[Hashable, _Entry] = {}
        """The one that was used longest ago comes first."""

    @asynccontextmanager
    async def using(
        self, key: Hashable, make: Callable[[], Awaitable[Build]], switch: PauseSwitch
    ) -> AsyncIterator[Build]:
        """The build, which is kept at least until its last user is done.

        It is made once however many ask, except that nobody waits for a builder that is paused.
        """
        entry = self._entries[key] = self._entries.pop(key, _Entry())
        entry.users += 1
        try:
            while entry.build is None:
                if switch.is_paused or not all(each.is_paused for each in entry.builders):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(entry.built.wait(), _LOOK_SECONDS)
                else:
                    await self._make(entry, make, switch)
            yield entry.build
        finally:
            entry.users -= 1
            if entry.build is None and not entry.users:
                del self._entries[key]

    async def _make(self, entry: _Entry, make: Callable[[], Awaitable[Build]], switch: PauseSwitch) -> None:
        entry.builders.append(switch)
        try:
            build = await make()
        finally:
            entry.builders.remove(switch)
        if entry.build is not None:
            await asyncio.to_thread(build.discard)
            return
        entry.build = build
        entry.built.set()
        entry.size = await asyncio.to_thread(_size, build.folder)
        await self.trim()

    async def trim(self, lacking: int = 0) -> None:
        """Drop unused builds down to the limit, and further if the disk is `lacking` that many bytes."""
        builds = (entry.build for entry in self._entries.values() if entry.build)
        sharers = Counter(build.packages for build in builds if build.packages)
        size = sum(entry.size for entry in self._entries.values()) + sum(each.size for each in sharers)
        most, dropped = min(self._most_bytes, size - lacking), []
        for key, entry in list(self._entries.items()):
            is_full = size > most or len(self._entries) > _MOST_BUILDS
            if is_full and entry.build and not entry.users:
                size -= self._entries.pop(key).size
                dropped.append(entry.build)
                if packages := entry.build.packages:
                    sharers[packages] -= 1
                    size -= 0 if sharers[packages] else packages.size
        if dropped:
            await asyncio.to_thread(list, map(Build.discard, dropped))


def _size(folder: Path) -> int:
    return sum(512 * path.lstat().st_blocks for path in folder.rglob("*"))
