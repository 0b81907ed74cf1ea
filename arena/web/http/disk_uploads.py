"""Uploads that are too large for memory, and go to a folder as they arrive."""

import asyncio
import hashlib
from pathlib import Path

from aiohttp import web

from arena.hosting.disk_space import check_room
from arena.model import Refusal
from arena.web.http.form_fields import received
from arena.web.http.requests import Form
from arena.web.http.uploads import PIECE_BYTES, Read, arriving, check_is_raw, read_multipart
from arena_client.submissions.rules import MB, ArchiveLimits, plain_path

_SILENCE_SECONDS = 30
_LONGEST_SECONDS = 3600
_BYTES_FOR_A_PART = 2048


async def save_body(request: web.Request, folder: Path, name: str, limits: ArchiveLimits) -> Path:
    """Save the body as a file of that name, within the folder."""
    check_is_raw(request, "the file")
    _check_size(request.content_length or 0, limits.packed_bytes)
    check_room(folder, request.content_length or 0)
    async with arriving(_LONGEST_SECONDS):
        return await _Saver(folder).save(name, request.content.read, limits.packed_bytes)


async def save_form(request: web.Request, folder: Path, limits: ArchiveLimits) -> tuple[Form, Path]:
    """A form's texts, and what was chosen: the one file of its field `file`, or else a folder of files."""
    saver, fields, paths = _Saver(folder), set[str](), list[Path]()

    async def save(field: str, name: str, read: Read) -> None:
        limits.check_count(len(paths) + 1)
        fields.add(field)
        most_bytes = limits.packed_bytes if field == "file" else limits.unpacked_bytes
        paths.append(await saver.save(name, read, most_bytes))

    _check_size((request.content_length or 0) - limits.files * _BYTES_FOR_A_PART, limits.unpacked_bytes)
    check_room(folder, request.content_length or 0)
    async with arriving(_LONGEST_SECONDS):
        texts = await read_multipart(request, save)
    texts = received(request, texts, saver.digests)
    if len(fields) != 1:
        raise Refusal("malformed", f"Choose a file or a folder{', and not both' if fields else ''}.")
    return texts, paths[0] if fields == {"file"} and len(paths) == 1 else saver.root


class _Saver:
    """Writes the files of one upload, whose sizes count together."""

    def __init__(self, folder: Path) -> None:
        self.root = folder / "upload"
        self.digests: dict[str, tuple[str, bytes]] = {}
        self._size = 0

    async def save(self, name: str, read: Read, most_bytes: int) -> Path:
        if not (relative := plain_path(name)):
            raise Refusal("invalid", "The file needs a name.")
        path, digest = self.root / relative, hashlib.sha256()
        try:
            await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
            file = await asyncio.to_thread(path.open, "xb")
        except (FileExistsError, NotADirectoryError) as error:
            raise Refusal("invalid", f"The upload has two files or folders at {path.name}.") from error
        with file:
            while piece := await asyncio.wait_for(read(PIECE_BYTES), _SILENCE_SECONDS):
                self._size += len(piece)
                _check_size(self._size, most_bytes)
                check_room(self.root, len(piece))
                await asyncio.to_thread(file.write, piece)
                await asyncio.to_thread(digest.update, piece)
        self.digests[name] = path.name, digest.digest()
        return path


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Refusal("too_large", f"The upload is larger than {most // MB:,} MB, which is the limit.")
