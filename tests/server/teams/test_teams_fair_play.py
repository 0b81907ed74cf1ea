"""Entrants that share a person: their games, their prizes and grades, and an admin among them."""

import re

import pytest
import trio

from tests.server.admin.test_organising import opleague, rows_of
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Browser, Caller, lose
from tests.server.reporters import API, enrol
from tests.server.scheduling.test_share import games_of
from tests.server.team_kit import TEAMS, AsTeam, form_team, members_of, with_team_token


async def test_those_who_share_a_person_may_challenge_but_are_never_paired(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    owls, bats = await form_team("owls", ann, bob), await form_team("bats", bob)
    await bob.post(TEAMS + "/owls/leave")
    await arena.restart()
    sockets = [await arena.socket(each, ranked=True, max_games=2) for each in (bob, owls, bats)]
    assert games_of(arena) == 0
    assert (await bob.status())["waiting"] == "nobody_else"
    await sockets[0].send("challenge", opponent="bats")
    assert not (await sockets[2].next("offer"))["ranked"]
    await arena.socket(ann, ranked=True)
    assert [games_of(arena, "ann", name) for name in ("owls", "bob")] == [0, 1]


async def test_a_persons_teams_have_one_share_of_a_bots_slots(arena):
    [hog] = await enrol(arena, "hog")
    await arena.socket("ada", ranked=True, max_games=4)
    other = await arena.socket("bo", ranked=True, max_games=1)
    for caller in (await form_team("one", hog), await form_team("two", hog), hog):
        await arena.socket(caller, ranked=True, max_games=1)
    assert games_of(arena, "ada") - games_of(arena, "ada", "bo") == 2
    await other.send("mode", ranked=False, max_games=1)
    await other.unread("error")
    assert games_of(arena, "ada") - games_of(arena, "ada", "bo") == 3


@opleague
async def test_those_who_share_a_person_report_no_ranked_match(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    owls = await form_team("owls", ann)
    await ann.open(owls, 403)
    await owls.report(ann, ann, expect=403)
    earlier = await bob.report(owls, bob)
    await ann.post(TEAMS + "/owls/invitations", {"username": "bob"})
    await bob.post(TEAMS + "/owls/join")
    await owls.answer("confirm", earlier, 403)


@pytest.mark.both_databases
@pytest.mark.league(games_to_list=1, rush_games=1)
async def test_each_member_is_graded_and_a_person_wins_one_prize(arena):
    boss, rival = await enrol(arena, "boss", "rival")
    await boss.post(ADMIN + "roster", b"id,name,team\n1,Ann,owls\n2,Bob,owls\n3,Cy,owls\n")
    for link, name in zip((await boss.post(ADMIN + "roster/links"))["links"], ("ann", "bob"), strict=False):
        await Browser(arena).submit(link["path"], {"username": name, "password": "password"})
    ann = Caller(arena, ("ann", "password"))
    bats = await form_team("bats", ann, *await enrol(arena, "dee"))
    middle = await arena.socket(rival, ranked=True)
    await lose(middle, await arena.socket(AsTeam(ann, "owls"), ranked=True))
    await lose(await arena.socket(bats, ranked=True), middle)
    await ann.post(TEAMS + "/bats/leave")
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    # Too late to share its result, or to cost it its prize.
    await form_team("late", rival, ann)
    columns = "username", "prize_rank", "why_not", "roster_id", "team", "member"
    assert [tuple(map(row.get, columns)) for row in await exported(boss)] == [
        ("owls", "2", "", "1", "owls", "ann"),
        ("owls", "2", "", "2", "owls", "bob"),
        ("rival", "1", "", "", "", ""),
        ("bats", "", "shares a person with owls (bot)", "", "bats", "dee"),
        ("", "", "never joined", "3", "owls", ""),
    ]
    players = (await boss.get(LEAGUE + "overview"))["players"]
    students = {each["roster_id"]: each["username"] for each in players if each["roster_id"]}
    assert students == {"1": "owls", "2": "owls", "3": None}
    for name in ("ann", "bob"):
        await boss.post(ADMIN + "suspend", {"username": name})
    assert [row["why_not"] for row in await exported(boss)][:4] == ["suspended", "suspended", "", ""]


@opleague
async def test_an_admin_decides_nothing_about_a_team_that_they_were_in(arena):
    boss, ann, bob = await enrol(arena, "boss", "ann", "bob")
    owls, bats = await form_team("owls", ann, boss), await form_team("bats", bob)
    await bats.beat(owls)
    await boss.post(TEAMS + "/owls/leave")
    await boss.act("void", 403, results=[1])
    await boss.act("import", 403, rows=rows_of("played_at,player1,player2,result\n2026-01-01,OWLS,x,1-0\n"))
    await boss.post(API + "/admin/freeze", {"at": "now"}, 403)
    await boss.post(ADMIN + "remove-from-team", {"team": "owls", "username": "ann"}, 403)
    match = await owls.report(bats, owls, key="again")
    await boss.post(ADMIN + "suspend", {"username": "bob"}, 403)
    removal = {"team": "bats", "username": "bob"}
    await boss.post(ADMIN + "remove-from-team", removal, 403)
    await bats.answer("confirm", match)
    await boss.post(ADMIN + "remove-from-team", removal, 403)
    other = await make_admin(arena, "other")
    for _ in range(2):
        assert (await other.post(ADMIN + "remove-from-team", removal))["members"] == []
    await bats.get(API + "/awaiting", 401)


async def test_an_admin_cannot_use_the_roster_to_get_into_their_opponents_team(arena):
    [boss], _ = await enrol(arena, "boss"), [await arena.register(name) for name in ("ann", "sock")]
    path, roster = ADMIN + "roster?link_existing=true", b"id,name,arena username,team\n1,A,ann,owls\n"
    await boss.post(path, roster)
    await arena.socket(AsTeam(Caller(arena, ("ann", "password")), "owls"), ranked=True)
    await (await arena.socket(boss, ranked=True)).next("offer")
    await arena.wait(0)
    await boss.post(path, roster + b"2,B,sock,owls\n", 403)
    assert await members_of(arena, "owls") == ["ann"]


async def test_a_team_is_run_from_the_site_and_its_private_parts_are_its_members(arena):
    ann, bob = await arena.browser("ann"), await arena.browser("bob")
    refused = await ann.submit("/teams", {"name": "BOB"})
    assert refused.status_code == 409
    assert 'value="BOB"' in refused.text
    await ann.submit("/teams", {"name": "<owls>"})
    team, bot = "/teams/%3Cowls%3E", "/leagues/rbc/bots/%3Cowls%3E"
    await ann.submit(team + "/invite", {"username": "bob"})
    assert "<strong>&lt;owls&gt;</strong> has invited you" in (await bob.visit("/account")).text
    await bob.submit(team + "/join")
    made = await bob.submit(team + "/tokens", {"label": "lab machine"})
    await arena.socket(Caller(arena, re.search(r"arena_[\w-]{43}", made.text)[0]))
    await with_team_token(Caller(arena, ("ann", "password")), "<owls>")

    async def sees(browser):
        pages = [(await browser.visit(path)).text for path in (team, bot)]
        assert "ann" in pages[0]
        assert "of ann" in pages[1]
        return "made by ann" in pages[0], "Only your team" in pages[1]

    assert await sees(bob) == (True, True)
    await bob.submit(team + "/leave")
    assert await sees(bob) == await sees(Browser(arena)) == (False, False)
    assert await members_of(arena, "<owls>") == ["ann"]


@pytest.mark.league(members="roster", sections=["A"], games_to_list=1, rush_games=1)
async def test_a_team_keeps_its_grade_when_a_member_leaves_the_class_after_the_deadline(arena):
    [boss] = await enrol(arena, "boss")
    await boss.post(
        ADMIN + "roster", b"id,name,section,team\n1,Ann,A,owls\n2,Bob,A,owls\n3,Cy,A,owls\n4,Di,A,"
    )
    names = "ann", "bob", "cy", "di"
    for link, name in zip((await boss.post(ADMIN + "roster/links"))["links"], names, strict=True):
        await Browser(arena).submit(link["path"], {"username": name, "password": "password"})
    ann, di = (Caller(arena, (name, "password")) for name in ("ann", "di"))
    await lose(await arena.socket(di, ranked=True), await arena.socket(AsTeam(ann, "owls"), ranked=True))
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await trio.sleep(1)
    await boss.post(ADMIN + "roster/remove", {"roster_id": "2"})
    await boss.post(ADMIN + "roster?confirm=yes", b"id,name,section,team\n3,Cy,B,owls")
    columns = "username", "prize_rank", "games", "roster_id", "member"
    assert [tuple(map(row.get, columns)) for row in await exported(boss)] == [
        ("owls", "1", "1", "1", "ann"),
        ("owls", "1", "1", "2", "bob"),
        ("owls", "1", "1", "3", "cy"),
        ("di", "2", "1", "4", ""),
    ]
