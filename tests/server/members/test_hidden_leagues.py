"""To anyone but its members and admins, a hidden league is one that does not exist."""

import re

import aiohttp
import pytest

from arena.web import reconchess
from arena.web.http.bridge import in_asyncio
from arena.web.server import ROUTES
from tests.server.clients import PlaySocket
from tests.server.harness import eventually
from tests.server.members_kit import add, browser_of, remove, sample, serving
from tests.server.reporters import enrol

HIDDEN = {"members": "list", "hidden": True}


async def test_every_route_answers_outsiders_as_for_a_league_that_does_not_exist(database, nursery):
    async with serving(database, nursery, secret=HIDDEN, other={}) as arena:
        boss, outsider = await enrol(arena, "boss", "outsider")
        await boss.post("/api/v1/leagues/other/admin/members/appoint", {"username": "outsider"})
        anyone, outsider = browser_of(arena), browser_of(arena, outsider.headers)
        routes = [route for route in (*ROUTES, *reconchess.routes) if "{league}" in route.path]
        routes = [route for route in routes if "//" not in route.path]
        assert len(routes) > 80
        for route in routes:
            for caller in (outsider,) if route in reconchess.routes else (anyone, outsider):
                replies = []
                for league in ("secret", "absent"):
                    reply = await caller.visit(
                        sample(route.path, league), route.method, allow_redirects=False
                    )
                    headers = {
                        key: value.replace(league, "")
                        for key, value in reply.headers.items()
                        if key != "Date"
                    }
                    replies.append((reply.status_code, headers, reply.text.replace(league, "LEAGUE")))
                assert replies[0] == replies[1], route.path
                assert "nothing at this address" not in reply.text, route.path
                assert "secret" not in reply.text, route.path


async def test_no_page_or_message_outside_it_names_it(database, nursery, monkeypatch):
    async with serving(database, nursery, secret=HIDDEN, other={}, third={}) as arena:
        boss, outsider, member = await enrol(arena, "boss", "outsider", "member")
        browser = await arena.browser("visitor")
        await boss.post("/api/v1/leagues/secret/admin/members/add", {"usernames": ["member"]})
        trouble = "The league secret has not yet read its past results."
        monkeypatch.setattr(type(arena.node), "trouble", trouble)
        paths = [
            sample(route.path, "other") for route in ROUTES if route.method == "GET" and not route.streams
        ]
        # The API's description is the same everywhere.
        for path in {*paths, "/api/version"} - {"/api/v1/openapi.json"}:
            reply = await (outsider.raw("GET", path) if "/api/" in path else browser.visit(path))
            assert not re.search(r"\bsecret\b", reply.text), path
        for caller in (member, boss):
            assert "secret" in [each["name"] for each in (await caller.get("/api/v1/leagues"))["leagues"]]


@pytest.mark.league(**HIDDEN)
async def test_what_a_member_reads_is_kept_from_caches_and_ends_with_their_membership(arena):
    boss, ada = await enrol(arena, "boss", "ada")
    await add(boss, "ada")
    assert "There are no leagues yet" in (await arena.anyone.raw("GET", "/")).text
    for path in ("/leagues/rbc/bots/ada/badge.svg", "/api/v1/leagues/rbc/results.csv", "/leagues/rbc"):
        reply = await ada.raw("GET", path)
        assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "no-store"), path

    feed = await open_feed(ada, "rbc")
    await remove(boss, "ada")
    await feed.close_code()
    await feed.close()


async def open_feed(caller, league):
    feed = PlaySocket(caller)
    await feed.open(f"{caller.arena.url}/leagues/{league}/live")
    assert (await in_asyncio(feed.ws.receive(timeout=20))).type is aiohttp.WSMsgType.TEXT
    return feed


async def test_closing_and_hiding_a_running_league_acts_at_once(arena):
    boss, tess, ada = await enrol(arena, "boss", "tess", "ada")
    await boss.post("/api/v1/admin/leagues", {"name": "final"})
    admin = "/api/v1/leagues/final/admin/"
    await boss.post(admin + "members/appoint", {"username": "tess"})
    feed, socket = await open_feed(arena.anyone, "final"), await arena.socket(ada, "final")

    await boss.post(admin + "settings", {"settings": HIDDEN})
    assert await socket.close_code() == 4004
    await feed.close_code()
    await feed.close()
    await tess.get("/api/v1/leagues/final")
    await tess.post(admin + "settings", {"settings": {"members": "roster"}}, 403)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
async def test_another_node_hides_it_too_and_hears_of_new_members(database, nursery):
    async with (
        serving(database, nursery, rbc=HIDDEN) as owner,
        serving(database, nursery, rbc=HIDDEN) as other,
    ):
        boss, ada = await enrol(other, "boss", "ada")
        await add(boss, "ada")

        async def is_listed():
            return (await ada.get("/api/v1/leagues"))["leagues"]

        await eventually(is_listed)
        await other.anyone.get("/api/v1/leagues/rbc", 404)
        [relaying] = [each for each in (owner, other) if "rbc" not in each.node.owned]
        ada.arena = relaying
        await ada.status()
        # As when the league is between owners.
        relaying.node.cluster._note_owners = lambda _survey: None
        relaying.node.cluster.owners = {}
        await ada.get("/api/v1/leagues/rbc", 503)
        await relaying.anyone.get("/api/v1/leagues/rbc", 404)
