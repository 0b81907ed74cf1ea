"""Forming a team, acting as it, and leaving it."""

from urllib.parse import quote

import pytest

from arena.model import Refusal
from arena.service.teams.membership import LEFT_TEAM_DAYS, MOST_TEAMS
from arena.store.accounts import find_login, set_admin
from arena.store.database import locate
from tests.server.admin_kit import ADMIN
from tests.server.clients import Browser, Caller
from tests.server.harness import Arena
from tests.server.reporters import API, enrol
from tests.server.team_kit import TEAMS, AsTeam, form_team, members_of, with_team_token

OWLS = TEAMS + "/owls"


async def test_only_an_invitation_that_is_accepted_makes_a_member(arena):
    ann, bob, cy = await enrol(arena, "ann", "bob", "cy")
    for _ in range(2):
        await ann.post(TEAMS, {"name": "owls"}, 201)
        await ann.post(OWLS + "/invitations", {"username": "BOB"})
    await cy.post(TEAMS, {"name": "Owls"}, 409)
    await cy.post(OWLS + "/join", expect=403)
    await bob.post(OWLS + "/tokens", expect=403)
    await bob.post(OWLS + "/invitations", {"username": "cy"}, 403)
    await cy.call("DELETE", OWLS + "/invitations/bob", expect=403)
    await ann.post(OWLS + "/invitations", {"username": "owls"}, 400)
    assert (await bob.get(TEAMS))["invitations"] == ["owls"]
    for _ in range(2):
        assert (await bob.post(OWLS + "/join"))["members"] == ["ann", "bob"]
    await bob.post(OWLS + "/invitations", {"username": "cy"})
    for _ in range(2):
        assert (await bob.post(OWLS + "/leave"))["members"] == ["ann"]
    # A leaver's invitation would be a way back in.
    await cy.post(OWLS + "/join", expect=403)
    await bob.post(OWLS + "/join", expect=403)


