"""A league's hosting settings, as the sandbox takes them."""

from dataclasses import replace
from pathlib import Path

from arena.hosting.settings import Hosting, Software
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.limits import Limits
from arena_client.submissions.manifest import LeagueCommands
from arena_client.submissions.rules import MB, ArchiveLimits


def environment_of(software: Software) -> Environment:
    """Blocks on the environment's Python, and raises `SandboxUnavailable` if that does not run."""
    found = Environment.at(Path(software.environment)) if software.environment else Environment.default()
    return replace(found, mounts=tuple(map(Path, software.mounts)), package_source=software.packages)


def commands_of(hosting: Hosting) -> LeagueCommands:
    return LeagueCommands(hosting.run, hosting.build)


def limits_of(hosting: Hosting) -> Limits:
    return Limits(
        memory_bytes=hosting.memory_mb * MB,
        scratch_bytes=hosting.scratch_mb * MB,
        processes=hosting.processes,
        output_bytes=hosting.output_kb * 1024,
        build_seconds=hosting.build_seconds,
        package_bytes=hosting.packages_mb * MB,
        # The server held the submission to the league's limits, which may have been lowered since.
        archive=ArchiveLimits(
            max(hosting.packed_mb * MB, ArchiveLimits.packed_bytes),
            max(hosting.unpacked_mb * MB, ArchiveLimits.unpacked_bytes),
            max(hosting.files, ArchiveLimits.files),
        ),
    )
