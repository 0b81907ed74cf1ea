"""Templates, and the files that go with them."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import jinja2
from aiohttp import web

from arena.web.requests import CALLER

_HERE = Path(__file__).parent
_STATIC = {path.relative_to(_HERE / "static").as_posix(): path for path in (_HERE / "static").rglob("*.*")}

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters["segment"] = lambda text: quote(text, safe="")
templates.filters["utc"] = lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M")

routes = web.RouteTableDef()


def fragment(template: str, **values: object) -> str:
    return templates.get_template(template).render(values)


def page(request: web.Request, template: str, status: int = 200, **values: object) -> web.Response:
    """Every page also gets `viewer` (who is signed in, or None), `is_admin`, and `here` (its own path)."""
    viewer, token = request.get(CALLER, (None, None))
    values = {"is_admin": token is not None and token.is_admin, **values}
    text = fragment(template, viewer=viewer, here=request.rel_url.raw_path_qs, **values)
    return web.Response(
        body=text.encode(errors="replace"),
        status=status,
        content_type="text/html",
        charset="utf-8",
        headers=HEADERS,
    )


def see_other(path: str) -> web.Response:
    return web.Response(status=303, headers={"Location": path})


@routes.get("/static/{name:.+}")
async def static(request: web.Request) -> web.FileResponse:
    if (path := _STATIC.get(request.match_info["name"])) is None:
        raise web.HTTPNotFound
    return web.FileResponse(path, headers=HEADERS)
