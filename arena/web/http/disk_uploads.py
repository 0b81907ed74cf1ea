"""Uploads that are too large for memory, and go to a folder as they arrive."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from aiohttp import BodyPartReader, web

from arena.model import Refusal
from arena.web.http.form_fields import KEY_FIELD, Files, received
from arena.web.http.uploads import BROKEN_UPLOAD, read_some
from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission, plain_path

_SILENCE_SECONDS = 30
_LONGEST_SECONDS = 3600
_PIECE_BYTES = 1 << 18
_TEXT_BYTES = 4096
_BYTES_FOR_A_PART = 2048


async def save_body(request: web.Request, folder: Path, name: str, limits: ArchiveLimits) -> Path:
    """Save the body as a file of that name, within the folder."""
    is_encoded = request.headers.get("Content-Encoding", "identity") != "identity"
    if is_encoded or "multipart/" in request.content_type:
        raise Refusal("malformed", "Send the file itself as the body, neither encoded nor in a form.")
    with _explained():
        _check_size(request.content_length or 0, limits.packed_bytes)
        path = _place(folder, name)
        async with asyncio.timeout(_LONGEST_SECONDS):
            await _save(request.content.read, path, 0, limits.packed_bytes)
    return path


async def save_form(request: web.Request, folder: Path, limits: ArchiveLimits) -> tuple[dict[str, str], Path]:
    """A form's texts, and what was chosen: the one file of its field `file`, or else a folder of files."""
    if request.content_type != "multipart/form-data":
        raise Refusal("malformed", "The form holds no file.")
    texts: dict[str, str] = {}
    saved: list[tuple[str | None, Path]] = []
    size = 0
    with _explained():
        _check_size((request.content_length or 0) - limits.files * _BYTES_FOR_A_PART, limits.unpacked_bytes)
        async with asyncio.timeout(_LONGEST_SECONDS):
            async for part in await request.multipart():
                if not isinstance(part, BodyPartReader):
                    raise Refusal("malformed", "A form cannot hold another.")
                if part.filename:
                    limits.check_count(len(saved) + 1)
                    saved.append((part.name, _place(folder, part.filename)))
                    most = limits.packed_bytes if part.name == "file" else limits.unpacked_bytes
                    size = await _save(partial(read_some, part), saved[-1][1], size, most)
                elif part.filename is None:
                    texts[part.name or ""] = await _read_text(part)
                    if sum(len(name) + len(text) + 1 for name, text in texts.items()) > _TEXT_BYTES:
                        raise Refusal("too_large", "The text in the form is too long.")
    digests = (
        await asyncio.to_thread(_digests, folder, [path for _, path in saved]) if KEY_FIELD in texts else {}
    )
    texts = received(request, texts, digests)
    if not saved:
        raise Refusal("malformed", "Choose a file or a folder.")
    if len({field for field, _ in saved}) > 1:
        raise Refusal("malformed", "Choose a file or a folder, and not both.")
    return texts, saved[0][1] if len(saved) == 1 and saved[0][0] == "file" else folder / "upload"


def _digests(folder: Path, paths: list[Path]) -> Files:
    digests = {}
    for path in paths:
        with path.open("rb") as file:
            digests[str(path.relative_to(folder))] = path.name, hashlib.file_digest(file, "sha256").digest()
    return digests


def _place(folder: Path, name: str) -> Path:
    if not (path := plain_path(name)):
        raise Refusal("invalid", "The file needs a name.")
    return folder / "upload" / path


async def _read_text(part: BodyPartReader) -> str:
    text = b""
    while len(text) <= 4 * _TEXT_BYTES and (chunk := await read_some(part, _TEXT_BYTES)):
        text += chunk
    return text.decode(errors="replace")


async def _save(read: Callable[[int], Awaitable[bytes]], path: Path, size: int, most: int) -> int:
    """Returns `size` with the file's added."""
    try:
        await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
        file = await asyncio.to_thread(path.open, "xb")
    except (FileExistsError, NotADirectoryError) as error:
        raise Refusal("invalid", f"The upload has two files or folders at {path.name}.") from error
    with file:
        while chunk := await asyncio.wait_for(read(_PIECE_BYTES), _SILENCE_SECONDS):
            _check_size(size := size + len(chunk), most)
            await asyncio.to_thread(file.write, chunk)
    return size


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Refusal("too_large", f"The upload is larger than {most // MB:,} MB, which is the limit.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BadSubmission as error:
        raise Refusal("invalid", str(error)) from error
    except TimeoutError as error:
        raise Refusal("too_slow", "The upload stalled. Send it again.") from error
    except (ConnectionError, *BROKEN_UPLOAD) as error:
        raise Refusal("malformed", "The upload is cut short or damaged. Send it again.") from error
