"""Asking for more than a session or a token before a grave change to an account."""

import time

from aiohttp import web

from arena.model import Account, Refusal
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.passwords import verify_password
from arena.web.http.requests import CALLER

FRESH_SECONDS = 600


async def asks_password(request: web.Request, account: Account) -> bool:
    """Whether `confirm_owner` wants a password, as a page must know. Await it in trio."""
    node = request.app[NODE]
    return node.settings.has_passwords and await node.accounts.stored_hash(account.name) is not None


async def confirm_owner(request: web.Request, account: Account, password: str) -> None:
    """Check the account's password or, if it can use none, that this browser has just signed in to it."""
    if await wait_for(request, asks_password, request, account):
        await verify_password(request, account.name, password, has_session=True)
        return
    token = request[CALLER].token if CALLER in request else None
    is_its_session = token and token.is_session and token.account == account
    if not (token and is_its_session and time.time() < token.created_at + FRESH_SECONDS):
        raise Refusal(
            "forbidden",
            f"To show that this account is yours, sign in again on the site, and do this there within "
            f"{FRESH_SECONDS // 60} minutes.",
        )
