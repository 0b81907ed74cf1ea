"""What a submission may hold."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from arena_client.errors import ClientError

MB = 1 << 20
ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
_LONGEST_PATH = 1024
_LONGEST_NAME = 255
_DEEPEST = 40
_SEND_LESS = "Leave out what the bot does not need, or ask an admin of the server to raise hosting"


def _send_less(excess: str, setting: str) -> "BadSubmission":
    return BadSubmission(f"The submission {excess}. {_SEND_LESS}.{setting}.")


class BadSubmission(ClientError):
    """The files cannot be accepted. The message tells their author why."""


@dataclass(frozen=True)
class ArchiveLimits:
    packed_bytes: int = 100 * MB
    unpacked_bytes: int = 500 * MB
    files: int = 10_000

    def check_packed(self, size: int) -> None:
        if size > self.packed_bytes:
            raise _send_less(f"is larger than {self.packed_bytes / MB:g} MB when packed", "packed_mb")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise _send_less(f"is larger than {self.unpacked_bytes / MB:g} MB unpacked", "unpacked_mb")

    def check_count(self, count: int, things: str = "files") -> None:
        if count > self.files:
            raise _send_less(f"has more than {self.files:,} {things}", "files")


DEFAULT_LIMITS = ArchiveLimits()


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES) and os.path.isfile(path)  # noqa: PTH113 (never raises)


def plain_path(name: str) -> str:
    """The path with forward slashes and no `.` parts. Raises `BadSubmission` if it leaves its folder."""
    shown = repr(name[:200])
    slashed = name.replace("\\", "/")  # Some Windows programs write these into zips.
    parts = [part for part in slashed.split("/") if part not in ("", ".")]
    if slashed.startswith("/") or ".." in parts or any(part[1:2] == ":" for part in parts):
        raise BadSubmission(
            f"The path {shown} leaves the submission's folder. Pack it from inside that folder."
        )
    if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in name):
        raise BadSubmission(f"The path {shown} has a character that cannot be in a file's name. Rename it.")
    too_long = len(name.encode()) > _LONGEST_PATH or any(len(part.encode()) > _LONGEST_NAME for part in parts)
    if too_long or len(parts) > _DEEPEST:
        raise BadSubmission(f"The path {shown} is too long. Shorten it.")
    return "/".join(parts)


def check_tree(paths: Collection[str], limits: ArchiveLimits) -> None:
    """Refuse files that are too many, or that cannot all exist at once."""
    limits.check_count(len(paths))
    files: set[str] = set()
    folders: set[str] = set()
    for path in paths:
        if path in files:
            raise BadSubmission(f"The submission has two files called {path}. Rename one.")
        files.add(path)
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
        limits.check_count(len(folders), "folders")
    if both := files & folders:
        raise BadSubmission(f"The submission has both a file and a folder called {min(both)}. Rename one.")


def not_a_file(path: str, *, is_link: bool) -> BadSubmission:
    if is_link:
        return BadSubmission(f"{path} is a link. Put a copy of what it points to in its place.")
    return BadSubmission(f"{path} is a device, a pipe or a socket. Remove it.")
