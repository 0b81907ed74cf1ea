"""What players and admins of a community ladder are shown."""

import re
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from arena.leagues.config import parse_leagues
from arena.matchmaking import ScheduleSettings
from arena.referee import Timing
from arena.web.http.rendering import templates
from arena.web.pages.rules import rules
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Browser
from tests.server.harness import eventually
from tests.server.reporters import API, SITE, Reporter, ratings_become

WEEK = 7 * 24 * 3600
heroes = pytest.mark.league(rules="heroes", games_to_list=1)
opleague = pytest.mark.league(rules="opleague", games_to_list=1, needs_replay=False)
nelfe = pytest.mark.league(rules="nelfe", ranked_games={"Pong": "sports"})


async def players(arena, *names):
    """Each has a `browser` too."""
    found = [Reporter(arena, name, (await arena.register(name)).auth) for name in names]
    for player in found:
        player.browser = await arena.browser(player.name)
    return found


async def text(browser, path):
    return " ".join(re.sub("<[^>]*>", " ", (await browser.visit(SITE + path)).text).split())


@opleague
async def test_an_entrants_page_names_decay_and_its_next_date(arena):
    ann, bob = await players(arena, "ann", "bob")
    await ann.beat(bob)
    await ratings_become(arena, {"ann": 2700, "bob": 2300})
    assert "next loses 40 on 2027-03-19" in await text(ann.browser, "/humans/ann")
    await arena.wait(9 * WEEK + 60)
    await ratings_become(arena, {"ann": 2660, "bob": 2260})
    assert "next loses 40 on 2027-03-26" in await text(ann.browser, "/humans/ann")
    line = re.search('<polyline points="(.*?)"', (await ann.browser.visit(f"{SITE}/humans/ann")).text)[1]
    start, before, after, _ = (point.split(",") for point in line.split())
    assert (start[1], before[0]) == (before[1], after[0])


@nelfe
@pytest.mark.both_databases
async def test_an_abandon_awaits_the_leaver_and_an_open_match_lapses(arena):
    ann, bob = await players(arena, "ann", "bob")
    match = await ann.open(bob, game="Pong")
    await bob.open(ann, game="Pong")
    await ann.report(bob, ann, finish="abandon", match=match["match"])
    page = await text(bob.browser, "/awaiting")
    assert ("Awaiting 1" in page, "already counts against you" in page, "Contest" in page) == (True,) * 3
    assert "Nothing awaits you" in await text(ann.browser, "/awaiting")
    await bob.answer("confirm", match)
    assert "Nothing awaits you" in await text(bob.browser, "/awaiting")

    await arena.wait(WEEK)
    await ann.open(bob, game="Pong")
    await arena.wait(6 * 3600 - 60)
    assert "Match 2" in await text(bob.browser, "/awaiting")
    await arena.wait(90)
    assert "Nothing awaits you" in await text(bob.browser, "/awaiting")

    await ann.report(bob, game="Pong", finish="void")
    page = await text(ann.browser, "/humans/ann")
    assert ("ann void bob" in page, "½" in page, "drew" in page) == (True, False, False)


@opleague
async def test_an_admin_sees_a_dispute_what_it_is_about_and_what_a_void_would_take(arena):
    ann, bob = await players(arena, "ann", "bob")
    await make_admin(arena)
    boss = await arena.browser("boss")
    await bob.answer("confirm", await ann.report(bob, ann, ann))
    for player, race in ((ann, "Zerg"), (bob, "Terran")):
        games = [{"winners": ["ann"], "factions": {"ann": race}}]
        body = {"players": ["ann", "bob"], "games": games, "key": race} | (
            {"match": 2} if player is bob else {}
        )
        await player.post(f"{API}/reports", body, 201)
        # Nobody is asked to confirm a faction that they are not shown.
        assert "ann won (ann as Zerg)" in await text(bob.browser, "/awaiting")
    assert "1 disputed result awaits" in await text(boss, "/games")
    assert "1 disputed result awaits" in (await boss.visit("/")).text
    assert "1 disputed" in (await boss.visit("/admin")).text
    assert "awaits an admin" not in await text(ann.browser, "/games")
    page = await text(boss, "/admin?result=3")
    assert "s report: ann won (ann as Zerg)" in page
    assert "s report: ann won (ann as Terran)" in page
    page = await text(boss, "/admin/void?results=2")
    assert "Result 2 of match 1 ann (won) v bob" in page
    assert "Did you mean match 2, ann v bob? That is result 3" in page
    assert (await boss.visit(f"{SITE}/admin/void?results=9")).status_code == 404


@opleague
async def test_the_same_copy_of_the_report_form_with_other_values_is_another_report(arena):
    ann, _ = await players(arena, "ann", "bob")
    form = {"name1": "bob", "key": "k"}
    pages = [
        await ann.browser.submit(f"{SITE}/report", form | {"result0": each})
        for each in ("won", "lost", "won")
    ]
    assert [page.url.rpartition("/")[2] for page in pages] == ["1", "2", "1?repeated"]


@heroes
async def test_the_overview_and_the_export_look_at_every_table_and_the_year_ends(arena):
    ann, bob = await players(arena, "ann", "bob")
    boss = await make_admin(arena)
    await boss.post(ADMIN + "roster?link_existing=true", b"id,username\n1,ann\n2,bob\n")
    await ann.beat(bob, category="duel")

    async def overview():
        found = (await boss.get(LEAGUE + "overview"))["players"]
        return [(each["games"], each["troubles"]) for each in found] == [(1, [])] * 2

    await eventually(overview)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await arena.wait(2)
    rows = [(row["table"], row["username"], row["why_not"]) for row in await exported(boss)]
    assert rows == [("duel", "ann", ""), ("duel", "bob", "")]
    assert "No results" not in await text(ann.browser, "/frozen")

    await arena.wait(datetime(2028, 1, 1, tzinfo=UTC).timestamp() - arena.date() - 60)
    assert "Champion" not in await text(Browser(arena), "/humans/ann")
    await arena.wait(90)

    async def is_champion():
        return "Champion of 2027, duel" in await text(Browser(arena), "/humans/ann")

    await eventually(is_champion)
    assert not any(table["rows"] for table in (await ann.get(f"{API}/standings"))["tables"])


def rules_of(**settings):
    [league] = parse_leagues({"leagues": {"rbc": settings}})
    values = rules(league, SimpleNamespace(environment=None))._values | {"league": league}
    page = templates.get_template("standings/rules.html")
    return "".join(page.blocks["content"](page.new_context(values)))


def test_the_rules_page_gives_every_setting_of_the_game_the_clock_and_the_schedule():
    assert "Drawn once Black has had 37 turns." in rules_of(turn_limit=37)
    for key in ("move_limit", *Timing.__struct_fields__, *ScheduleSettings.__struct_fields__):
        if key != "clock":
            assert "37" in rules_of(clock="none", **{key: 37}), key
    assert "those whom an admin has listed" in rules_of(members="list")
    assert "Yes. Whether to play Chess960." in rules_of(game="chess", chess960=True)
