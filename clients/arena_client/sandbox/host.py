"""The sandbox, as a runner uses it."""

import asyncio
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Literal

from arena_client.sandbox import bubblewrap, cgroups, layout
from arena_client.sandbox.advice import advice_for
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.installer import find_uv
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.mounts import check_mounts
from arena_client.sandbox.orders import Order
from arena_client.sandbox.outcomes import BuildFailed, SandboxReport, SandboxUnavailable
from arena_client.sandbox.packages import PackageSet, PackageStore
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.sandbox.start_failures import explain_failure
from arena_client.sandbox.supervisor_handle import SupervisorHandle, receive
from arena_client.sandbox.template_handle import TemplateHandle
from arena_client.submissions.archive import unpack, unpack_verbatim
from arena_client.submissions.manifest import Manifest
from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission

_DEFAULT_LIMITS = Limits()
_LONGEST_GAME_NAME = 200


@dataclass(frozen=True)
class Build:
    """A submission that is ready to play, for as long as its `Sandbox` is open."""

    folder: Path
    manifest: Manifest
    output: str = ""
    uses_reconchess: bool = False
    packages: PackageSet | None = None

    def order(self, task: Literal["build", "load", "play"], cores: list[int], limits: Limits) -> Order:
        command = self.manifest.build if task == "build" else self.manifest.run
        packages = self.packages.folder.name if self.packages else ""
        return Order(self.folder.name, command or "", task, cores, limits, packages)

    async def advice(self, report: SandboxReport) -> str:
        """What its author can do about the bot's failure."""
        return await asyncio.to_thread(advice_for, report, self.folder, self.manifest.run)

    def discard(self) -> None:
        """Remove its files, which no game may still be using. Blocks on the disk."""
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.packages:
            self.packages.release()


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []


