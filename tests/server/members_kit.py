"""What the tests of membership share."""

import re
from contextlib import asynccontextmanager

from arena.store.database import locate
from tests.server.clients import Browser
from tests.server.harness import Arena

API = "/api/v1/leagues/rbc"
MEMBERS = API + "/admin/members"
PATIENT = {"games_to_list": 1, "rush_games": 9, "clock": "none", "take_seconds": 9999, "ready_seconds": 9999}


@asynccontextmanager
async def serving(database, nursery, **leagues):
    arena = Arena(locate(None, database), nursery, leagues)
    await arena.start()
    try:
        yield arena
    finally:
        await arena.stop()


def browser_of(arena, headers=()):
    """For many requests: it keeps its connection."""
    browser = Browser(arena)
    browser.session.headers.update(headers)
    return browser


def sample(path, league, **values):
    """An address at which a route answers."""
    path = re.sub(r"{number:.*?}}|{signature:.*?\?}", lambda found: "1" * ("number" in found[0]), path)
    path = re.sub(r"{\w+:([\w-]+)(\|[^}]*)?}", r"\1", path)
    values = {"league": league, "number": "99", "id": "9999"} | values
    return re.sub(r"{(\w+)[^}]*}", lambda found: values.get(found[1], "nobody"), path)


async def add(boss, *names, expect=200):
    return await boss.post(MEMBERS + "/add", {"usernames": names}, expect)


async def remove(boss, *names, expect=200):
    return await boss.post(MEMBERS + "/remove", {"usernames": names}, expect)


async def load_roster(boss, *lines):
    """Each line is id, name, username and section."""
    summary = await boss.post(
        "/api/v1/admin/roster?confirm=yes", "\n".join(["id,name,username,section", *lines]).encode()
    )
    assert not summary["problems"]
