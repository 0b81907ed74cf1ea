"""How a game or a build in the sandbox ends."""

from dataclasses import dataclass, replace

from arena_client.errors import ClientError
from arena_client.sandbox.limits import LimitName, Limits


class SandboxUnavailable(ClientError):
    """The sandbox could not start, or was ended from outside. This is never the bot's doing."""


@dataclass(frozen=True)
class SandboxReport:
    failure: str | None = None
    """What went wrong, continuing "the bot ..." or "the build ...". None if it finished or was stopped."""
    limit: LimitName | None = None
    traceback: str = ""
    output: str = ""
    """The beginning and end of standard output and standard error, with a line for what was left out."""
    peak_memory_bytes: int = 0
    cpu_seconds: float = 0.0

    def held_to(self, limits: Limits, passed: LimitName | None) -> "SandboxReport":
        """The report in which any limit that was passed outranks the failure that it led to."""
        limit = self.limit or passed
        return replace(self, failure=limits.describe_passing(limit), limit=limit) if limit else self


class BuildFailed(ClientError):
    """The submission's build command failed, or passed a limit."""

    def __init__(self, report: SandboxReport, advice: str = "") -> None:
        super().__init__(f"The build {report.failure}.")
        self.report = report
        self.advice = advice


def storable(text: str) -> str:
    """The text without what UTF-8 or a database cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "?")
