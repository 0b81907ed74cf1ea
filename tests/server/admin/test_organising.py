import msgspec
import pytest
from sqlalchemy import update

from arena.results_file.reader import parse_results
from arena.store.schema.accounts import AccountRow
from tests.server.harness import eventually
from tests.server.reporters import API, SITE, enrol, ratings_become, result

heroes = pytest.mark.league(rules="heroes", games_to_list=1)
opleague = pytest.mark.league(rules="opleague", games_to_list=1, needs_replay=False)


async def logged(arena):
    return [(act["act"], act["subject"]) for act in reversed((await arena.anyone.get(f"{API}/log"))["acts"])]


def rows_of(text):
    return msgspec.to_builtins(parse_results(text.encode()).rows)


@heroes
async def test_only_an_admin_acts_and_only_with_a_reason(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await ann.beat(bob)
    for path in ("void", "settle", "tournaments", "winners", "end-season", "import"):
        await arena.anyone.post(f"{API}/{path}", {}, 401)
        await ann.act(path, 403)
    for reason in (" ", "\0", "x" * 501):
        assert "reason" in (await boss.act("void", 400, reason, results=[1]))["message"]
    await boss.act("void", 404, results=[1, 2])
    await boss.act("end-season", 400)
    assert (await result(arena, 1))["counted"]
    assert await logged(arena) == []


@opleague
async def test_voiding_is_as_if_never_entered_and_a_confirmation_does_not_undo_it(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await bob.beat(ann)
    series = await ann.report(bob, bob, ann)
    await boss.act("void", reason="Smurfing.", results=[2, 1])
    await boss.act("void", 409, results=[1])
    await bob.answer("confirm", series)
    await ratings_become(arena, {"ann": 2700, "bob": 2300})
    await arena.restart()
    await ratings_become(arena, {"ann": 2700, "bob": 2300})
    assert await logged(arena) == [("voided", "results 1, 2")]
    assert "Smurfing." in (await arena.anyone.raw("GET", f"{SITE}/results/2")).text
    assert (await arena.anyone.get(f"{API}/matches/1"))["status"] == "voided"


@pytest.mark.league(games_to_list=1)
async def test_a_refereed_result_can_be_voided(arena):
    [boss] = await enrol(arena, "boss")
    clients = [await arena.stock(name, ranked=True, max_games=1) for name in ("ann", "bob")]
    games = [await client.accept((await eventually(client.invitations))[0]) for client in clients]
    await boss.act("void", 404, results=[1])
    for game in games:
        await game.post("ready")
    await games[0].post("error_resign")
    await arena.table_after(1)
    assert "Replay the game" in (await arena.anyone.raw("GET", f"{SITE}/results/1")).text
    await boss.act("void", results=[1])
    await ratings_become(arena, {})
    await arena.restart()
    assert (await arena.table())["games"] == 0


@opleague
@pytest.mark.parametrize(
    ("decision", "winners"),
    [
        ({}, ["ann", "ann"]),
        ({"uphold": "BOB"}, ["ann", "bob", "bob"]),
        ({"games": [{"winners": ["bob"]}]}, ["bob"]),
    ],
)
async def test_a_dispute_is_settled_for_the_whole_series(arena, decision, winners):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    match = await ann.report(bob, ann, ann)
    await bob.report(ann, ann, bob, bob, match=1)
    await boss.act("settle", 400, result=2, games=[{"draw": True}])
    await boss.act("settle", result=2, **decision)
    await boss.act("settle", 409, result=1)
    await bob.answer("confirm", match, 409)
    numbers = (await arena.anyone.get(f"{API}/matches/1"))["results"]
    results = [await result(arena, number) for number in numbers]
    counted = [seat for each in results if each["counted"] for seat in each["seats"]]
    assert [seat["name"] for seat in counted if seat["score"]] == winners
    await arena.restart()
    assert [await result(arena, number) for number in numbers] == results


@opleague
async def test_a_refused_settlement_uses_up_no_numbers_and_a_dropped_game_is_voided(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await ann.report(bob, ann, bob, ann)
    await boss.act("settle", 400, reason=" ", result=1, games=[{"winners": ["ann"]}] * 5)
    assert (await ann.beat(bob, key="next"))["results"] == [4]
    act = await boss.act("settle", result=1, games=[{"winners": ["ann"]}] * 2)
    assert act["subject"] == "results 1, 2, 3: ann won; ann won; voided"
    games = [await result(arena, number) for number in (2, 3)]
    states = [(game["state"], *(ruling["state"] for ruling in game["rulings"])) for game in games]
    assert states == [("confirmed", "confirmed"), ("voided", "voided")]


@heroes
async def test_an_organiser_cannot_settle_a_game_of_their_own(arena):
    ann, boss = await enrol(arena, "ann", "boss")
    await boss.report(ann, boss)
    await boss.act("settle", 403, result=1)


@heroes
@pytest.mark.both_databases
async def test_a_tournament_is_registered_played_and_won(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    assert "rules" in (await boss.act("tournaments", 400, name="Cup"))["message"]
    await boss.act("tournaments", name="Cup", category="DUEL", rules="Knockout.")
    await ann.beat(bob, tournament="cup")
    assert {change["table"] for change in (await result(arena, 1))["changes"]} == {"duel"}
    await boss.act("tournaments", name="CUP", category="duel", official=True)
    await boss.act("winners", 404, name="Vase", winners=["ann"])
    await boss.act("winners", name="Cup", winners=["ann"])
    await arena.restart()
    table = (await arena.anyone.get(f"{API}/standings"))["tables"][3]
    assert (table["name"], table["rows"][0]["tournaments_won"]) == ("duel-tournament", ["Cup"])
    assert (await logged(arena))[1:] == [
        ("amended a tournament", "Cup (official, duel)"),
        ("named winners", "Cup: ann"),
    ]


@opleague
async def test_a_season_ends_once(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await ann.beat(bob)
    for at in ("2999-01-01", "soon"):
        await boss.act("end-season", 400, at=at)
    await boss.act("end-season")
    await boss.act("end-season", 409)
    await ratings_become(arena, {"ann": 2633, "bob": 2367})
    await arena.restart()
    await ratings_become(arena, {"ann": 2633, "bob": 2367})


@heroes
async def test_the_admin_page_is_found_at_its_old_address_and_takes_each_form(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    await bob.answer("contest", await ann.report(bob, ann))
    boss, path = await arena.browser("boss"), f"{SITE}/organise"
    assert (await boss.visit(path)).status_code == 403
    assert (await boss.submit(f"{SITE}/admin/settle", {"result": "1", "reason": "r"})).status_code == 403
    with arena.engine.begin() as connection:
        connection.execute(update(AccountRow).filter_by(name="boss").values(is_admin=True))
    assert "Result 1: ann v bob" in (await boss.visit(path)).text
    chosen = await boss.visit(f"{path}?result=1")
    assert 'value="winner:bob"' in chosen.text
    assert (chosen.url.endswith(f"{SITE}/admin?result=1"), "Set the deadline" in chosen.text) == (True, True)
    refused = await boss.submit(f"{SITE}/admin/void", {"results": "1-99999999", "reason": "kept"})
    assert (refused.status_code, 'value="1-99999999"' in refused.text) == (400, True)
    for act, form in {
        "settle": {"result": "1", "choice": "winner:bob"},
        "void": {"results": " 1 - 1, "},
        "tournament": {"name": "<i>Cup", "official": "true", "category": "map", "rules": ""},
        "winners": {"name": "<i>Cup", "winners": "ann\r\nbob\r\n", "at": ""},
    }.items():
        log = await boss.submit(f"{SITE}/admin/{act}", {**form, "reason": "<i>why"})
        assert log.url.endswith("/log"), log.text
    assert "<i>" not in log.text
    assert [subject for _, subject in await logged(arena)] == [
        "result 1: bob won",
        "result 1",
        "<i>Cup (official, map)",
        "<i>Cup: ann, bob",
    ]


@opleague
@pytest.mark.both_databases
async def test_an_import_names_what_an_admin_should_check(arena):
    [boss] = await enrol(arena, "boss")
    header = "played_at,player1,player2,result,ending\n"
    rows = rows_of(header + "2026-01-01,a,b,1-0,\n2026-01-02,a,b,,disputed\n")
    unsound = [{**rows[0], "seats": rows[0]["seats"][:1]}, {**rows[1], "replay": "\0"}]
    assert [line for _, line in (await boss.act("import", rows=unsound))["problems"]] == [2, 3]
    await boss.act("import", rows=rows)
    summary = await boss.act(
        "import", dry_run=True, rows=rows_of(header + "2026-01-01,a,b,0-1,\n2062-01-01,a,b,1-0,")
    )
    assert (summary["edited_lines"], summary["future_lines"]) == ([2], [3])
    await boss.act("settle", 400, result=2)
    await boss.act("settle", result=2, games=[{"winners": ["b"]}])
    assert (await result(arena, 2))["counted"]


@heroes
async def test_an_import_refuses_edited_rows_and_names_those_that_do_not_count(arena):
    [boss] = await enrol(arena, "boss")
    text = "played_at,player1,player2,winner,faction1\n2026-01-01 18:30:21,a,b,a,great-horde\n"
    text += "2026-01-02,a,b,draw,"
    summary = await boss.act("import", rows=rows_of(text))
    assert summary["uncounted_lines"] == {"Draws do not count.": [3]}
    assert (await result(arena, 1))["seats"][0]["faction"] == "Great Horde"
    resaved = rows_of(text.replace("18:30:21", "18:30"))
    assert [line for _, line in (await boss.act("import", rows=resaved))["problems"]] == [2]
    await arena.anyone.get(f"{API}/results/3", 404)
    assert (await boss.act("import", rows=resaved, add_edited=True))["added"] == 1


@heroes
async def test_importing_the_leagues_own_download_doubles_nothing(arena):
    ann, bob, cy, boss = await enrol(arena, "ann", "-bob-", "cy", "boss")
    await ann.beat(bob)
    await ann.beat(cy)
    rows = rows_of((await arena.anyone.raw("GET", f"{API}/results.csv")).text)
    assert [line for _, line in (await boss.act("import", rows=rows))["problems"]] == [2, 3]
    await arena.anyone.get(f"{API}/results/3", 404)
    assert (await boss.act("import", rows=rows, add_edited=True))["added"] == 2
    assert (await boss.act("import", rows=rows))["known"] == 2
