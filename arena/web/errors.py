"""A refusal as an HTTP reply."""

from aiohttp import web
from aiohttp.typedefs import Handler

from arena.model import Refusal
from arena.web.pages import error_page
from arena.web.requests import MAX_MESSAGE_BYTES, reply

_STATUS = {"unauthorized": 401, "not_found": 404, "too_slow": 408, "name_taken": 409}
_MESSAGES = {
    404: ("not_found", "There is nothing at this address."),
    405: ("wrong_method", "This address does not take that method."),
    413: ("too_large", f"A body may have at most {MAX_MESSAGE_BYTES} bytes."),
}


@web.middleware
async def explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        status, code, message = _STATUS.get(refusal.code, 400), refusal.code, str(refusal)
    except web.HTTPClientError as error:
        status = error.status
        code, message = _MESSAGES.get(status, ("malformed", " ".join((error.text or error.reason).split())))
    if "/api/" in request.path:
        return reply({"code": code, "message": message}, status)
    return error_page(status, message)
