"""The spectators' pages, as a browser with no script gets them."""

import html
import re
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from arena.ratings.verdicts import Curve, Point
from arena.web.pages.standings import entrant, plot
from tests.server.admin_kit import LEAGUE, make_admin
from tests.server.clients import lose
from tests.server.stored_results import DAY, keep_league, rated, report, service_of, text_of, void, words

L = "/leagues/rbc"
ODD_NAME = "<b>{a}/100% &?#\"'"


async def pair(arena, names=("ada", "bo")):
    return [await arena.socket(name, ranked=True) for name in names]


async def ended_by_crash(loser, winner):
    game = (await loser.join())["game"]
    await winner.join()
    await loser.send("resign", game=game, crashed=True)
    await loser.next("end", game=game)


@pytest.mark.league(rush_games=3, games_to_list=2)
async def test_records_follow_results_and_voids_and_survive_a_restart(arena):
    ada, bo = await pair(arena)
    await lose(ada, bo)
    await ended_by_crash(ada, bo)
    await lose(bo, ada)
    await arena.table_after(3)

    async def check(expected):
        for path, phrases in expected.items():
            shown = await text_of(arena, L + path)
            assert [phrase for phrase in phrases if phrase not in shown] == [], shown

    whole = {
        "/bots/ADA": [
            "All 1 0 2 33%",
            "Beaten 1 Time 0 Crash 1 No-show 0",
            "bo v1 1 0 2 33%",
            "Rating over time",
        ],
        "/bots/bo": ["All 2 0 1 67%", "Beaten 1 Time 0 Crash 0"],
        "/versus?a=ada&b=bo:1": ["points 1 – 2", "#3", "#2", "#1"],
        "/crosstable": ["bo v1 67% 3", "ada v1 33% 3"],
    }
    games = (await arena.anyone.get("/api/v1/leagues/rbc/games"))["games"]
    as_white = [game["seats"][0]["score"] for game in games if game["seats"][0]["name"] == "ada"]
    whole["/bots/ADA"].append(f"As white {as_white.count(1)} 0 {as_white.count(0)}")
    await check(whole)
    await arena.restart()
    await check(whole)

    await void(arena, 2)
    voided = {
        "/bots/ada": ["All 1 0 1 50%", "Crash 0", "#2 Does not count. An admin voided it."],
        "/versus?a=bo&b=ada": ["points 1 – 1", "ranked games 2 of 3", "#2 Does not count"],
        "/crosstable": ["50% 2/3"],
    }
    await check(voided)
    await arena.restart()
    await check(voided)


@pytest.mark.league(rush_games=2, games_to_list=3)
async def test_each_version_is_listed_with_its_likelihood_and_newcomers_with_their_progress(arena):
    ada, bo = await pair(arena)
    for _ in range(2):
        await lose(ada, bo)
    await ada.close()
    ada = await arena.socket(ada.caller, ranked=True, new_version=True)
    for _ in range(2):
        await lose(bo, ada)
    await arena.table_after(4)
    likelihood = re.search(
        r"v2 2 \d+ \d+ ± \d+ (\d+)% v1 2 \d+ \d+ ± \d+ –", await text_of(arena, f"{L}/bots/ada")
    )
    assert int(likelihood[1]) > 75
    earlier = await text_of(arena, f"{L}/bots/ada?version=1")
    assert ("All 0 0 2" in earlier, "#2" in earlier, "#3" in earlier) == (True, True, False)
    assert "Not listed yet ada v2 2 of 3 games" in await text_of(arena, "/")
    assert "no version 7" in await text_of(arena, f"{L}/bots/ada?version=7", 404)


@pytest.mark.league(rush_games=1, games_to_list=1)
async def test_names_stay_text_and_every_link_of_ours_leads_somewhere(arena):
    account = {"username": "bo", "password": "password", "email": "bo@example.org", "affiliation": "<b>Lab"}
    await arena.anyone.post("/api/v1/accounts", account, expect=201)
    odd = await arena.socket(ODD_NAME, ranked=True)
    await lose(odd, await arena.socket(type(odd.caller)(arena, ("bo", "password")), ranked=True))
    await arena.table_after(1)
    ours = re.compile(r"/api/|/leagues/rbc(/(bots/|humans/|versus|crosstable|rules|games$)|$)")
    waiting, seen = ["/"], {}
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen[path] = response = await arena.anyone.raw("GET", path)
            assert response.status_code == 200, path
            assert "example.org" not in response.text
            if response.headers["Content-Type"].startswith(("text/html", "image/svg")):
                assert "<b>" not in response.text
                links = map(html.unescape, re.findall(r'(?:href|src)="([^"]*)"', response.text))
                waiting += filter(ours.match, links)
    own = f"{L}/bots/{quote(ODD_NAME, safe='')}"
    assert ODD_NAME in words(seen[own].text)
    assert "<b>Lab" in words(seen[f"{L}/bots/bo"].text)
    assert sum("versus?" in path for path in seen) == 2
    rating = round((await arena.table())["rows"][1]["rating"])
    assert ElementTree.fromstring(seen[f"{own}/badge.svg"].text).get("aria-label") == f"rbc: {rating} · #2"


