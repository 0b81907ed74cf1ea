"""A change to a team, or to the roster, takes nobody else's grade or prize."""

import pytest
import trio

from arena.model import Refusal
from arena.service.accounts.password_links import PasswordLinks
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Caller, lose
from tests.server.members_kit import add, remove
from tests.server.reporters import enrol
from tests.server.team_kit import TEAMS, AsTeam, form_team, members_of
from tests.stored_accounts import stored_login

QUICK = {"games_to_list": 1, "rush_games": 1}


async def load(boss, *lines, expect=200, query=""):
    """Each line is id, username, section and team."""
    text = "\n".join(["id,arena username,section,team,name", *(line + ",Name" for line in lines)])
    return await boss.post(f"{ADMIN}roster?link_existing=true{query}", text.encode(), expect)


async def register(arena, *names):
    for name in names:
        await arena.register(name)
    return [Caller(arena, (name, "password")) for name in names]


async def beat(arena, winner, loser):
    await lose(await arena.socket(loser, ranked=True), await arena.socket(winner, ranked=True))
    await arena.wait(0)


async def grades(boss, *columns):
    return [tuple(map(row.get, columns)) for row in await exported(boss)]


@pytest.mark.league(members="list", **QUICK)
async def test_a_member_who_is_put_out_in_time_or_suspended_loses_only_their_own_place(arena):
    boss, ann, bob, cy, di = await enrol(arena, "boss", "ann", "bob", "cy", "di")
    await add(boss, "ann", "bob", "cy", "di")
    await beat(arena, await form_team("owls", ann, bob, cy), di)
    await remove(boss, "bob")
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await trio.sleep(1)
    await boss.post(ADMIN + "suspend", {"username": "cy"})
    assert await grades(boss, "username", "member", "prize_rank", "eligible", "why_not") == [
        ("owls", "ann", "1", "yes", ""),
        ("owls", "cy", "", "no", "suspended"),
        ("di", "", "2", "yes", ""),
    ]
    await remove(boss, "ann", "cy")
    assert await grades(boss, "username") == [("owls",), ("owls",), ("di",)]


@pytest.mark.league(**QUICK)
async def test_a_team_outlives_a_change_of_section_and_an_emptied_one_is_named(arena):
    [boss], (ann, _, cy) = await enrol(arena, "boss"), await register(arena, "ann", "bob", "cy")
    [note] = (await load(boss, "1,ann,A,G", "2,bob,A,G", "3,cy,B,G"))["notes"]
    assert "'G' is in several sections" in note
    teams = "G (A)", "G (B)"
    await beat(arena, AsTeam(ann, teams[0]), AsTeam(cy, teams[1]))
    for sections in (
        ("A and L", "A", "B"),
        ("A and L", "A and L", "B and L"),
        ("A and L", "A and M", "B and L"),
        ("B", "B", "A"),
        ("C", "C and L", "B"),
    ):
        lines = "1,ann,{},G\n2,bob,{},G\n3,cy,{},G".format(*sections).splitlines()
        for _ in range(2):
            assert "nobody" not in str((await load(boss, *lines))["notes"])
            assert [await members_of(arena, name) for name in teams] == [["ann", "bob"], ["cy"]]
    for query, left in (("&dry_run=true", ["cy"]), ("", [])):
        [note] = (await load(boss, "3,cy,B,Bats", query=query))["notes"]
        assert "nobody in the team G (B), which has games" in note
        assert await members_of(arena, teams[1]) == left
    await load(boss, "2,bob,B,G", "3,cy,B,G")
    assert [await members_of(arena, name) for name in teams] == [["ann"], ["bob", "cy"]]


@pytest.mark.league(**QUICK)
async def test_an_admin_who_plays_changes_no_team_that_has_played(arena):
    boss, idle = await make_admin(arena), await make_admin(arena, "idle")
    [ann] = await register(arena, "ann")
    await load(boss, "1,ann,A,owls", "2,,A,owls")
    await beat(arena, AsTeam(ann, "owls"), boss)
    for line in ("3,boss,A,owls", "3,,A,owls", "1,ann,A,bats"):
        assert "a stake in rbc" in (await load(boss, line, expect=403))["message"]
    await load(idle, "3,idle,A,owls", expect=403)
    await boss.post(ADMIN + "roster/links", None, 403)
    [link] = (await idle.post(ADMIN + "roster/links"))["links"]
    account = stored_login(arena.engine, "idle").account
    with pytest.raises(Refusal, match="now has a stake"):
        await arena.node.parts[PasswordLinks].attach(link["path"].rpartition("/")[2], account)
    await load(boss, "1,ann,A,owls", "4,,A,larks")
    assert await members_of(arena, "owls") == ["ann"]
    await load(idle, "1,ann,A,bats")


@pytest.mark.parametrize(
    "named",
    [
        pytest.param(not hidden, marks=pytest.mark.league(members="list", hidden=hidden, **QUICK))
        for hidden in (False, True)
    ],
)
async def test_nobody_joins_a_team_if_that_puts_it_out_of_a_league(arena, named):
    boss, ann, di, eve = await enrol(arena, "boss", "ann", "di", "eve")
    await add(boss, "ann", "di")
    await form_team("unplayed", ann, eve)
    await beat(arena, await form_team("owls", ann), di)
    await ann.post(TEAMS + "/owls/invitations", {"username": "eve"})
    assert ("rbc" in (await eve.post(TEAMS + "/owls/join", expect=403))["message"]) == named
    await add(boss, "eve")
    await eve.post(TEAMS + "/owls/join")
