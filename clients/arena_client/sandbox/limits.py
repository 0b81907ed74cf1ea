"""What a bot may use."""

from dataclasses import dataclass, replace
from typing import Literal

from arena_client.submissions.rules import DEFAULT_LIMITS, MB, ArchiveLimits

LimitName = Literal["memory", "processes", "scratch", "time", "turn"]


@dataclass(frozen=True)
class Limits:
    memory_bytes: int = 1024 * MB
    """For all of a bot's processes together, with what it keeps in its scratch space."""
    scratch_bytes: int = 256 * MB
    scratch_files: int = 20_000
    processes: int = 128
    """Processes and threads."""
    output_bytes: int = 512 * 1024
    """How much is kept of the output's beginning, and how much of its end."""
    build_seconds: float = 600.0
    build_memory_bytes: int = 2048 * MB
    package_bytes: int = 2000 * MB
    archive: ArchiveLimits = DEFAULT_LIMITS

    def for_build(self) -> "Limits":
        """A build's limits. Its scratch space also holds the submission's folder."""
        return replace(
            self,
            memory_bytes=max(self.memory_bytes, self.build_memory_bytes),
            scratch_bytes=self.scratch_bytes + self.archive.unpacked_bytes,
            scratch_files=self.scratch_files + self.archive.files,
        )

    def describe_passing(self, limit: LimitName) -> str:
        """Words that continue "the bot ..." or "the build ..."."""
        if limit == "turn":
            return "kept running while it was stopped for another bot's turn"
        amount = {
            "memory": f"{self.memory_bytes / MB:,.0f} MB of memory",
            "processes": f"{self.processes} processes and threads",
            "scratch": f"{self.scratch_bytes / MB:,.0f} MB or {self.scratch_files:,} files of scratch space",
            "time": f"{self.build_seconds:g} seconds",
        }
        return f"passed its limit of {amount[limit]}"
