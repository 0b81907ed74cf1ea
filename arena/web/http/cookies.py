"""The attributes that all of the site's cookies share."""

from aiohttp import web

from arena.web.http.bridge import NODE

BROWSER_COOKIE = "arena_browser"
"""Tells browsers apart, whether or not they are signed in. It comes with the first page that has a form."""


def is_https(request: web.Request) -> bool:
    """A link is followed with no Origin. A client that forges the proxy's header affects only itself."""
    if request.app[NODE].settings.url == f"https://{request.host}":
        return True
    headers = request.headers
    return headers.get("Origin", "").startswith("https:") or headers.get("X-Forwarded-Proto") == "https"


def set_cookie(
    request: web.Request, response: web.StreamResponse, name: str, value: str, max_age: int | None = None
) -> None:
    response.set_cookie(name, value, max_age=max_age, httponly=True, samesite="Lax", secure=is_https(request))
