"""The overview's unusual pairs, and voiding all of a player's games."""

from functools import partial
from itertools import combinations

import msgspec
import pytest
import trio
from click.testing import CliRunner

from arena.cli.admin import admin
from arena.model import Entrant, Kind
from arena.results_file.reader import parse_results
from arena.service.verification.ratings import check_ratings
from benchmarks.server import big_league
from tests.server.admin_kit import make_admin
from tests.server.harness import eventually
from tests.server.reporters import API, SITE, enrol, result
from tests.server.stored_results import rated, service_of, words
from tests.stored_accounts import stored_login

VOID = "admin/void-player"


async def preview(boss, name, expect=200):
    return await boss.get(f"{API}/{VOID}?username={name}", expect=expect)


async def logged(arena):
    return [
        act["subject"] for act in (await arena.anyone.get(f"{API}/log"))["acts"] if act["act"] == "voided"
    ]


async def with_a_puppet(boss):
    lines = ["played_at,player1,player2,winner"]
    for pair in combinations(["ann", "bob", "cy", "dee", "<i>sock"], 2):
        for game in range(30):
            winner, loser = pair if game % 2 or pair == ("ann", "<i>sock") else pair[::-1]
            lines.append(f"2025-01-{game + 1:02} 12:{len(lines) // 30:02},{winner},{loser},{winner}")
    await boss.act("import", rows=msgspec.to_builtins(parse_results("\n".join(lines).encode()).rows))


@pytest.mark.parametrize("league_settings", [{"game": "none"}, {"rules": "opleague"}])
async def test_the_page_leads_from_an_unusual_pair_to_its_void(arena):
    [boss] = await enrol(arena, "boss")
    await with_a_puppet(boss)
    [lead] = (await boss.get(f"{API}/admin/overview"))["unusual_pairs"]
    assert (lead["username"], lead["opponent"], lead["points"], lead["games"]) == ("ann", "<i>sock", 30, 30)
    browser = await admins_browser(arena)
    page = (await browser.visit(f"{SITE}/admin")).text
    assert "<i>sock" not in page
    assert "not a verdict" in page
    assert "30 of 30 15.0 expected 1 in" in words(page)

    path, code = f"{SITE}/{VOID}?username=%3Ci%3Esock", (await preview(boss, "<i>sock"))["code"]
    assert path in page
    assert code in (await browser.visit(path)).text
    form = {"username": "<i>sock", "code": code, "reason": "Threw games"}
    refused = await browser.submit(path, form | {"code": "300-0"})
    assert (refused.status_code, 'value="Threw games"' in refused.text) == (409, True)
    await browser.submit(path, form)
    assert "has no result" in (await browser.submit(path, form)).text
    assert await logged(arena) == ["all 120 games that <i>sock had finished, up to number 300"]
    assert (await boss.get(f"{API}/admin/overview"))["unusual_pairs"] == []


async def admins_browser(arena):
    await make_admin(arena, "chief")
    return await arena.browser("chief")


async def test_a_house_bot_is_not_a_player_who_needs_attention(arena):
    [boss] = await enrol(arena, "boss")
    for each in await enrol(arena, "house-random", "ann"):
        await arena.socket(each)
    assert [each["username"] for each in (await boss.get(f"{API}/admin/overview"))["players"]] == ["ann"]


@pytest.mark.both_databases
@pytest.mark.parametrize("league_settings", [{}, {"game": "rbc", "rules": "opleague"}])
async def test_the_standings_become_what_the_preview_said(arena):
    big_league.fill(arena.engine, 150, 5)
    await arena.restart()
    [boss] = await enrol(arena, "boss")
    deadline = (await arena.anyone.get(f"{API}/results/100"))["played_at"]
    await boss.act("admin/freeze", at=deadline)
    shown = await preview(boss, "bot0")
    assert sum(each["wins"] + each["losses"] for each in shown["opponents"]) == shown["results"] > 50

    done = await boss.act(VOID, username="BOT0", code=shown["code"])
    assert (done["results"], done["left"]) == (shown["results"], 0)
    await boss.act(VOID, 409, username="bot0", code=shown["code"])
    assert len(await logged(arena)) == 1
    await rated(arena)
    for path, name in (("standings", "name"), ("frozen", "username")):
        rows = (await arena.anyone.get(f"{API}/{path}"))["tables"][0]["rows"]
        now = {
            row[name]: (row["rank"], pytest.approx(row["rating"], abs=0.05)) for row in rows if row["rank"]
        }
        said = {row["name"]: row["after"] for row in shown[path][0]["rows"] if row["after"]}
        assert {name: (at["rank"], at["rating"]) for name, at in said.items() if at["rank"]} == now
        assert now
        assert "bot0" not in now
    published = await arena.anyone.get(f"{API}/standings")
    assert check_ratings(arena.engine, service_of(arena).league, lambda: published) == []

    def careers():
        service, bots = (
            service_of(arena),
            [stored_login(arena.engine, f"bot{n}").account for n in range(5)],
        )
        entrants = [Entrant(bot, Kind.BOT, 1) for bot in bots]
        totals = [(each.tally.overall, +each.forfeits) for each in map(service.counter.totals.of, entrants)]
        return totals, [service.counter._pairs.record(pair).games for pair in combinations(entrants, 2)]

    counted = careers()
    await arena.restart()
    await rated(arena)
    assert careers() == counted