async def test_only_the_owner_sees_why_a_bot_waits_and_its_last_rejected_request(arena):
    ada = await arena.socket("ada", ranked=True)
    await ada.send("take", game=77)
    message = (await ada.next("error"))["message"]
    owner, rival = await arena.browser("ada"), await arena.browser("bo")
    shown = words((await owner.visit(f"{L}/bots/ada")).text)
    assert ("Nobody else is here" in shown, message in shown) == (True, True)
    shown = words((await rival.visit(f"{L}/bots/ada")).text)
    assert ("Nobody else is here" in shown, message in shown) == (False, False)


async def test_a_game_shows_only_once_both_have_taken_it_up_and_then_only_its_turn(arena):
    async def pages():
        await arena.wait(0)
        return [(await arena.anyone.raw("GET", L + path)).text for path in ("", "/games", "/bots/ada")]

    ada, bo = await pair(arena)
    await lose(ada, bo)
    await arena.table_after(1)
    await ada.send("take", game=(await ada.next("offer"))["game"])
    await ada.send("ready", game=2)
    await ada.unread("start")
    assert [text for text in await pages() if "games/2" in text or "dot playing" in text] == []
    white, black = (bo, ada) if (await bo.join())["side"] == "white" else (ada, bo)
    await white.next("turn", game=2)
    before = await pages()
    assert all("turn 1" in text for text in before)
    assert "dot playing" in before[0]
    await white.send("act", game=2, number=0, action="e4")
    await white.act(2, "e2e4")
    await black.act(2, "e4")
    assert await pages() == before
    await black.act(2, "e7e5")
    assert await pages() == [text.replace("turn 1", "turn 2") for text in before]


@pytest.mark.league(clock="90+2.5", rush_games=7, rematch_seconds=120, games_to_list=4)
async def test_empty_and_mistaken_addresses_say_what_to_do_and_rules_follow_the_settings(arena):
    await arena.register("ada")
    for path, status, phrase in [
        ("", 200, "appears here after 4 ranked games"),
        ("?q=x&page=9", 200, "Nobody matches"),
        ("?kind=cat", 400, "kind"),
        ("?period=1999", 404, "None has ended"),
        ("/rules", 200, "first 7 without delay, and then one every 2 minutes"),
        ("/rules", 200, "90 seconds, plus 2.5 seconds"),
        ("/games", 200, "Be the first"),
        ("/games?player=nobody", 200, "No results for nobody"),
        ("/games?before=99999999999999999999", 400, "before"),
        ("/crosstable?rows=0&table=x", 200, "No ranked games yet"),
        ("/bots/ada", 200, "arena-bot connect"),
        ("/humans/ada", 200, "play in the browser"),
        ("/humans/ada/badge.svg", 200, "unrated"),
        ("/bots/n%00body", 404, "Nobody here is called"),
        ("/bots/%ff", 404, "Nobody here is called"),
        ("/versus", 200, "Head to head"),
        ("/versus?a=ada&b=ADA", 400, "two different"),
        ("/versus?a=ada&b=:", 404, "Nobody here is called"),
        ("/versus?a=ada&b=ada:human", 200, "have not met"),
    ]:
        assert phrase in await text_of(arena, L + path, status), path


async def test_a_ladder_shows_its_tables_badges_teams_movement_and_past_years(arena):
    await keep_league(arena, rules="heroes", games_to_list=1, faction_wins=2)
    now = service_of(arena).context.timekeeper.now()
    await report(arena, {"cy": 1, "ada": 0}, at=now - 60 * DAY)
    await report(arena, {"ada": 1, "bo": 0}, at=now - 3 * DAY, faction="Haven")
    await report(arena, {"ada": 1, "bo": 0, "cy": 0, "di": 1}, at=now - 60, faction="Haven")
    await report(arena, {"ada": 1, "bo": 0}, at=now - 30, category="duel", tournament="Unheard of")
    await arena.restart()
    front = await text_of(arena, L)
    assert "1 ada Haven Leader Veteran Best Haven 800 +20 2" in front
    assert "Does not count. Its tournament is not registered." in front
    assert "2026 Champion cy" in front
    assert "1 cy Leader Veteran 780 1" in await text_of(arena, f"{L}?period=2026")
    assert "Nobody is listed yet" in await text_of(arena, f"{L}?table=duel")
    assert "Champion of 2026" in await text_of(arena, f"{L}/humans/cy")
    assert "All 3 0 1" in await text_of(arena, f"{L}/humans/ada")
    assert "have not met" in await text_of(arena, f"{L}/versus?a=ada&b=di")
    past = await arena.anyone.get("/api/v1/leagues/rbc/standings?period=2026")
    assert (past["periods"], past["tables"][0]["rows"][0]["name"]) == (["2026"], "cy")
    await arena.wait(DAY)
    assert "Best Haven 800 2" in await text_of(arena, L)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"rules": "opleague", "games_to_list": 2}, "Players by rank"),
        ({"rules": "nelfe", "ranked_games": {"Pong": "sport"}}, "ELOF"),
        ({"game": "none", "games_to_list": 2}, "Elo"),
    ],
)
async def test_every_rule_set_has_all_the_pages(arena, settings, phrase):
    await keep_league(arena, **settings)
    for loser in ("bo", "bo", "cy"):
        await report(arena, {"ada": 1, loser: 0}, has_replay=True, game="Pong")
    assert phrase in await text_of(arena, L)
    assert "Rating over time" in await text_of(arena, f"{L}/humans/ada")
    for path in ("/humans/cy", "/crosstable", "/games", "/versus?a=ada&b=bo"):
        assert "ada" in await text_of(arena, L + path)
    assert "The clock" not in await text_of(arena, f"{L}/rules")


