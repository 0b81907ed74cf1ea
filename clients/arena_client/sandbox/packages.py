"""The packages that submissions ask for: pinned once, and installed once for all that have the same pins."""

import asyncio
import re
import shutil
import tempfile
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from packaging.requirements import Requirement

from arena_client.sandbox.environment import Environment
from arena_client.sandbox.installer import run_uv, size_of
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import SandboxUnavailable
from arena_client.submissions.requirements import read_requirements, unmet
from arena_client.submissions.rules import BadSubmission

_LONGEST_PINS = 1 << 19
_PINS = re.compile(r"([a-z0-9][a-z0-9-]*==[\w.+!-]+( --hash=sha\d+:[0-9a-f]+)+\n)*", re.ASCII)
_RESOLVE = ["compile", "-", "--generate-hashes", "--no-header", "--no-annotate", "--constraint", "bounds.txt"]
_INSTALL = ["install", "-r", "-", "--require-hashes", "--no-deps", "--compile-bytecode"]


@dataclass(eq=False)
class PackageSet:
    """Installed packages, which are removed when the last build that has them is discarded."""

    folder: Path
    size: int
    _users: int = 1
    _counting = threading.Lock()

    def share(self) -> bool:
        """Add a user, unless it has been removed."""
        with self._counting:
            self._users += bool(self._users)
            return bool(self._users)

    def release(self) -> None:
        """Blocks on the disk."""
        with self._counting:
            self._users -= 1
            is_unused = not self._users
        if is_unused:
            shutil.rmtree(self.folder, ignore_errors=True)


class PackageStore:
    """One environment's sets of packages. Pins are lines of a name, a version and its wheels' hashes."""

    def __init__(self, folder: Path, environment: Environment) -> None:
        self._folder = folder
        self._environment = environment
        self._sets: WeakValueDictionary[str, PackageSet] = WeakValueDictionary()
        self._installing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def pin(self, archive: Path, core: int, limits: Limits) -> str:
        """The pins for a submission's requirements, which are empty if nothing is to be installed."""
        environment = self._environment
        if not environment.package_source:
            return ""  # The bot may work with what is there. If not, its check names what it lacks.
        wanted = await asyncio.to_thread(read_requirements, archive, environment.python_version)
        missing = unmet(wanted, await asyncio.to_thread(environment.packages))
        if len(missing) < len(wanted):
            with suppress(BadSubmission):  # The source need not have what the environment has.
                return await self._resolve(wanted, wanted, core, limits)
        return await self._resolve(missing, wanted, core, limits) if missing else ""

    async def install(self, pins: str, core: int, limits: Limits) -> PackageSet:
        """The set with those pins, which the caller must release."""
        if not _PINS.fullmatch(pins):
            raise SandboxUnavailable("The list of the submission's pinned packages is damaged.")
        if not self._environment.package_source:
            raise BadSubmission(
                "The bot has packages of its own. Ask an admin to set hosting.packages again."
            )
        async with self._installing.setdefault(pins, asyncio.Lock()):
            if (known := self._sets.get(pins)) and known.share():
                return known
            async with self._work_folder() as work:
                target = work / "packages"
                await run_uv(
                    [*_INSTALL, "--target", str(target)], pins, work, self._environment, core, limits
                )
                size = await asyncio.to_thread(size_of, target)
                made = self._sets[pins] = PackageSet(target.rename(f"{work}-packages"), size)
            return made

    async def _resolve(
        self, wanted: Iterable[Requirement], bounds: Iterable[Requirement], core: int, limits: Limits
    ) -> str:
        async with self._work_folder() as work:
            (work / "bounds.txt").write_text("".join(f"{each.name}{each.specifier}\n" for each in bounds))
            found = await run_uv(_RESOLVE, "\n".join(map(str, wanted)), work, self._environment, core, limits)
        pins = re.sub(r" \\\n +", " ", found)
        if len(pins) > _LONGEST_PINS or not _PINS.fullmatch(pins):
            raise BadSubmission("The packages in requirements.txt cannot all be pinned. List fewer.")
        return pins

    @asynccontextmanager
    async def _work_folder(self) -> AsyncIterator[Path]:
        work = Path(tempfile.mkdtemp(dir=self._folder))
        try:
            yield work
        finally:
            await asyncio.to_thread(shutil.rmtree, work, ignore_errors=True)
