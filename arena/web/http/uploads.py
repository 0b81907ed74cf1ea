"""Reads bodies and multipart forms that are larger than the application's general limit."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from arena.model import Refusal
from arena.web.http.form_fields import URL_ENCODED, Files, received
from arena.web.http.requests import Form, convert, read_form
from arena_client.submissions.rules import BadSubmission

Read = Callable[[int], Awaitable[bytes]]
"""Gives the next piece of a body or a field, of about that size. It is empty only at the end."""

UPLOAD_SECONDS = 120
PIECE_BYTES = 1 << 18
_SHORT_TEXT = 4096
_LONG_TEXT = 1 << 20
_MOST_FIELDS = 1000
# aiohttp's multipart reader raises each of these for a broken form.
_BROKEN = (web.RequestPayloadError, HttpProcessingError, ValueError, AssertionError, RuntimeError)


class Upload(NamedTuple):
    """What is uploaded to memory, and its limit. It marks a route's `body` that may be that large."""

    what: str
    most_mib: int

    def check_size(self, size: int) -> None:
        if size > self.most_mib << 20:
            raise Refusal("too_large", f"{self.what.capitalize()} may have at most {self.most_mib} MiB.")


async def read_raw(request: web.Request, upload: Upload) -> bytes:
    check_is_raw(request, upload.what)
    upload.check_size(request.content_length or 0)
    async with arriving(UPLOAD_SECONDS):
        return await _gather(request.content.read, upload)


async def read_form_with_files(
    request: web.Request, upload: Upload, most_text: int = _LONG_TEXT
) -> tuple[Form, Files]:
    """A form's texts, and the name and content of each file that was chosen. The limit is for them all."""
    if request.content_type == URL_ENCODED:
        return await read_form(request, Form), {}
    files: dict[str, tuple[str, bytes]] = {}

    async def keep(field: str, name: str, read: Read) -> None:
        _check_is_new(field, files)
        files[field] = name, await _gather(read, upload, sum(len(content) for _, content in files.values()))

    upload.check_size((request.content_length or 0) - most_text)
    async with arriving(UPLOAD_SECONDS):
        texts = await read_multipart(request, keep, most_text)
    return received(request, texts, files), files


async def read_form_with_file(request: web.Request, upload: Upload) -> tuple[Form, tuple[str, bytes]]:
    """A short form's texts, and the name and content of its one file."""
    texts, files = await read_form_with_files(request, upload, _SHORT_TEXT)
    if len(files) != 1:
        raise Refusal("malformed", "The form must hold one file.")
    return texts, next(iter(files.values()))


async def read_multipart(
    request: web.Request, on_file: Callable[[str, str, Read], Awaitable[None]], most_text: int = _SHORT_TEXT
) -> Form:
    """A multipart form's texts. `on_file` is given each chosen file's field and name, and must read it."""
    if request.content_type != "multipart/form-data":
        raise Refusal("malformed", "The form holds no file.")
    texts: Form = {}
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.name:
            raise Refusal("malformed", "Each field of the form needs a name of its own.")
        if part.filename:
            await on_file(part.name, part.filename, partial(_read_some, part))
            continue
        text = b""
        # A character has up to four bytes.
        while len(text) <= 4 * most_text and (piece := await _read_some(part, PIECE_BYTES)):
            text += piece
        most_text -= len(part.name) + len(text.decode(errors="replace")) + 1
        if most_text < 0:
            raise Refusal("too_large", "The text in the form is too long.")
        # A field for a file has an empty name if none was chosen.
        if part.filename is None:
            _check_is_new(part.name, texts)
            texts[part.name] = text.decode(errors="replace")
    return convert(texts, Form)


def check_is_raw(request: web.Request, what: str) -> None:
    is_encoded = request.headers.get("Content-Encoding", "identity") != "identity"
    if is_encoded or "multipart/" in request.content_type:
        raise Refusal("malformed", f"Send {what} itself as the body, neither encoded nor in a form.")


@asynccontextmanager
async def arriving(seconds: float) -> AsyncIterator[None]:
    """Limits the time that an upload takes, and turns whatever goes wrong with it into a refusal."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except BadSubmission as error:
        raise Refusal("invalid", str(error)) from error
    except TimeoutError as error:
        raise Refusal("too_slow", "The upload stalled, or took too long. Send it again.") from error
    except (ConnectionError, *_BROKEN) as error:
        raise Refusal("malformed", "The upload is cut short or damaged. Send it again.") from error


def _check_is_new(field: str, earlier: Form | Files) -> None:
    if field in earlier:
        raise Refusal("malformed", "Each field of the form needs a name of its own.")
    if len(earlier) >= _MOST_FIELDS:
        raise Refusal("too_large", "The form has too many fields.")


async def _read_some(part: BodyPartReader, size: int) -> bytes:
    while not (piece := await part.read_chunk(size)) and not part.at_eof():
        pass
    return piece


async def _gather(read: Read, upload: Upload, earlier_bytes: int = 0) -> bytes:
    content = bytearray()
    while piece := await read(PIECE_BYTES):
        content += piece
        upload.check_size(earlier_bytes + len(content))
    return bytes(content)