class Sandbox:
    """One environment's sandbox, for any number of builds and games at once. Use it with `async with`.

    Entering it tries it out, and raises `SandboxUnavailable` with the remedy if it does not work.
    """

    def __init__(
        self,
        folder: Path | None = None,
        environment: Environment | None = None,
        *,
        hidden: Iterable[Path] = (),
        cgroup: Path | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """Builds are kept in a temporary folder, made inside `folder` if one is given.

        `hidden` names files and folders that bots must not see even if they lie in the environment.
        `cgroup` is a delegated cgroup, if not the one that this process is in.
        `variables` are added to every bot's environment.
        """
        self.environment = environment or Environment.default()
        self._parent = folder
        self._hidden = list(hidden)
        self._cgroup = cgroup or cgroups.delegated_cgroup()
        self._variables = dict(variables or {})

    async def __aenter__(self) -> "Sandbox":
        bubblewrap.find_bubblewrap()
        if self.environment.package_source:
            find_uv()
        check_mounts(self.environment.mounts, [*self._hidden, *filter(None, [self._parent])])
        if self._parent is not None:
            self._parent.mkdir(parents=True, exist_ok=True)
        # The outer folder keeps the machine's other users out. The sandbox's user has to enter the inner one.
        self._folder = Path(tempfile.mkdtemp(prefix="arena-sandbox-", dir=self._parent)).resolve()
        self._builds = self._folder / "builds"
        self._builds.mkdir()
        self._builds.chmod(0o711)
        self.packages = PackageStore(self._builds, self.environment)
        hidden = [*self._hidden, self._parent or self._folder]
        command = bubblewrap.template_command(self.environment, self._builds, hidden)
        variables = bubblewrap.variables(self.environment) | self._variables
        self.template = TemplateHandle(command, variables, self._cgroup)
        # reconchess is slow to import, and makes every fork dearer. This one starts only if a bot needs it.
        command = [*command, "arena_client.rbc.player_driver"]
        self.reconchess_template = TemplateHandle(command, variables, self._cgroup)
        try:
            if self._cgroup is not None:
                cgroups.prepare(self._cgroup)
            await self._try_out()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await asyncio.gather(self.template.close(), self.reconchess_template.close())
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            if self._cgroup is not None:
                cgroups.remove_unused(self._cgroup)

    async def build(
        self,
        archive: Path,
        core: int,
        limits: Limits = _DEFAULT_LIMITS,
        switch: PauseSwitch | None = None,
        pins: str | None = None,
    ) -> Build:
        """Unpack a submission, install its packages, and run its build command if it has one.

        Without `pins` from `packages.pin`, its requirements are pinned now.
        `BadSubmission` and `BuildFailed` are the author's to mend, and `SandboxUnavailable` is not.
        """
        switch = switch or PauseSwitch()
        await switch.until_running()
        try:
            with self._new_folder() as source, ExitStack() as on_failure:
                manifest = await asyncio.to_thread(unpack, archive, source, limits.archive)
                uses_reconchess = await asyncio.to_thread(_mentions_reconchess, source, manifest)
                await asyncio.to_thread(_hand_over, source)
                pins = await self.packages.pin(archive, core, limits) if pins is None else pins
                packages = await self.packages.install(pins, core, limits) if pins else None
                build = Build(source, manifest, "", uses_reconchess, packages)
                on_failure.callback(build.discard)
                if manifest.build is not None:
                    folder, output = await self._build(
                        build.order("build", [core], limits.for_build()), switch
                    )
                    build = replace(build, folder=folder, output=output)
                    await asyncio.to_thread(shutil.rmtree, source, ignore_errors=True)
                on_failure.pop_all()
                return build
        except OSError as error:
            raise SandboxUnavailable(f"The submission cannot be unpacked here: {error}") from error

    async def load(
        self, build: Build, core: int, limits: Limits = _DEFAULT_LIMITS
    ) -> tuple[str | None, SandboxReport]:
        """Load the bot and play nothing. Returns the game that it says it plays, if any, and the report."""
        with tempfile.TemporaryFile(dir=self._folder) as answer:
            report = await self._run(build.order("load", [core], limits), answer)
            answer.seek(0)
            return answer.read(_LONGEST_GAME_NAME).decode(errors="replace") or None, report

    async def _build(self, order: Order, switch: PauseSwitch) -> tuple[Path, str]:
        """Returns the folder of what the build command made, and its output."""
        limits = order.limits
        allowed = ArchiveLimits(unpacked_bytes=limits.scratch_bytes, files=2 * limits.archive.files)
        with tempfile.NamedTemporaryFile(dir=self._folder) as product, self._new_folder() as folder:
            await switch.until_running()
            report = await self._run(order, product, switch)
            if report.failure:
                source = self._builds / order.folder
                raise BuildFailed(report, await asyncio.to_thread(advice_for, report, source, order.command))
            await switch.until_running()
            try:
                await asyncio.to_thread(unpack_verbatim, Path(product.name), folder, allowed)
                await asyncio.to_thread(_hand_over, folder)
            except BadSubmission as error:
                failure = f"left files that cannot be kept. {str(error).rstrip('.')}"
                raise BuildFailed(
                    SandboxReport(failure, output=report.output), "End the build by removing them."
                ) from None
        return folder, report.output

    async def _run(
        self, order: Order, product: IO[bytes], switch: PauseSwitch | None = None
    ) -> SandboxReport:
        """Carry out the order, and write all that comes over the link to `product`."""
        most_bytes = order.limits.scratch_bytes + 64 * MB  # With room for the files' names.
        supervisor = SupervisorHandle(switch)

        async def keep_product(link: socket.socket) -> None:
            while data := await receive(link):
                product.write(data)
                if product.tell() > most_bytes:
                    supervisor.stop()
                    break
                await asyncio.sleep(0)
            product.flush()

        report = await supervisor.supervise(self.template, order, keep_product)
        return report.held_to(order.limits, "scratch" if product.tell() > most_bytes else None)

    async def _try_out(self) -> None:
        with self._new_folder() as empty, tempfile.TemporaryFile(dir=self._folder) as product:
            command = f"! test -w {layout.SOURCE} || echo writable"
            order = Order(empty.name, command, "build", usable_cores()[:1], _DEFAULT_LIMITS)
            report = await self._run(order, product)
        empty.rmdir()
        if report.failure:
            raise explain_failure(report.output or f"a trial {report.failure}")
        self.has_overlays = "writable" in report.output
        """Without them, a bot's folder is read-only."""

    @contextmanager
    def _new_folder(self) -> Iterator[Path]:
        """A folder among the builds, which stays unless the block fails."""
        folder = Path(tempfile.mkdtemp(dir=self._builds))
        folder.chmod(0o755)
        try:
            yield folder
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise


def _hand_over(folder: Path) -> None:
    """Make the files the sandbox's user's, since a bot can change its copy of no others."""
    owner = (layout.NOBODY, layout.NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in folder.rglob("*"):
        os.chown(path, *owner)


def _mentions_reconchess(folder: Path, manifest: Manifest) -> bool:
    """A guess, which affects only how quickly the bot starts."""
    if manifest.run.startswith(("uci:", "exec:")):
        return False
    scripts = (path for path in folder.rglob("*.py") if path.is_file() and path.stat().st_size < MB)
    return "reconchess" in manifest.run or any(b"reconchess" in path.read_bytes() for path in scripts)


async def probe(environment: Environment | None = None) -> None:
    """Raise `SandboxUnavailable`, which says how to mend it, unless a sandbox works on this machine."""
    async with Sandbox(environment=environment):
        pass
