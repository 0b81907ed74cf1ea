"""Lists the files of a folder or a zip, without what does not belong in a submission."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from pathspec import GitIgnoreSpec

from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission, not_a_file, plain_path

_CLUTTER = {
    *(".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".cache", ".ipynb_checkpoints"),
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"),
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
}
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_LARGEST_INDEX = 8 * MB
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass(frozen=True)
class Member:
    path: str
    claimed_size: int
    open: Callable[[], IO[bytes]]


@dataclass
class Listing:
    members: list[Member] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def unwrapped(self) -> "Listing":
        """The same without the folders that hold everything else."""
        members = self.members
        while len({m.path.partition("/")[0] for m in members}) == 1 and all("/" in m.path for m in members):
            members = [replace(member, path=member.path.partition("/")[2]) for member in members]
        return Listing(sorted(members, key=lambda member: member.path), self.left_out)


def list_file(file: Path) -> Listing:
    if not file.is_file():
        raise not_a_file(file.name, is_link=False)
    return Listing([Member(plain_path(file.name), file.stat().st_size, partial(_open, file))])


def list_folder(top: Path, limits: ArchiveLimits) -> Listing:
    top = top.resolve()
    listing = Listing()

    def visit(folder: Path, ignores: list[tuple[Path, GitIgnoreSpec]]) -> None:
        ignores = [*_ignores(folder, ".gitignore"), *ignores]
        for entry in sorted(folder.iterdir()):
            path, status = entry.relative_to(top).as_posix(), entry.lstat()
            is_folder = stat.S_ISDIR(status.st_mode)
            is_environment = is_folder and any((entry / name).exists() for name in _ENVIRONMENT_MARKERS)
            if is_clutter(entry.name) or is_environment or _is_ignored(entry, is_folder, ignores):
                listing.left_out.append(path + "/" * is_folder)
            elif is_folder:
                plain_path(path)
                visit(entry, ignores)
            elif stat.S_ISREG(status.st_mode):
                listing.members.append(Member(plain_path(path), status.st_size, partial(_open, entry)))
                limits.check_count(len(listing.members))
            else:
                raise not_a_file(path, is_link=stat.S_ISLNK(status.st_mode))

    visit(top, _ignores_from_above(top))
    return listing


@contextmanager
def list_zip(file: Path, *, keep_clutter: bool = False) -> Iterator[Listing]:
    """The zip's files, which can be read inside the block. Damage met there is a `BadSubmission` too."""
    try:
        with _ZipReader(io.FileIO(file)) as reader, zipfile.ZipFile(reader) as archive:
            entries = [(plain_path(_name(entry)), entry) for entry in archive.infolist()]
            environments = set() if keep_clutter else _environments([path for path, _ in entries])
            members, left_out = [], set()
            for path, entry in entries:
                if not keep_clutter and (clutter := _clutter_above(path, environments)):
                    left_out.add(clutter)
                elif path and not entry.filename.endswith(("/", "\\")):
                    _check_entry(path, entry)
                    members.append(Member(path, entry.file_size, partial(archive.open, entry)))
            yield Listing(members, sorted(left_out))
    except _DAMAGE as error:
        raise BadSubmission(
            f"The file is not a zip, or is damaged: {str(error)[:200]}. Make it again."
        ) from None


class _ZipReader(io.BufferedReader):
    """Refuses an index of millions of entries, which `zipfile` would read in one call and then parse."""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        # Otherwise the system's refusal would pass for a fault of this machine.
        if whence == io.SEEK_SET and not 0 <= offset <= os.fstat(self.fileno()).st_size:
            raise zipfile.BadZipFile("it points outside itself")
        return super().seek(offset, whence)

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _LARGEST_INDEX:
            raise BadSubmission("The zip lists too many files. Leave out what the bot does not need.")
        return super().read(size)


def _check_entry(path: str, entry: zipfile.ZipInfo) -> None:
    kind = stat.S_IFMT(entry.external_attr >> 16)
    if kind not in (0, stat.S_IFREG):
        raise not_a_file(path, is_link=kind == stat.S_IFLNK)
    if entry.flag_bits & _ENCRYPTED:
        raise BadSubmission(f"{path} is encrypted. Make the zip without a password.")
    # zipfile puts no bound on the memory that the other methods take.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadSubmission(f"{path} is compressed in an unusual way. Make the zip with Deflate.")


def _name(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    try:
        return entry.filename.encode("cp437").decode()  # macOS writes UTF-8 without saying so.
    except UnicodeError:
        return entry.filename


def _environments(paths: list[str]) -> set[str]:
    """The folders that are virtual environments, unless one holds everything."""
    found = {
        path.partition(f"/{marker}")[0]
        for path in paths
        for marker in _ENVIRONMENT_MARKERS
        if f"/{marker}/" in f"{path}/"
    }
    tops = {path.partition("/")[0] for path in paths} - _CLUTTER
    return found - tops if len(tops) == 1 else found


def _clutter_above(path: str, environments: set[str]) -> str | None:
    so_far = ""
    for part in path.split("/"):
        so_far += part
        if is_clutter(part) or so_far in environments:
            return so_far
        so_far += "/"
    return None


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _ignores(folder: Path, name: str) -> list[tuple[Path, GitIgnoreSpec]]:
    file = folder / name
    if file.is_symlink() or not file.is_file():
        return []
    try:
        return [(folder, GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "replace").splitlines()))]
    except ValueError as error:
        raise BadSubmission(f"Cannot read {file}: {error}. Mend that line.") from None


def _ignores_from_above(top: Path) -> list[tuple[Path, GitIgnoreSpec]]:
    """The rules of the repository that holds the folder, nearest first."""
    root = next((folder for folder in (top, *top.parents) if (folder / ".git").exists()), None)
    if root is None:
        return []
    above = [folder for folder in top.parents if folder.is_relative_to(root)]
    rules = [rule for folder in above for rule in _ignores(folder, ".gitignore")]
    rules += _ignores(root, ".git/info/exclude")
    # Someone who names an ignored folder, such as dist, means to send what is in it.
    return [] if top != root and _is_ignored(top, True, rules) else rules


def _is_ignored(entry: Path, is_folder: bool, ignores: list[tuple[Path, GitIgnoreSpec]]) -> bool:
    for folder, spec in ignores:
        verdict = spec.check_file(entry.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