async def test_games_that_end_after_the_preview_stay_whatever_their_numbers(arena):
    [boss] = await enrol(arena, "boss")
    clients = [await arena.stock(name, ranked=True, max_games=2) for name in ("ann", "bob")]

    async def lose(number):
        games = [await client.accept(number) for client in clients]
        for game in games:
            await game.post("ready")
        await games[0].post("error_resign")

    async def is_invited():
        return len(await clients[0].invitations()) == 2

    await eventually(is_invited)
    first, second = sorted(await clients[0].invitations())
    await lose(second)
    await arena.table_after(1)
    shown = await preview(boss, "ann")
    assert (shown["results"], shown["frozen"]) == (1, None)
    assert shown["running"] >= 1
    await lose(first)
    await arena.table_after(2)
    await arena.restart()
    assert (await boss.act(VOID, username="ann", code=shown["code"]))["left"] >= 1
    await boss.act(VOID, 409, username="ann", code=shown["code"])
    assert [(await result(arena, number))["state"] for number in (1, 2)] == ["confirmed", "voided"]


@pytest.mark.both_databases
@pytest.mark.league(game="none")
async def test_a_void_takes_undecided_matches_and_only_what_was_previewed(arena):
    ann, bob, cy, boss = await enrol(arena, "ann", "bob", "cy", "boss")
    await ann.beat(bob)
    series = await ann.report(cy, ann, cy)
    await bob.beat(cy)
    withdrawn = await ann.report(bob, bob, key="slip")
    await ann.answer("withdraw", withdrawn)
    stale = await preview(boss, "ann")
    assert (stale["results"], stale["undecided"]) == (3, 2)
    await boss.act(VOID, 409, username="bob", code=stale["code"])
    await boss.act(VOID, 400, username="ann", code="yes")
    await boss.act(VOID, 400, " ", username="ann", code=stale["code"])
    await boss.act("void", results=[1])
    await boss.act(VOID, 409, username="ann", code=stale["code"])
    assert (await result(arena, 2))["state"] == "awaiting"

    await boss.act(VOID, reason="A puppet.", username="ann", code=(await preview(boss, "ann"))["code"])
    assert (await cy.get(f"{API}/matches/{series['match']}"))["status"] == "voided"
    assert (await cy.get(f"{API}/matches/3"))["status"] == "confirmed"
    assert (await cy.get(f"{API}/matches/{withdrawn['match']}"))["status"] == "withdrawn"
    assert "A puppet." in (await arena.anyone.raw("GET", f"{SITE}/results/3")).text
    await preview(boss, "ann", 404)


@pytest.mark.league(game="none")
async def test_an_admin_who_met_the_player_leaves_it_to_the_command_line(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await ann.beat(bob)
    await ann.beat(boss)

    async def command(*arguments):
        arguments = [
            "void-player",
            "ann",
            "--league",
            "rbc",
            "--database",
            f"sqlite:///{arena.path}",
            *arguments,
        ]
        done = await trio.to_thread.run_sync(partial(CliRunner().invoke, admin, arguments))
        assert done.exit_code == 0, (done.output, done.exception)
        return done.output

    output = await command()
    assert "This would void 2 games of ann." in output
    code = output.split()[-3]
    assert "You have a stake" in (await boss.act(VOID, 403, username="ann", code=code))["message"]
    assert await logged(arena) == []
    assert "Voided all 2 games that ann" in await command("--confirm", code, "--reason", "A puppet")
