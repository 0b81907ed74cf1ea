"""Has the kernel limit a bot's memory, where a cgroup (version 2) is delegated to this process."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from arena_client.sandbox.outcomes import SandboxUnavailable

_ROOT = Path("/sys/fs/cgroup")
_OWN_LEAF = "arena"


def delegated_cgroup() -> Path | None:
    """This process's cgroup, if systemd has marked it as delegated and it can limit memory."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            if sys.platform == "linux" and line.startswith("0::/"):
                own = _ROOT / line.removeprefix("0::/")
                own = own.parent if own.name == _OWN_LEAF else own
                has_memory = "memory" in (own / "cgroup.controllers").read_text().split()
                if has_memory and os.access(own, os.W_OK) and os.getxattr(own, "user.delegate") == b"1":
                    return own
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


class BotCgroup:
    def __init__(self, parent: Path, memory_bytes: int) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="bot-", dir=parent))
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

    def remove(self) -> None:
        with suppress(OSError):
            self._folder.rmdir()
