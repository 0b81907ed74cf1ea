"""What all of a runner's leagues and jobs share."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from arena.hosting.disk_space import spare_bytes
from arena.hosting.sandbox_limits import environment_of
from arena.hosting.settings import Software
from arena.runner.build_cache import BuildCache
from arena.runner.lending import CoreLender
from arena.runner.server_api import RunnerApi
from arena_client.sandbox.host import Sandbox
from arena_client.sandbox.outcomes import SandboxUnavailable


@dataclass(slots=True)
class Machine:
    """A runner's cores, builds and sandboxes. The sandboxes close with `cleanup`."""

    name: str
    folder: Path
    hidden: Sequence[Path]
    api: RunnerApi
    lender: CoreLender
    cleanup: AsyncExitStack
    builds: BuildCache = field(default_factory=BuildCache)
    signalled_at: float = -math.inf
    """When it was told to stop, by the event loop's clock."""
    _sandboxes: dict[Software, Sandbox] = field(default_factory=dict)
    _opening: dict[Software, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    async def sandbox(self, software: Software) -> Sandbox:
        """The one for what a league names. Raises `SandboxUnavailable`, with the remedy."""
        async with self._opening[software]:
            if software not in self._sandboxes:
                found = await asyncio.to_thread(environment_of, software)
                sandbox = Sandbox(self.folder, found, hidden=self.hidden)
                self._sandboxes[software] = await self.cleanup.enter_async_context(sandbox)
        return self._sandboxes[software]

    async def check_disk(self) -> None:
        """Make room by dropping unused builds. Raises `SandboxUnavailable` if the disk is still full."""
        if (spare := spare_bytes(self.folder)) < 0:
            await self.builds.trim(-spare)
            if spare_bytes(self.folder) < 0:
                raise SandboxUnavailable(
                    f"The disk of {self.folder.parent} is nearly full. Make room, or set TMPDIR to another."
                )
