"""Has the kernel limit a bot's memory, where a cgroup (version 2) is delegated to this process."""

import asyncio
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from arena_client.sandbox.outcomes import SandboxUnavailable

_ROOT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_OWN_LEAF = "arena"
_in_use: set[Path] = set()


def delegated_cgroup() -> Path | None:
    """This process's cgroup, if systemd has marked it as delegated and it can limit memory."""
    with suppress(OSError):
        if sys.platform == "linux" and (own := _own_cgroup()):
            has_memory = "memory" in (own / "cgroup.controllers").read_text().split()
            if has_memory and os.access(own, os.W_OK) and os.getxattr(own, "user.delegate") == b"1":
                return own
    return None


def is_killed_as_a_group() -> bool:
    """Whether the kernel ends this process together with any bot that uses up their cgroup's memory."""
    with suppress(OSError):
        if own := _own_cgroup():
            return (own / "memory.oom.group").read_text().strip() == "1"
    return False


def _own_cgroup() -> Path | None:
    for line in _MEMBERSHIP.read_text().splitlines():
        if line.startswith("0::/"):
            own = _ROOT / line.removeprefix("0::/")
            return own.parent if own.name == _OWN_LEAF else own
    return None


def prepare(parent: Path) -> None:
    """Move the cgroup's processes into a child, as the kernel demands before children can have limits."""
    leaf = parent / _OWN_LEAF
    try:
        leaf.mkdir(exist_ok=True)
        for pid in (parent / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                (leaf / "cgroup.procs").write_text(pid)
        (parent / "cgroup.subtree_control").write_text("+memory")
    except OSError as error:
        raise SandboxUnavailable(f"The cgroup {parent} cannot be used: {error}") from error
    remove_unused(parent)


def remove_unused(parent: Path) -> None:
    """Remove the cgroups that this process has finished with, and those of processes that are gone."""
    for folder in set(parent.glob("bot-*")) - _in_use:
        maker = folder.name.split("-")[1]
        if maker == str(os.getpid()) or not Path("/proc", maker).exists():
            with suppress(OSError):  # Its processes are still ending, so it is left for the next time.
                folder.rmdir()


class BotCgroup:
    def __init__(self, parent: Path, memory_bytes: int) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix=f"bot-{os.getpid()}-", dir=parent))
        _in_use.add(self._folder)
        (self._folder / "memory.max").write_text(str(memory_bytes))
        (self._folder / "memory.oom.group").write_text("1")
        with suppress(OSError):  # A kernel that does not count swap has no such file.
            (self._folder / "memory.swap.max").write_text("0")

    def open_entrance(self) -> int:
        """A descriptor to which a process writes "0" to join."""
        return os.open(self._folder / "cgroup.procs", os.O_WRONLY | os.O_CREAT)

    def ran_out_of_memory(self) -> bool:
        with suppress(FileNotFoundError):
            counts = dict(line.split() for line in (self._folder / "memory.events").read_text().splitlines())
            return counts["oom"] != "0" and counts["oom_kill"] != "0"
        return False

    def remove(self, tries: int = 60) -> None:
        """A game that was called off still has processes for a moment, so this may try again later."""
        _in_use.discard(self._folder)
        remove_unused(self._folder.parent)
        if tries > 1 and self._folder.exists():
            asyncio.get_running_loop().call_later(1, self.remove, tries - 1)
