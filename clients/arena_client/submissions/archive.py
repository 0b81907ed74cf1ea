"""Packs, checks and unpacks submissions. Each function blocks, and raises `BadSubmission`."""

import hashlib
import stat
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from arena_client.submissions.completing import completed
from arena_client.submissions.manifest import (
    LONGEST_MANIFEST,
    MANIFEST_NAME,
    NO_COMMANDS,
    LeagueCommands,
    Manifest,
    read_manifest,
)
from arena_client.submissions.rules import (
    DEFAULT_LIMITS,
    MB,
    ArchiveLimits,
    BadSubmission,
    check_tree,
    is_archive,
)
from arena_client.submissions.sources import Listing, Member, list_file, list_folder, list_zip
from arena_client.submissions.tars import list_tar

_PROGRAM_STARTS = (b"#!", b"\x7fELF")
_UNIX = 3
OWN_LIMITS = ArchiveLimits(unpacked_bytes=20_000 * MB, files=200_000)


@dataclass(frozen=True)
class ArchiveSummary:
    sha256: str
    packed_bytes: int
    manifest: Manifest
    files: dict[str, int]
    """Each file's path and size, in order of path."""
    left_out: list[str]


def pack(
    source: Path,
    archive: Path,
    limits: ArchiveLimits = DEFAULT_LIMITS,
    commands: LeagueCommands = NO_COMMANDS,
) -> ArchiveSummary:
    """Write a file, a folder, zip or tar to `archive`. Only the files' paths and contents affect the hash."""
    try:
        with _list(source, limits) as found:
            listing = completed(_checked(found, limits), commands)
            manifest = _manifest(listing := _checked(listing, limits))
            try:
                files = _write_zip(listing.members, archive, limits)
            except BaseException:
                archive.unlink(missing_ok=True)
                raise
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise BadSubmission(f"Cannot open {error.filename}: {error.strerror}.") from None
    return ArchiveSummary(_sha256(archive), archive.stat().st_size, manifest, files, listing.left_out)


def unpack(archive: Path, folder: Path, limits: ArchiveLimits = DEFAULT_LIMITS) -> Manifest:
    """Unpack a zip from anyone into an empty or new folder. After a failure, the caller removes it."""
    limits.check_packed(archive.stat().st_size)
    with list_zip(archive) as found:
        manifest = _manifest(listing := _checked(found, limits))
        _write_folder(listing.members, folder, limits)
    return manifest


def unpack_own(archive: Path, folder: Path) -> None:
    """Unpack the user's own zip or tar, to run it on this machine. A hosted bot's sizes do not bind it."""
    with _list(archive, OWN_LIMITS) as found:
        _manifest(listing := completed(_checked(found, OWN_LIMITS), NO_COMMANDS))
        _write_folder(listing.members, folder, OWN_LIMITS)


def unpack_verbatim(archive: Path, folder: Path, limits: ArchiveLimits) -> None:
    """Unpack what a build made, which needs no manifest and of which nothing is left out."""
    with list_zip(archive, keep_clutter=True) as listing:
        check_tree([member.path for member in listing.members], limits)
        _write_folder(listing.members, folder, limits)


class _Reader:
    """Counts the bytes that really come out, whatever sizes were claimed."""

    def __init__(self, limits: ArchiveLimits) -> None:
        self._limits = limits
        self._total = 0

    def chunks(self, member: Member) -> Iterator[bytes]:
        with member.open() as file:
            while chunk := file.read(MB):
                self._total += len(chunk)
                self._limits.check_unpacked(self._total)
                yield chunk


def _list(source: Path, limits: ArchiveLimits) -> AbstractContextManager[Listing]:
    if not source.exists():
        raise BadSubmission(f"There is no file or folder {source}.")
    if source.is_dir():
        return nullcontext(list_folder(source, limits))
    if source.suffix.lower() == ".zip" and source.is_file():
        return list_zip(source)
    if is_archive(source):
        return list_tar(source, limits)
    return nullcontext(list_file(source))


def _checked(found: Listing, limits: ArchiveLimits) -> Listing:
    listing = found.unwrapped()
    paths = [member.path for member in listing.members]
    if not paths:
        raise BadSubmission("The submission has no files. See that .gitignore does not leave them all out.")
    check_tree(paths, limits)
    limits.check_unpacked(sum(member.claimed_size for member in listing.members))
    return listing


def _manifest(listing: Listing) -> Manifest:
    paths = [member.path for member in listing.members]
    if MANIFEST_NAME not in paths:
        return read_manifest(None, paths)
    with listing.members[paths.index(MANIFEST_NAME)].open() as file:
        return read_manifest(file.read(LONGEST_MANIFEST + 1), paths)


def _write_zip(members: list[Member], archive: Path, limits: ArchiveLimits) -> dict[str, int]:
    reader = _Reader(limits)
    with archive.open("wb") as file, zipfile.ZipFile(file, "w") as packed:
        for member in members:
            entry = zipfile.ZipInfo(member.path)
            entry.compress_type, entry.create_system = zipfile.ZIP_DEFLATED, _UNIX
            with member.open() as original:
                entry.external_attr = (stat.S_IFREG | _mode(original.read(4))) << 16
            with packed.open(entry, "w") as inside:
                for chunk in reader.chunks(member):
                    inside.write(chunk)
                    limits.check_packed(file.tell())
    limits.check_packed(archive.stat().st_size)
    return {entry.filename: entry.file_size for entry in packed.infolist()}


def _write_folder(members: list[Member], folder: Path, limits: ArchiveLimits) -> None:
    reader = _Reader(limits)
    folder.mkdir(parents=True, exist_ok=True)
    # Whatever the umask, since the sandbox may run as another user.
    folder.chmod(0o755)
    for member in members:
        target = folder / member.path
        for parent in reversed(Path(member.path).parents):
            if not (folder / parent).is_dir():
                (folder / parent).mkdir()
                (folder / parent).chmod(0o755)
        try:
            file = target.open("x+b")
        except FileExistsError:
            raise BadSubmission(f"The submission has two files called {member.path}. Rename one.") from None
        with file:
            file.writelines(reader.chunks(member))
            file.seek(0)
            target.chmod(_mode(file.read(4)))


def _mode(start: bytes) -> int:
    """Programs are known by their contents, because Windows and many zips have no executable bit."""
    return 0o755 if start.startswith(_PROGRAM_STARTS) else 0o644


def _sha256(archive: Path) -> str:
    digest = hashlib.sha256()
    with archive.open("rb") as file:
        while chunk := file.read(MB):
            digest.update(chunk)
    return digest.hexdigest()
