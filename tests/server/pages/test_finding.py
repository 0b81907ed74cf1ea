"""Finding games, versions and opponents on the spectators' pages."""

import re

import pytest
import trio
from playwright.sync_api import expect

from arena.model.times import to_the_minute
from arena.store import games as stored_games
from tests.browser import assert_usable, chromium, new_page
from tests.latency import slow_link
from tests.server.clients import lose
from tests.server.stored_results import DAY, keep_league, rated, report, text_of
from tests.server.tournament_kit import cast, schedule, until

L = "/leagues/rbc"


async def listed(arena, path):
    """The numbers of the results, through all the pages."""
    numbers = []
    while path:
        await rated(arena)
        markup = (await arena.anyone.raw("GET", path)).text.replace("&amp;", "&")
        numbers += map(int, re.findall(r'class="open"[^>]*>#(\d+)', markup))
        older = re.search(r'href="([^"#]*)#games" rel="next"', markup)
        path = older and older[1]
    return numbers


async def resign(loser, winner, game, **fields):
    await loser.send("resign", game=game, **fields)
    for socket in (loser, winner):
        await socket.next("end", game=game)


async def begin(one, other):
    await other.join()
    return (await one.join())["game"]


@pytest.mark.both_databases
@pytest.mark.league(rush_games=2)
async def test_a_long_game_is_listed_by_when_it_ended(arena, monkeypatch):
    ada, bo = [await arena.socket(name, ranked=True, max_games=4) for name in ("ada", "bo")]
    long, short = [await begin(ada, bo) for _ in range(2)]
    await resign(ada, bo, short, crashed=True)
    await resign(ada, bo, long)
    for path in ("", "/games", "/games?player=bo", "/bots/ada?version=1", "/versus?a=ada&b=bo"):
        assert await listed(arena, L + path) == [long, short], path
    monkeypatch.setattr(stored_games, "_FEW_GAMES", 0)
    assert await listed(arena, f"{L}/versus?a=ada&b=bo") == [long, short]
    assert await listed(arena, f"{L}/games?before={long}") == [short]
    for outcome, numbers in {"lost": [long, short], "crash": [short], "beaten": [long], "won": []}.items():
        assert await listed(arena, f"{L}/games?player=ada&outcome={outcome}") == numbers
    # Programs still page by number.
    games = (await arena.anyone.get("/api/v1/leagues/rbc/games"))["games"]
    assert [game["number"] for game in games] == [short, long]


async def test_a_tournament_lists_its_games_in_the_same_order(arena):
    boss, *callers = await cast(arena, "ada", "bo")
    ada, bo = [await arena.socket(caller, max_games=4) for caller in callers]
    await schedule(boss, "ada", "bo", games=2)
    long, short = [await begin(ada, bo) for _ in range(2)]
    for game in (short, long):
        await resign(ada, bo, game)
    for _ in range(2):
        await until(arena, state="finished")
        assert await listed(arena, f"{L}/tournaments/cup/games?a=ada") == [long, short]
        await arena.restart()


async def test_pages_have_no_gaps_or_repeats_when_games_end_together(arena, monkeypatch):
    await keep_league(arena, rules="opleague")
    times = {number: arena.date() // DAY * DAY - DAY * (number % 3) for number in range(1, 46)}
    for at in times.values():
        await report(arena, {"ada": 1, "bo": 0}, at=at)
    await report(arena, {"ada": 1, "bo": 1, "cy": 0, "di": 0}, at=arena.date())
    duels = sorted(times, key=lambda number: (times[number], number), reverse=True)
    for path in ("/games", "/humans/ada?outcome=won"):
        assert await listed(arena, L + path) == [46, *duels]
    for few in (0, 100):
        monkeypatch.setattr(stored_games, "_FEW_GAMES", few)
        assert await listed(arena, f"{L}/versus?a=ada&b=bo") == duels


async def new_version(arena, socket, **hello):
    await socket.close()
    await socket.caller.post("/api/users/me/version", {})
    return await arena.socket(socket.caller, **hello)


def look_as_the_author(url, retired_at):
    with chromium() as browser, slow_link(url) as link, new_page(browser, base_url=link.url) as page:
        page.goto(L)
        page.get_by_role("searchbox").fill("ada")
        expect(page.locator(".newcomers li")).to_have_text([re.compile(r"ada\s+v3\s+0 of")])
        page.locator(".newcomers").get_by_role("link").click()
        expect(page.locator("#games h2")).to_have_text("Games of all versions")

        page.locator("#games").get_by_role("link", name="ada").first.click()
        expect(page.locator("#games h2")).to_have_text("Games of v2")
        expect(page.locator("#games li")).to_have_text([re.compile("Challenges are not ranked")])

        page.locator("#versions").get_by_role("link", name="v1").click()
        expect(page.locator("#record h2")).to_have_text("Record of v1")
        expect(page.locator(".chart .times span").last).to_have_text(f"{retired_at} UTC")
        for order, names in (("Best score", ["cy", "bo"]), ("Worst score", ["bo", "cy"])):
            page.get_by_role("link", name=order).click()
            expect(page.get_by_role("link", name=order)).to_have_attribute("aria-current", "true")
            expect(page.locator("#opponents .player")).to_have_text(names)
        page.locator("#losses").get_by_role("link", name="Crash").click()
        expect(page.locator("#games .open")).to_have_text(["#2"])
        page.get_by_label("Outcome").select_option("Lost")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("#games .open")).to_have_text(["#2", "#1"])
        expect(page.locator("#opponents .player")).to_have_text(["bo", "cy"])
        assert_usable(page)


@pytest.mark.league(rush_games=2, games_to_list=2)
async def test_an_author_finds_each_version_its_worst_opponent_and_its_crashes(arena):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    await lose(ada, bo)
    await resign(ada, bo, await begin(ada, bo), crashed=True)
    await bo.close()
    cy = await arena.socket("cy", ranked=True)
    for _ in range(2):
        await lose(cy, ada)
    await arena.table_after(4)
    retired_at = to_the_minute(arena.date())

    ada = await new_version(arena, ada)
    await ada.send("challenge", opponent="cy")
    await cy.join()
    await resign(ada, cy, (await ada.next("start", game=5))["game"])
    await (await new_version(arena, ada)).close()
    await cy.close()
    await arena.wait(DAY)
    assert "ada v3 0 of 2 games" in await text_of(arena, L)
    await trio.to_thread.run_sync(look_as_the_author, arena.url, retired_at)
