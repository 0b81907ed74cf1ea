"""An admin with a stake in a league does nothing that touches its players, and all that does is logged."""

import aiohttp
import pytest

from arena.leagues.config import parse_leagues
from arena.runner.server_api import RunnerApi
from arena.web.http.bridge import in_asyncio
from tests.server.admin.test_organising import logged, opleague
from tests.server.admin_kit import ADMIN, LEAGUE, make_admin
from tests.server.clients import Browser, Caller
from tests.server.members_kit import MEMBERS, add, serving
from tests.server.reporters import API, SITE, command_line, enrol, result
from tests.server.runner_kit import ScriptedRunner, until
from tests.server.submission_kit import host, submit, zipped
from tests.server.team_kit import TEAMS, AsTeam, form_team
from tests.server.tournament_kit import CUP, LATER, cast, schedule

nelfe = pytest.mark.league(rules="nelfe")
hosted = pytest.mark.league(bots="both")
ROSTER = ADMIN + "roster"


async def is_barred(admin):
    """Whether the admin has a stake. Taking away a deadline that is not there changes nothing."""
    reply = await admin.raw("POST", LEAGUE + "unfreeze")
    assert reply.status_code == 200 or "a stake in rbc" in reply.text
    return reply.status_code == 403


async def public_log(arena, league="rbc"):
    acts = (await arena.anyone.get(f"/api/v1/leagues/{league}/log"))["acts"]
    return [(each["act"], each["subject"], each["reason"]) for each in reversed(acts)]


async def use(arena, link):
    return (
        await Browser(arena).submit(link["path"], {"password": "a new password", "username": "new"})
    ).status_code


@opleague
@pytest.mark.both_databases
async def test_an_admin_who_plays_cannot_void_the_leaders_wins(arena):
    ann, bob, cy, boss = await enrol(arena, "ann", "bob", "cy", "boss")
    await ann.beat(bob)
    await boss.beat(cy)
    message = (await boss.act("void", 403, results=[1]))["message"]
    assert "An admin with no stake" in message
    assert "`arena admin` on the server's own machine" in message
    code = (await boss.get(LEAGUE + "void-player?username=ann"))["code"]
    await boss.act("admin/void-player", 403, username="ann", code=code)
    browser = Browser(arena)
    browser.session.cookies["arena_session"] = boss.auth
    page = await browser.submit(SITE + "/admin/void", {"results": "1", "reason": "She leads."})
    assert (page.status_code, "You have a stake in rbc" in page.text) == (403, True)
    assert (await result(arena, 1))["counted"]
    await (await command_line(arena)).act("void", results=[1])
    assert not (await result(arena, 1))["counted"]


@opleague
async def test_an_admin_who_plays_cannot_suspend_rivals_after_the_deadline(arena):
    ann, bob, cy, _, boss = await enrol(arena, "ann", "bob", "cy", "spammer", "boss")
    await ann.beat(bob)
    await boss.beat(cy)
    operator = await command_line(arena)
    await operator.post(LEAGUE + "freeze", {"at": "now"})
    await arena.wait(60)
    await boss.post(ADMIN + "suspend", {"username": "ann"}, 403)
    await boss.post(ADMIN + "suspend", {"username": "spammer"})
    await operator.post(ADMIN + "suspend", {"username": "ann", "reason": "A private matter"})
    await boss.post(ADMIN + "reinstate", {"username": "ann"}, 403)
    assert (await public_log(arena))[1:] == [("suspended", "ann", "")]
    assert "></q>" not in (await arena.anyone.raw("GET", SITE + "/log")).text


@hosted
@pytest.mark.both_databases
async def test_an_admin_who_submits_cannot_reset_a_rivals_password_or_download_the_code(arena):
    ann, boss = await enrol(arena, "ann", "boss")
    await host(ann)
    early = await boss.post(ADMIN + "reset-password", {"username": "ann", "reason": "She forgot it"})
    await submit(boss, "# my own")
    await boss.post(ADMIN + "reset-password", {"username": "ann"}, 403)
    await boss.get(LEAGUE + "code.zip", 403)
    assert await use(arena, early) == 403
    assert await public_log(arena) == [("made a password link for", "ann", "")]
    link = await (await make_admin(arena, "other")).post(ADMIN + "reset-password", {"username": "ann"})
    assert await use(arena, link) < 400


