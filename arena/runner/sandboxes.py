"""A runner's sandboxes, one for each environment that a league names."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from arena_client.sandbox.environment import Environment
from arena_client.sandbox.host import Sandbox


class Sandboxes:
    def __init__(self, folder: Path, hidden: Sequence[Path], cleanup: AsyncExitStack) -> None:
        self._folder = folder
        self._hidden = hidden
        self._cleanup = cleanup
        self._open: dict[str, Sandbox] = {}
        self._opening = asyncio.Lock()

    async def of(self, environment: str) -> Sandbox:
        """Raises `SandboxUnavailable`, which says how to mend it."""
        if environment not in self._open:
            async with self._opening:
                if environment not in self._open:
                    found = (
                        await asyncio.to_thread(Environment.at, Path(environment)) if environment else None
                    )
                    sandbox = Sandbox(self._folder, found, hidden=self._hidden)
                    self._open[environment] = await self._cleanup.enter_async_context(sandbox)
        return self._open[environment]
