"""What the tests of signing in through a provider share."""

import re

from tests.server.admin_kit import ADMIN


async def whose(browser):
    """The account that the browser is signed in to, if any."""
    page = await browser.visit("/account", allow_redirects=False)
    return re.search("<h1>(.*)</h1>", page.text)[1] if page.status_code == 200 else None


async def finish(browser, username="", path="/", **fields):
    return await browser.submit("/sign-in/finish", {"username": username, **fields}, params={"next": path})


async def newcomer(arena, provider, name, email=None, **claims):
    browser = await provider.visit(arena, f"id of {name}", email, **claims)
    (await finish(browser, name)).raise_for_status()
    return browser


async def enlist(boss, *lines):
    """Each line is id, email and username."""
    summary = await boss.post(ADMIN + "roster", "\n".join(["id,email,arena username", *lines]).encode())
    assert not summary["problems"]


async def joined(boss):
    students = (await boss.get(ADMIN + "roster"))["students"]
    return {each["roster_id"]: each["username"] for each in students if each["has_joined"]}
