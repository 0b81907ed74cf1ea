"""Bodies that are larger than the application's general limit."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

import msgspec
from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from arena.model import Refusal
from arena.web.http.form_fields import KEY_FIELD, URL_ENCODED, received
from arena.web.http.requests import Form, read_form

_Shape = TypeVar("_Shape")

UPLOAD_SECONDS = 120

BROKEN_UPLOAD = (web.RequestPayloadError, HttpProcessingError, ValueError, AssertionError, RuntimeError)
"""aiohttp's multipart reader raises each of these for a broken form."""

_CHUNK_BYTES = 1 << 16
_FORM_OVERHEAD_BYTES = 4096


async def read_raw(request: web.Request, what: str, most_mib: int) -> bytes:
    if (
        request.headers.get("Content-Encoding", "identity") != "identity"
        or "multipart/" in request.content_type
    ):
        raise Refusal("malformed", f"Send {what} itself as the body, neither encoded nor in a form.")
    async with _arriving(request.content_length or 0, what, most_mib):
        return await _gather(request.content.read, what, most_mib)


def decode_large(content: bytes, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("malformed", f"{str(error)[:200]}.") from error


async def read_file_field(request: web.Request, what: str, most_mib: int) -> tuple[str, bytes]:
    """The name and content of a form's only field, which follows its key."""
    fields = {}
    async with _arriving((request.content_length or 0) - _FORM_OVERHEAD_BYTES, what, most_mib):
        parts = await request.multipart() if request.content_type == "multipart/form-data" else None
        part = await parts.next() if parts else None
        if parts and isinstance(part, BodyPartReader) and part.name == KEY_FIELD:
            fields[KEY_FIELD] = (await _read_part(part, what, most_mib)).decode(errors="replace")
            part = await parts.next()
        if not isinstance(part, BodyPartReader):
            raise Refusal("malformed", "The form holds no file.")
        file = part.filename or "", await _read_part(part, what, most_mib)
    received(request, fields, {"file": file})
    return file


async def read_file_form(request: web.Request, what: str, most_mib: int) -> tuple[dict[str, str], bytes]:
    """A form's text fields, and the content of its field called `file`."""
    parts: dict[str, bytes] = {}
    async with _arriving((request.content_length or 0) - _FORM_OVERHEAD_BYTES, what, most_mib):
        if request.content_type == "multipart/form-data":
            async for part in await request.multipart():
                if not isinstance(part, BodyPartReader) or not part.name or part.name in parts:
                    raise Refusal("malformed", "Each field of the form needs a name of its own.")
                parts[part.name] = await _read_part(part, what, most_mib)
                if (
                    sum(len(name) + len(parts[name]) for name in parts if name != "file")
                    > _FORM_OVERHEAD_BYTES
                ):
                    raise Refusal("too_large", "The text in the form is too long.")
    if (content := parts.pop("file", None)) is None:
        raise Refusal("malformed", "The form holds no file.")
    texts = {name: text.decode(errors="replace") for name, text in parts.items()}
    return received(request, texts, {"file": ("", content)}), content


async def read_some(part: BodyPartReader, size: int) -> bytes:
    """Empty only at the part's end."""
    while not (chunk := await part.read_chunk(size)) and not part.at_eof():
        pass
    return chunk


async def _read_part(part: BodyPartReader, what: str, most_mib: int) -> bytes:
    return await _gather(partial(read_some, part), what, most_mib)


async def read_form_with_files(
    request: web.Request, what: str, most_mib: int
) -> tuple[dict[str, str], dict[str, tuple[str, bytes]]]:
    """A form's texts, and the name and content of each file that was chosen. The limit is for them all."""
    if request.content_type == URL_ENCODED:
        return await read_form(request, Form), {}
    async with _arriving((request.content_length or 0) - (1 << 20), what, most_mib):
        form = await request.clone(client_max_size=(most_mib + 1) << 20).post()
    texts = {name: value for name, value in form.items() if isinstance(value, str)}
    files = {}
    for name, value in form.items():
        if isinstance(value, web.FileField):
            with value.file:
                files[name] = value.filename, await asyncio.to_thread(value.file.read)
    return received(request, texts, files), files


@asynccontextmanager
async def _arriving(declared: int, what: str, most_mib: int) -> AsyncIterator[None]:
    _check_size(declared, what, most_mib)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            yield
    except TimeoutError as error:
        raise Refusal("too_slow", f"The upload did not arrive within {UPLOAD_SECONDS} seconds.") from error
    except BROKEN_UPLOAD as error:
        raise Refusal("malformed", "The upload is cut short or damaged. Send it again.") from error


async def _gather(read: Callable[[int], Awaitable[bytes]], what: str, most_mib: int) -> bytes:
    content = bytearray()
    while chunk := await read(_CHUNK_BYTES):
        content += chunk
        _check_size(len(content), what, most_mib)
    return bytes(content)


def _check_size(size: int, what: str, most_mib: int) -> None:
    if size > most_mib << 20:
        raise Refusal("too_large", f"{what.capitalize()} may have at most {most_mib} MiB.")