@nelfe
async def test_an_admin_who_plays_settles_only_others_disputes(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await bob.answer("contest", await ann.report(bob, ann))
    await boss.answer("contest", await ann.report(boss, ann))
    assert "result 2" in (await boss.act("settle", 403, result=2, games=[{"winners": ["boss"]}]))["message"]
    await boss.act("settle", result=1, uphold="ann")
    assert await logged(arena) == [("settled", "result 1: ann won")]


@nelfe
async def test_a_stake_starts_with_a_match_and_a_false_report_can_be_voided(arena):
    ann, boss = await enrol(arena, "ann", "boss")
    await ann.report(boss, ann)
    assert await is_barred(boss)
    await (await command_line(arena)).act("void", results=[1])
    assert not await is_barred(boss)
    await boss.open(ann)
    assert await is_barred(boss)


async def test_an_entry_in_a_tournament_is_a_stake_unless_it_is_cancelled(arena):
    boss, _ = await cast(arena, "ada")
    assert not await is_barred(boss)
    await schedule(boss, "ada", "boss", start=LATER)
    await boss.post(ADMIN + "suspend", {"username": "ada"}, 403)
    await (await command_line(arena)).post(CUP + "/cancel", {})
    assert not await is_barred(boss)


@hosted
async def test_a_teams_stake_stays_with_an_admin_who_leaves_it(arena):
    ann, bob, cy, boss = await enrol(arena, "ann", "bob", "cy", "boss")
    await submit(await form_team("bats", bob, cy), "# theirs")
    await submit(await form_team("owls", ann, boss), "# ours")
    await boss.post(TEAMS + "/owls/leave")
    assert await is_barred(boss)
    await boss.post(ADMIN + "suspend", {"username": "bob"}, 403)
    removal = {"team": "bats", "username": "cy", "reason": "A private matter"}
    await boss.post(ADMIN + "remove-from-team", removal, 403)
    await (await command_line(arena)).post(ADMIN + "remove-from-team", removal)
    assert await public_log(arena) == [("removed", "cy from the team bats", "")]


async def test_a_stake_in_one_league_leaves_an_admin_free_in_another(database, nursery):
    async with serving(database, nursery, rbc={"rules": "opleague"}, other={"rules": "opleague"}) as arena:
        ann, bob, cy, boss = await enrol(arena, "ann", "bob", "cy", "boss")
        await boss.beat(cy)
        report = {"players": ["ann", "bob"], "games": [{"winners": ["ann"]}]}
        await ann.post("/api/v1/leagues/other/reports", report, 201)
        await boss.post("/api/v1/leagues/other/admin/freeze", {"at": "now"})
        await boss.post(ADMIN + "suspend", {"username": bob.name})
        assert await public_log(arena) == []
        assert (await public_log(arena, "other"))[1:] == [("suspended", "bob", "")]


@opleague
async def test_an_admin_appointed_by_one_who_then_plays_shares_that_stake(arena):
    ann, puppet, boss = await enrol(arena, "ann", "puppet", "boss")
    await boss.post(MEMBERS + "/appoint", {"username": "puppet"})
    assert not await is_barred(puppet)
    await boss.answer("contest", await ann.report(boss, ann))
    assert "appointed by boss" in (await puppet.act("void", 403, results=[1]))["message"]
    await puppet.act("settle", 403, result=1, games=[{"winners": ["boss"]}])
    await (await command_line(arena)).post(MEMBERS + "/appoint", {"username": "puppet"})
    assert not await is_barred(puppet)


@pytest.mark.league(bots="both", members="list")
async def test_a_member_who_has_yet_to_play_is_safe_too(arena):
    _, boss = await enrol(arena, "ann", "boss")
    await add(boss, "ann", "boss")
    await submit(boss, "# my own")
    for path in ("suspend", "reset-password"):
        await boss.post(ADMIN + path, {"username": "ann"}, 403)
    operator = await command_line(arena)
    for path in ("reset-password", "suspend"):
        await operator.post(ADMIN + path, {"username": "ann"})
    assert (await public_log(arena))[1:] == [
        ("made a password link for", "ann", ""),
        ("suspended", "ann", ""),
    ]


@pytest.mark.league(bots="both", members="roster")
@pytest.mark.both_databases
async def test_an_admin_with_a_stake_changes_no_rivals_place_on_the_roster(arena):
    boss, ann = await make_admin(arena), await arena.register("ann")
    header = "id,name,username,section\n"
    await boss.post(
        ROSTER + "?link_existing=true", f"{header}1,Ann A,ann,A\n2,The Boss,boss,A\n3,Cy C,,A".encode()
    )
    [early] = (await boss.post(ROSTER + "/links"))["links"]
    await submit(ann, "# hers")
    await submit(boss, "# my own")
    assert await use(arena, early) == 403
    await boss.post(ROSTER + "/links", {"roster_ids": ["3"]}, 403)
    for roster_id in ("1", "3"):
        await boss.post(ROSTER + "/remove", {"roster_id": roster_id}, 403)
    await boss.post(ROSTER + "/unclaim", {"roster_id": "1"}, 403)
    await boss.post(ROSTER, f"{header}1,Ann A,ann,B".encode(), 403)
    await boss.post(ROSTER, f"{header}4,A Puppet,,A".encode(), 403)
    await (await command_line(arena)).post(ROSTER + "/unclaim", {"roster_id": "1", "reason": "Not Ann A"})
    changed = ("changed", "the roster, for some of the league's players", "")
    linked = ("made student links for", "some of the league's players", "")
    assert await public_log(arena) == [changed, linked, changed]


@hosted
async def test_an_admin_cannot_shed_a_stake_by_undoing_their_own_claim(arena):
    boss = await make_admin(arena)
    await boss.post(ROSTER + "?link_existing=true", b"id,name,username,team\n1,The Boss,boss,owls")
    await submit(AsTeam(boss, "owls"), "# ours")
    await boss.post(ROSTER + "/unclaim", {"roster_id": "1"}, 403)
    assert await is_barred(boss)


@hosted
@pytest.mark.parametrize("way", ["download", "runner token"])
async def test_an_admin_who_has_had_the_code_cannot_submit_afterwards(arena, way):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await host(ann)
    if way == "download":
        assert (await boss.raw("GET", LEAGUE + "code.zip")).status_code == 200
    else:
        await boss.post(ADMIN + "runner-tokens", {"name": "mine"}, 201)
        await boss.post(ADMIN + "runner-tokens/revoke", {"name": "mine"})
    assert "cannot submit" in (await submit(boss, "# hers, improved", 403))["message"]
    await submit(await form_team("owls", bob, boss), "# hers, improved", 403)
    await submit(bob, "# his own")


@hosted
@pytest.mark.both_databases
async def test_a_runner_token_stops_serving_a_league_once_its_maker_has_a_stake(arena):
    boss, _ = await cast(arena, "ada")
    token = (await boss.post(ADMIN + "runner-tokens", {"name": "mine"}, 201))["token"]
    runner = await ScriptedRunner(arena, token).connect()
    await schedule(boss, "ada", "boss", start=LATER)
    assert (
        "now has a stake" in (await Caller(arena, token).get(f"{API}/runner/code/{'0' * 64}", 403))["message"]
    )
    for _ in range(12):
        await arena.wait(1)
    await until(lambda: runner.is_closed)

    async def reconnect():
        async with aiohttp.ClientSession() as http:
            with pytest.raises(aiohttp.ClientError, match="boss made this runner token, and now has a stake"):
                await RunnerApi(arena.url, token, http).open_socket("rbc")

    await in_asyncio(reconnect())
    await boss.post(ADMIN + "runner-tokens", {"name": "another"}, 403)
    await boss.post(ADMIN + "runner-tokens/revoke", {"name": "mine"}, 403)
    assert ("made a runner token", "for the server", "") in await public_log(arena)


@hosted
@pytest.mark.parametrize("closed_later", [False, True])
async def test_the_admin_of_an_open_league_sees_only_its_players_on_the_roster(arena, closed_later):
    boss, tess, ann, bo = await enrol(arena, "boss", "tess", "ann", "bo")
    roster = b"id,name,username,section\n1,Ann Plays,ann,A\n2,Bo Plays,bo,A\n3,Cy Absent,,B"
    await boss.post(ROSTER + "?link_existing=true", roster)
    await boss.post(MEMBERS + "/appoint", {"username": "tess"})
    for player in (ann, bo):
        await host(player)
    await schedule(boss, "ann", "bo")
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await arena.wait(1)
    if closed_later:
        section = {"bots": "both", "members": "roster", "sections": ["A"]}
        await arena.node.catalog.configure(parse_leagues({"leagues": {"rbc": section}}), is_reload=True)

    paths = [LEAGUE + each for each in ("frozen.csv", "submissions", "runners")]
    paths += [CUP + "/standings.csv", SITE + "/admin/submissions", SITE + "/admin/runners"]
    paths += [] if closed_later else [LEAGUE + "overview", SITE + "/admin"]
    for path in paths:
        whole, own = [(await admin.raw("GET", path)).text for admin in (boss, tess)]
        assert ("Cy Absent" in whole, "Cy Absent" in own) == (True, False), path
        assert ("Ann Plays" in own) == ("Ann Plays" in whole), path
    summary = await tess.post(LEAGUE + "hand-ins?dry_run=true", zipped({"3.py": "#"}))
    assert "Cy Absent" not in str(summary)
