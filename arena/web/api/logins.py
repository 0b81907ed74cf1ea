"""The operations by which a program gets a token without a password."""

from collections.abc import Callable
from functools import lru_cache

from aiohttp import web
from msgspec import Struct

from arena.accounts.approvals import PATH, Approvals, code_of
from arena.model import Refusal
from arena.model.times import Time, as_datetime
from arena.service.node.node import Node
from arena.web.http.addresses import client_address, client_network
from arena.web.http.rate_limit import RateLimit
from arena.web.http.routes import API, Routes

routes = Routes("accounts")

LOGINS_AT_ONCE = 300  # A whole class may share an address.
_LOGINS_A_SECOND = 1 / 10

LOGINS = web.AppKey[Callable[[str], RateLimit]]("logins")


class NewLogin(Struct):
    """With no `username`, the token is for whoever approves it."""

    username: str = ""


class AskedLogin(Struct):
    """Show the user `link` and `code`, and keep `secret`."""

    link: str
    code: str
    secret: str
    expires_at: Time


class LoginSecret(Struct):
    secret: str


class CollectedLogin(Struct):
    """Every field is null until the login is approved."""

    id: int | None = None
    token: str | None = None
    username: str | None = None


def fresh_logins() -> Callable[[str], RateLimit]:
    return lru_cache(100_000)(lambda _network: RateLimit(LOGINS_AT_ONCE, _LOGINS_A_SECOND))


@routes.post(API + "/logins", statuses={201: "Made"})
async def ask_login(request: web.Request, body: NewLogin, approvals: Approvals, node: Node) -> AskedLogin:
    """Ask for a link at which a user approves a token. Only a server with a sign-in provider gives one."""
    if node.settings.sign_in is None:
        raise Refusal("not_found", "This server has no sign-in provider. Log in with a password.")
    if not request.app[LOGINS](client_network(request)).spend():
        raise Refusal("too_many", "Too many logins from your address. Try again in a minute.")
    asked, secret = await approvals.ask(body.username, client_address(request))
    link = node.settings.url + PATH + asked.digest
    return AskedLogin(link, code_of(asked), secret, as_datetime(asked.expires_at))


@routes.post(API + "/logins/collect")
async def collect_login(body: LoginSecret, approvals: Approvals) -> CollectedLogin:
    """Get the token of an approved login, once. Ask every two seconds until then."""
    if (issued := await approvals.collect(body.secret)) is None:
        return CollectedLogin()
    token, secret = issued
    return CollectedLogin(token.id, secret, token.account.name)
