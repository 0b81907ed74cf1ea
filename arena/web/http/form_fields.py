"""What every reader of a form does with the fields that it has read."""

from collections.abc import Callable, Mapping

from aiohttp import web

URL_ENCODED = "application/x-www-form-urlencoded"
KEY_FIELD = "form-key"
"""A hidden field of every form that posts. Its value is new each time that the form is shown."""

Files = Mapping[str, tuple[str, bytes]]
"""The name of each file, and its content or a digest of that."""

TYPED = web.RequestKey[Mapping[str, str]]("typed")
ON_READ = web.RequestKey[Callable[[Mapping[str, str], Files], None]]("on_read")
"""Called before a route sees a form that has a key. It raises if the form is not to be carried out."""


def received(request: web.Request, fields: Mapping[str, str], files: Files) -> dict[str, str]:
    """The fields as a route gets them, without the key."""
    typed = {name: text for name, text in fields.items() if name != KEY_FIELD}
    request.setdefault(TYPED, typed)
    if KEY_FIELD in fields and (on_read := request.pop(ON_READ, None)):
        on_read(fields, files)
    return dict(typed)
