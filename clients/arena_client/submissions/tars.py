"""Lists the files of a tar, in which Kaggle's bots are packed."""

import gzip
import io
import math
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission, not_a_file, plain_path
from arena_client.submissions.sources import Listing, Member, is_clutter

_GZIP_START = b"\x1f\x8b"
_HEADER_BYTES_PER_FILE = 4096
_MOST_HEADER_FIELDS = 64
_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError)


@contextmanager
def list_tar(file: Path, limits: ArchiveLimits) -> Iterator[Listing]:
    """The tar's files, which can be read inside the block. Damage met there is a `BadSubmission` too."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            # Its files are read in another order, for each of which a gzip would be read from its start.
            plain = _decompressed(file, Path(folder, "plain.tar"), limits)
            with _TarReader(io.FileIO(plain)) as reader:
                reader.allowance = MB + limits.files * _HEADER_BYTES_PER_FILE
                with tarfile.open(fileobj=reader, mode="r:") as archive:
                    listing = _listing(archive, limits)
                    reader.allowance = math.inf  # The files' own bytes are counted as they are unpacked.
                    yield listing
    except _DAMAGE as error:
        raise BadSubmission(
            f"The file is not a tar, or is damaged: {str(error)[:200]}. Make it again."
        ) from None


class _TarReader(io.BufferedReader):
    """Refuses huge headers, which `tarfile` would read and keep."""

    allowance = math.inf

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= self.allowance:
            raise BadSubmission("The tar's list of files is too long. Send a zip instead.")
        self.allowance -= size
        return super().read(size)


def _decompressed(file: Path, plain: Path, limits: ArchiveLimits) -> Path:
    with file.open("rb") as start:
        if start.read(2) != _GZIP_START:
            return file
    with gzip.open(file) as packed, plain.open("wb") as copy:
        while chunk := packed.read(MB):
            copy.write(chunk)
            limits.check_unpacked(copy.tell())
    return plain


def _listing(archive: tarfile.TarFile, limits: ArchiveLimits) -> Listing:
    listing = Listing()
    for count, entry in enumerate(archive):
        limits.check_count(count // 2, "files and folders")
        if len(entry.pax_headers) > _MOST_HEADER_FIELDS:  # Every later entry may get a copy of them.
            raise BadSubmission("The tar's list of files is too long. Send a zip instead.")
        path = plain_path(entry.name)
        if any(map(is_clutter, path.split("/"))):
            listing.left_out.append(path)
        elif entry.isfile() and path:
            listing.members.append(Member(path, entry.size, partial(_open, archive, entry)))
        elif not entry.isdir():
            raise not_a_file(path, is_link=entry.issym() or entry.islnk())
    return listing


def _open(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return cast("IO[bytes]", archive.extractfile(entry))
