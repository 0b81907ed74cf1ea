"""How a game or a build in the sandbox ends."""

from dataclasses import dataclass

from arena_client.errors import ClientError
from arena_client.sandbox.limits import LimitName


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


class BuildFailed(ClientError):
    """The submission's build command failed, or passed a limit."""

    def __init__(self, report: SandboxReport) -> None:
        super().__init__(f"The build {report.failure}.")
        self.report = report