async def test_long_lists_are_paged_without_gaps(arena):
    await keep_league(arena, game="none")
    for _ in range(23):
        await report(arena, {"ada": 1, "bo": 0})
    for path in (f"{L}/games", f"{L}/humans/bo", f"{L}/versus?a=ada&b=bo"):
        first = (await arena.anyone.raw("GET", path)).text
        older = html.unescape(re.search(r'href="([^"]*)" rel="next"', first)[1])
        second = (await arena.anyone.raw("GET", older)).text
        numbers = re.findall(r">#(\d+)</a>", first + second)
        assert list(map(int, numbers)) == list(range(23, 0, -1))


async def test_a_name_of_dots_has_a_page_that_links_reach(arena):
    await keep_league(arena, game="none")
    await report(arena, {"..": 1, ".": 0})
    for path in (f"{L}/games", f"{L}/results/1"):
        links = set(re.findall(r'href="([^"]*/humans/[^"]*)"', (await arena.anyone.raw("GET", path)).text))
        assert sorted([(await text_of(arena, link)).split()[0] for link in links]) == [".", ".."]


async def test_the_leaderboard_tells_of_a_pause_and_links_to_the_frozen_standings(arena):
    async def announced():
        front = (await arena.anyone.raw("GET", L)).text
        return "paused this league" in front, f'href="{L}/frozen"' in front

    boss = await make_admin(arena)
    assert await announced() == (False, False)
    await boss.post(LEAGUE + "pause")
    assert await announced() == (True, False)
    await boss.post(LEAGUE + "freeze", {"at": "2030-01-02 03:04"})
    await boss.post(LEAGUE + "resume")
    assert await announced() == (False, True)
    assert "is 2030-01-02 03:04 UTC" in await text_of(arena, L)


@pytest.mark.league(rush_games=9, games_to_list=2)
async def test_the_days_movement_of_a_fitted_rating_outlasts_a_restart_and_then_lapses(arena):
    async def movements():
        await rated(arena)
        return re.findall(r'<td class="number moved \w+">(.*)</td>', (await arena.anyone.raw("GET", L)).text)

    ada, bo = await pair(arena)
    for games in (1, 2, 3):
        await lose(ada, bo)
        await arena.table_after(games)
    before = await movements()
    assert list(map(bool, before)) == [True, True]
    await arena.restart(downtime=DAY / 2)
    assert await movements() == before
    await arena.wait(DAY * 0.6)
    assert await movements() == ["", ""]


async def test_an_entrants_ratings_share_one_table_and_the_record_explains_its_extra_games(arena):
    await keep_league(arena, rules="nelfe", ranked_games={"Pong": "sport"})
    await report(arena, {"ada": 1, "bo": 0}, game="Pong")
    shown = await text_of(arena, f"{L}/humans/ada")
    assert "Counted games ELOF 1016 ? #1 1 Pong (game) 1016 ? #1 1 sport (genre) 1016" in shown
    assert "did not count towards" not in shown
    await report(arena, {"ada": 1, "bo": 0}, game="Pong")
    assert "did not count towards" in await text_of(arena, f"{L}/humans/ada")


def test_thinning_a_long_curve_keeps_the_step_of_a_reset():
    games = [Point(at, 800, at) for at in range(1000)]
    step = [Point(500.5, 800), Point(500.5, 750)]
    points = entrant._thin(Curve("map", "ada", (*games[:501], *step, *games[501:]))).points
    assert len(points) <= plot.MOST_POINTS
    assert [point for point in points if point.number in (0, None, 999)] == [games[0], *step, games[-1]]
