"""Checking a password within the limit on guesses, and knowing a client that has signed in before."""

import secrets
from functools import partial

from aiohttp import web

from arena.accounts.proofs import is_proof, make_proof
from arena.model import Account, Refusal
from arena.web.http.addresses import client_network
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.cookies import is_https
from arena.web.http.throttle import THROTTLE

PROOF_COOKIE = "arena_known"
_PROOF_SECONDS = 365 * 24 * 3600

_VERIFIED: web.RequestKey[tuple[str, str]] = web.RequestKey("verified")
NEW_PROOF = web.RequestKey("new_proof", str)


def check_passwords_are_on(request: web.Request, code: str = "forbidden") -> None:
    if not (settings := request.app[NODE].settings).has_passwords:
        raise Refusal(
            code,
            f"This server takes no passwords. Sign in at {settings.url}/sign-in, or run arena-bot login. "
            "A reconchess client takes a token from your account's page as its password.",
        )


async def verify_password(
    request: web.Request, name: str, password: str, *, has_session: bool = False
) -> Account:
    """The account that has this password. `has_session` says that the caller is signed in to it already."""
    check_passwords_are_on(request, "unauthorized")
    accounts = request.app[NODE].accounts
    recall = partial(accounts.recall, name, password)
    verify = partial(wait_for, request, accounts.verify, name, password)
    if request.get(_VERIFIED) == (name, password):
        return recall() or await verify()
    cookie = request.cookies.get(PROOF_COOKIE, "")
    signature = request.match_info.get("signature")
    queue = None
    if await _is_proof(request, name, cookie):
        queue = cookie
    # An account can have any number of sessions and games, so a queue for each would be no limit.
    elif has_session:
        queue = "sessions"
    elif signature and await _is_proof(request, name, request.match_info["number"] + signature):
        queue = "games"
    account = await request.app[THROTTLE].attempt(client_network(request), name, queue, recall, verify)
    request[_VERIFIED] = name, password
    if queue != cookie:
        await give_proof(request, account)
    return account


async def give_proof(request: web.Request, account: Account) -> None:
    """Give a proof to a caller who has just given or set the account's password."""
    accounts = request.app[NODE].accounts
    name = account.name
    if password_hash := accounts.known_hash(name) or await wait_for(request, accounts.stored_hash, name):
        request[NEW_PROOF] = make_proof(password_hash, secrets.token_hex(8))


async def send_proof(request: web.Request, response: web.StreamResponse) -> None:
    """Add a new proof's cookie as a reply or a handshake begins, which is too late for `set_cookie`."""
    if proof := request.get(NEW_PROOF):
        secure = "; Secure" if is_https(request) else ""
        response.headers.add(
            "Set-Cookie",
            f"{PROOF_COOKIE}={proof}; Max-Age={_PROOF_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}",
        )


def gave_password(request: web.Request) -> bool:
    return _VERIFIED in request


def game_id(request: web.Request, account: Account, number: int) -> int | str:
    """What a reconchess client is to call a game: its number, made into a proof after a flood of guesses.

    The client starts each game without cookies, and this is all that it takes along. Without it, an opponent
    at the same address could flood the client into a no-show.
    """
    password_hash = request.app[NODE].accounts.known_hash(account.name)
    is_flooded = request.app[THROTTLE].was_flooded(client_network(request), account.name)
    if password_hash and is_flooded and gave_password(request):
        return make_proof(password_hash, str(number))
    return number


async def _is_proof(request: web.Request, name: str, text: str) -> bool:
    accounts = request.app[NODE].accounts
    return bool(text) and (
        is_proof(accounts.known_hash(name), text)
        or is_proof(await wait_for(request, accounts.stored_hash, name), text)
    )