@pytest.mark.both_databases
async def test_leaving_ends_the_leavers_tokens_and_sockets_and_nobody_elses(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    anns, bobs = await form_team("owls", ann, bob), await with_team_token(bob, "owls")
    stock = Caller(arena, ("owls", bobs.auth))
    await stock.get("/api/invitations/")
    sockets = [await arena.socket(each) for each in (anns, bobs, AsTeam(bob, "owls"), bob)]
    assert [each.welcome["username"] for each in sockets] == ["owls", "owls", "owls", "bob"]
    await bob.post(OWLS + "/leave")
    assert [await each.close_code() for each in sockets[1:3]] == [4001, 4005]
    for socket in (sockets[0], sockets[3]):
        await socket.unread("error")
    await stock.get("/api/invitations/", 401)
    await AsTeam(bob, "owls").get(API + "/status", 403)
    await ann.post(OWLS + "/invitations", {"username": "bob"})
    await bob.post(OWLS + "/join")
    await bobs.get(API + "/status", 401)


async def test_leaving_on_one_node_shuts_the_leaver_out_on_another(postgres, nursery):
    database = locate(None, postgres.new_database())
    owner, other = (Arena(database, nursery, {"rbc": {}}) for _ in range(2))
    await owner.start()
    await other.start()
    [ann] = await enrol(other, "ann")
    stock = Caller(owner, ("owls", (await form_team("owls", ann)).auth))
    await stock.get("/api/invitations/")
    sockets = [await owner.socket(stock), await other.socket(AsTeam(ann, "owls"))]
    await ann.post(OWLS + "/leave")
    assert [await each.close_code() for each in sockets] == [4001, 4005]
    await stock.get("/api/invitations/", 401)
    await other.stop()
    await owner.stop()


async def test_a_team_makes_no_tokens_and_is_never_its_maker(arena):
    boss, ann = await enrol(arena, "boss", "ann")
    owls = await form_team("owls", boss)
    await form_team("bats", boss)
    for team in (owls, AsTeam(boss, "owls")):
        for path in ("/api/v1/tokens", OWLS + "/tokens", OWLS + "/leave"):
            await team.post(path, expect=403)
        for path in ("/api/v1/tokens", OWLS + "/tokens", ADMIN + "log"):
            await team.get(path, 403)
        await team.call("DELETE", "/api/v1/tokens/3", expect=403)
        await team.post(TEAMS, {"name": "more"}, 403)
        await team.post(OWLS + "/invitations", {"username": "ann"}, 403)
    await AsTeam(owls, "bats").get(API + "/status", 403)
    await AsTeam(owls, "boss").get(API + "/status", 404)
    await Caller(arena, ("boss", owls.auth)).get(API + "/status", 401)
    assert "/sign-in" in (await Browser(arena).visit("/account", cookies={"arena_session": owls.auth})).url
    await form_team("cats", ann)
    await boss.post(ADMIN + "reset-password", {"username": "cats"}, 403)
    with arena.engine.begin() as connection, pytest.raises(Refusal):
        set_admin(connection, find_login(connection, "owls").account, is_admin=True)


@pytest.mark.both_databases
async def test_suspending_a_person_shuts_their_team_tokens_out(arena):
    boss, ann, bob = await enrol(arena, "boss", "ann", "bob")
    anns, bobs = await form_team("owls", ann, bob), await with_team_token(bob, "owls")
    sockets = [await arena.socket(each) for each in (bobs, AsTeam(bob, "owls"))]
    await boss.post(ADMIN + "suspend", {"username": "bob"})
    assert [await each.close_code() for each in sockets] == [4003, 4003]
    await Caller(arena, ("owls", bobs.auth)).get("/api/invitations/", 401)
    await anns.get(API + "/status")
    await boss.post(ADMIN + "reinstate", {"username": "bob"})
    await bobs.get(API + "/status")
    link = await boss.post(ADMIN + "reset-password", {"username": "bob"})
    await Browser(arena).submit(link["path"], {"password": "another one"})
    await bobs.get(API + "/status", 401)
    await boss.post(ADMIN + "suspend", {"username": "owls"})
    await AsTeam(ann, "owls").get(API + "/status", 401)


async def test_teams_are_no_way_round_registration_or_to_many_accounts(arena):
    boss, ann = await enrol(arena, "boss", "ann")
    await boss.post(ADMIN + "registration", {"mode": "closed"})
    await ann.post(TEAMS, {"name": "owls"}, 403)
    code = (await boss.post(ADMIN + "registration", {"mode": "invite"}))["code"]
    await ann.post(TEAMS, {"name": "owls"}, 403)
    for number in range(MOST_TEAMS):
        await ann.post(TEAMS, {"name": f"t{number}", "invite": code}, 201)
    await ann.post(TEAMS + "/t0/leave")
    odd = {"name": "a/{b}?", "invite": code}
    await ann.post(TEAMS, odd, 403)
    arena.date_error += LEFT_TEAM_DAYS * 24 * 3600
    await ann.post(TEAMS, odd, 201)
    assert await members_of(arena, odd["name"]) == ["ann"]


@pytest.mark.both_databases
async def test_the_roster_makes_teams_and_moves_their_members(arena):
    [boss] = await enrol(arena, "boss")

    async def load(bobs_group):
        rows = (
            f"1,A,North,Group 1\n2,B,North,{bobs_group}\n3,C,South,Group 1\n4,D,South,Łódź: 組\n5,E,South,4\n"
        )
        await boss.post(ADMIN + "roster", f"id,name,section,group\n{rows}".encode())

    await load("group 1")
    north = "Group 1 (North)"
    assert await members_of(arena, north) == []
    links = (await boss.post(ADMIN + "roster/links"))["links"]
    for link, name in zip(links, ("ann", "bob", "cy"), strict=False):
        await Browser(arena).submit(link["path"], {"username": name, "password": "password"})
    teams = north, "Group 1 (South)", "ódz", "Team 4"
    assert [await members_of(arena, name) for name in teams] == [["ann", "bob"], ["cy"], [], []]
    bob = Caller(arena, ("bob", "password"))
    await bob.post(f"{TEAMS}/{quote(north)}/leave", expect=403)
    await bob.post(f"{TEAMS}/{quote(north)}/invitations", {"username": "cy"}, 403)
    socket = await arena.socket(await with_team_token(bob, north))
    await load("Owls")
    assert await socket.close_code() == 4001
    assert [await members_of(arena, name) for name in (north, "Owls")] == [["ann"], ["bob"]]
    # The move was the admin's, so it does not keep the two teams apart.
    await arena.socket(AsTeam(Caller(arena, ("ann", "password")), north), ranked=True)
    await (await arena.socket(AsTeam(bob, "Owls"), ranked=True)).next("offer")
    await boss.post(ADMIN + "roster/remove", {"roster_id": "1"})
    assert await members_of(arena, north) == []
    await boss.raw("POST", ADMIN + "roster?link_existing=true", b"id,name,username\n4,D,Owls\n")
    assert "Owls" not in [each["username"] for each in (await boss.get(ADMIN + "roster"))["students"]]
