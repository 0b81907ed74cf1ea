from datetime import datetime

import pytest
import trio

from arena.service.reports import match_reporting as desk
from tests.server.reporters import API, SITE, enrol, ratings_become, result

HOUR = 3600
heroes = pytest.mark.league(rules="heroes", games_to_list=1)
opleague = pytest.mark.league(rules="opleague", games_to_list=1, needs_replay=False)
nelfe = pytest.mark.league(rules="nelfe", ranked_games={"Pong": "sports"})


async def played_at(arena, match):
    return datetime.fromisoformat((await result(arena, match["results"][0]))["played_at"]).timestamp()


@heroes
async def test_a_report_counts_once_the_opponent_confirms_and_outlasts_a_restart(arena):
    ann, bob, eve = await enrol(arena, "ann", "bob", "eve")
    match = await ann.report(bob, ann)
    assert (await result(arena, 1))["reason"] == "It awaits confirmation."
    await arena.restart()
    assert [each["match"] for each in (await bob.get(f"{API}/awaiting"))["to_confirm"]] == [1]
    assert (await ann.get(f"{API}/awaiting"))["to_confirm"] == []
    await ann.answer("confirm", match, 403)
    await eve.answer("confirm", match, 403)
    await eve.answer("contest", match, 403)
    assert not (await bob.answer("confirm", match))["repeated"]
    assert (await bob.answer("confirm", match))["repeated"]
    await bob.answer("contest", match, 409)
    await ann.answer("withdraw", match, 403)
    await ratings_become(arena, {"ann": 780, "bob": 735})
    await arena.restart()
    change = (await result(arena, 1))["changes"][0]
    assert (change["name"], change["before"], change["after"]) == ("ann", 750, 780)
    assert "+30" in change["arithmetic"]


@heroes
async def test_bad_reports_are_refused_and_leave_nothing(arena):
    ann, bob, eve, house = await enrol(arena, "ann", "bob", "eve", "house-random")
    await arena.anyone.post(f"{API}/reports", {}, 401)
    await eve.report(bob, bob, players=["ann", "bob"], expect=403)
    for opponent, winners, fields, cause in [
        (ann, [ann], {}, "different accounts"),
        (house, [ann], {}, "house bot"),
        (bob, [eve], {}, "not a player"),
        (bob, [None], {}, "no draws"),
        (bob, [], {}, "result of each game"),
        (bob, [ann, ann], {}, "one game a report"),
        (bob, [ann], {"players": ["ann", "nobody\0"]}, "No player"),
        (bob, [ann], {"players": ["ann", {"name": "bob", "faction": "\0"}]}, "faction must be"),
        (bob, [ann], {"played_at": "2020-01-01"}, "played_at"),
        (bob, [ann], {"tournament": "Cup"}, "not registered"),
        (bob, [ann], {"practice": True}, "no practice"),
        (bob, [ann], {"finish": "abandon"}, "cannot end as"),
        (bob, [ann], {"key": "\0"}, "key"),
    ]:
        assert cause in (await ann.report(opponent, *winners, expect=400, **fields))["message"]
    await ann.report(bob, ann, match=7, expect=404)
    first = await ann.report(bob, ann)
    assert (first["match"], first["results"]) == (1, [1])


async def test_a_refereed_league_takes_no_reports(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    assert "referees" in (await ann.report(bob, ann, expect=400))["message"]


@heroes
async def test_reports_sent_at_once_by_both_sides_and_resent_are_one_match(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    body = b'{"players": ["bob", "ANN"], "games": [{"winners": ["ann"]}]}'
    async with trio.open_nursery() as nursery:
        for player in [ann, bob] * 3:
            nursery.start_soon(player.raw, "POST", f"{API}/reports", body)
    match = await arena.anyone.get(f"{API}/matches/1")
    assert (match["status"], len(match["record"])) == ("confirmed", 2)
    await arena.anyone.get(f"{API}/matches/2", 404)


@heroes
async def test_a_rematch_is_told_from_a_resend_by_its_key_or_by_time(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    await ann.beat(bob, key="first")
    assert (await ann.report(bob, ann, expect=200))["match"] == 1
    assert (await ann.beat(bob, key="second"))["match"] == 2
    await arena.wait(601)
    assert (await ann.report(bob, ann))["match"] == 3
    await arena.restart(downtime=100 * HOUR)
    assert (await ann.report(bob, ann, key="first", expect=200))["match"] == 1
    await ann.report(bob, bob, key="first", expect=409)


@heroes
async def test_a_contradicting_report_must_answer_the_first(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    match = await ann.report(bob, ann)
    assert "Confirm or contest" in (await bob.report(ann, bob, expect=409))["message"]
    assert (await bob.report(ann, bob, match=1))["status"] == "disputed"
    assert (await result(arena, 1))["reason"] == "It is disputed."
    await ann.report(bob, bob, match=1, expect=409)
    await ann.answer("withdraw", match, 403)
    assert (await bob.answer("confirm", match))["status"] == "confirmed"


@heroes
async def test_a_reporter_can_withdraw_a_mistake(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    match = await ann.report(bob, bob)
    await bob.answer("withdraw", match, 403)
    await ann.answer("withdraw", match)
    await bob.answer("confirm", match, 409)
    assert (await result(arena, 1))["reason"] == "Its reporter withdrew it."
    await arena.restart()
    assert (await result(arena, 1))["state"] == "withdrawn"
    games = (await arena.anyone.raw("GET", f"{SITE}/games")).text
    assert ("withdrew" in games, "voided" in games) == (True, False)
    assert ",void," in (await arena.anyone.raw("GET", f"{API}/results.csv")).text


@heroes
async def test_in_a_team_game_only_the_other_side_confirms(arena):
    ann, bob, cat, dan = await enrol(arena, "ann", "bob", "cat", "dan")
    game = {"players": ["ann", "bob", "cat", "dan"], "games": [{"winners": ["ann", "bob"]}]}
    await ann.post(f"{API}/reports", {**game, "category": "duel"}, 400)
    match = await ann.post(f"{API}/reports", game, 201)
    await bob.answer("confirm", match, 403)
    assert (await bob.post(f"{API}/reports", game, 201))["status"] == "awaiting"
    await cat.answer("confirm", match)
    await arena.wait(601)
    assert (await dan.post(f"{API}/reports", game, 201))["match"] == 2
    await ratings_become(arena, {"ann": 770, "bob": 770, "cat": 740, "dan": 740})
    assert (await arena.anyone.raw("GET", f"{SITE}/results/1")).text.count(">won<") == 2


@opleague
async def test_a_series_is_answered_as_a_whole_and_rated_game_by_game(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    match = await ann.report(bob, ann, bob, ann)
    await bob.answer("contest", match, note="It was 2-0.")
    assert [(await result(arena, number))["state"] for number in match["results"]] == ["disputed"] * 3
    await bob.answer("confirm", match)
    changes = [(await result(arena, number))["changes"][0] for number in match["results"]]
    assert [round(change["after"]) for change in changes] == [2700, 2455, 2665]


@opleague
async def test_a_bot_is_seated_with_its_race(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    await ann.report(bob, ann, players=[{"name": "ann", "bot": True}, "bob"], expect=400)
    await ann.beat(bob, players=[{"name": "ann", "bot": True, "faction": "zerg"}, "bob"])
    await ratings_become(arena, {"ann (Zerg)": 2700, "bob": 2300})


@opleague
async def test_practice_is_flagged_beforehand_and_needs_both_players_word(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    assert "beforehand" in (await ann.report(bob, bob, practice=True, expect=400))["message"]
    ranked = await ann.open(bob)
    await ann.open(bob, practice=True, expect=409)
    await ann.report(bob, bob, match=1, practice=True, expect=409)
    await ann.answer("withdraw", ranked)

    practice = await ann.open(bob, practice=True)
    await ann.report(bob, ann, practice=False, expect=409)
    await ann.report(bob, bob)
    assert "as practice" in (await bob.report(ann, bob, expect=409))["message"]
    await bob.answer("confirm", practice)
    assert (await result(arena, 1))["reason"] == "It was a practice game."


@opleague
async def test_an_open_match_dates_its_games_but_not_far_back_or_into_a_finished_season(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    now = arena.node.timekeeper.now
    await ann.open(bob)
    await arena.wait(5 * HOUR)
    assert await played_at(arena, await ann.beat(bob)) < now() - 5 * HOUR

    await ann.open(bob)
    await arena.wait(6 * HOUR)
    assert "lapsed" in (await ann.report(bob, ann, match=2, expect=409))["message"]
    assert await played_at(arena, await ann.beat(bob)) > now() - HOUR

    await ann.open(bob)
    await arena.wait(2 * HOUR)
    await boss.act("end-season")
    assert await played_at(arena, await ann.beat(bob, match=4)) > now() - HOUR


@nelfe
async def test_where_both_report_the_same_counts_and_different_is_disputed(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    for key, mine, theirs, status in [("a", ann, ann, "confirmed"), ("b", None, bob, "disputed")]:
        assert (await ann.report(bob, mine, game="pong", key=key))["status"] == "awaiting"
        assert (await bob.report(ann, theirs, game="Pong", key=key))["status"] == status
    await ann.report(bob, game="Pong", finish="void", key="c")
    await bob.report(ann, bob, game="Pong", finish="void", key="c")
    assert "void" in (await result(arena, 3))["reason"]
    await ratings_become(arena, {"ann": 1016, "bob": 984})


@nelfe
async def test_a_leaver_who_never_reports_takes_the_loss_and_the_ban(arena):
    ann, bob, eve = await enrol(arena, "ann", "bob", "eve")
    assert (await eve.report(bob, eve, game="Pong", finish="abandon"))["status"] == "awaiting"
    await eve.open(bob, game="Pong")
    for _ in range(3):
        match = await ann.open(bob, game="Pong")
        assert (await bob.open(ann, game="Pong"))["match"] == match["match"]
        assert (await bob.answer("withdraw", match))["status"] == "open"
        await arena.wait(1200)
        assert (await ann.report(bob, ann, finish="abandon", match=match["match"]))["status"] == "confirmed"
    await ratings_become(arena, {"bob": 954})
    assert "barred" in (await ann.open(bob, game="Pong", expect=403))["message"]
    await bob.open(eve, game="Pong", expect=403)
    await bob.open(ann, game="Pong", players=["ann", {"name": "bob", "bot": True}], expect=403)
    await arena.wait(601)
    await bob.report(ann, bob, game="Pong", expect=403)
    await arena.wait(300)
    await bob.open(ann, game="Pong")
    assert (await bob.answer("contest", match))["status"] == "disputed"


@nelfe
async def test_a_leaver_cannot_end_a_match_by_withdrawing_a_report(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    match = await ann.open(bob, game="Pong")
    await bob.open(ann, game="Pong")
    await bob.report(ann, finish="void", match=1)
    await bob.answer("withdraw", match, 403)
    assert (await ann.report(bob, ann, finish="abandon", match=1))["status"] == "disputed"


@nelfe
async def test_an_old_unanswered_report_does_not_swallow_a_new_game(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    await ann.report(bob, ann, game="Pong", key="a")
    await arena.wait(24 * HOUR)
    await ann.report(bob, ann, game="Pong", key="b")
    assert (await bob.report(ann, ann, game="Pong", key="b"))["match"] == 2
    await bob.open(ann, game="Pong")
    assert (await bob.report(ann, ann, game="Pong", key="c"))["match"] == 3
    await arena.wait(6 * 24 * HOUR)
    assert (await bob.report(ann, ann, game="Pong", key="d"))["match"] == 4


@heroes
async def test_a_tournament_with_winners_takes_no_new_match(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await boss.act("tournaments", name="Cup", official=True)
    await ann.report(bob, ann, tournament="Cup")
    await boss.act("winners", name="Cup", winners=["ann"])
    assert (await bob.report(ann, ann, tournament="Cup"))["status"] == "confirmed"
    assert "is over" in (await bob.report(ann, bob, tournament="cup", key="a", expect=400))["message"]


@heroes
async def test_floods_of_reports_are_bounded(arena, monkeypatch):
    monkeypatch.setattr(desk, "MOST_UNANSWERED_PER_DAY", 2)
    monkeypatch.setattr(desk, "MOST_PER_HOUR", 3)
    ann, bob = await enrol(arena, "ann", "bob")
    matches = [await ann.report(bob, ann, key=key) for key in "ab"]
    assert "unconfirmed" in (await ann.report(bob, ann, key="c", expect=429))["message"]
    for match in matches:
        await bob.answer("confirm", match)
    await ann.report(bob, ann, key="c")
    assert "an hour" in (await ann.report(bob, ann, key="d", expect=429))["message"]
    await arena.wait(HOUR)
    await ann.report(bob, ann, key="d")


@opleague
async def test_the_forms_open_report_and_contest(arena):
    ann, bob = await arena.browser("ann"), await arena.browser("<b>ob")
    opened = await ann.submit(f"{SITE}/open", {"name1": "<b>ob", "practice": "yes"})
    assert "as practice" in opened.text
    assert 'value="ann"' in (await bob.visit(f"{SITE}/report?match=1")).text
    form = {"match": "1", "name1": "<b>ob", "result0": "won", "result1": "lost", "key": "k"}
    refused = await ann.submit(f"{SITE}/report", {**form, "faction1": "Elf"})
    assert (refused.status_code, 'value="&lt;b&gt;ob"' in refused.text) == (400, True)
    assert "already had that" not in (await ann.submit(f"{SITE}/report", form)).text
    assert "already had that" in (await ann.submit(f"{SITE}/report", form)).text
    assert "Confirm all 2 games" in (await bob.visit(f"{SITE}/awaiting")).text
    shown = (await bob.submit(f"{SITE}/matches/1/contest", {"note": "<script>"})).text
    assert "It is disputed." in shown
    assert "<script>" not in shown
    assert "<b>ob" not in shown
    assert (await ann.submit(f"{SITE}/matches/1/confirm")).status_code == 403


@nelfe
async def test_a_rematch_that_was_taken_up_is_not_mistaken_for_a_resend(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    await ann.beat(bob, game="Pong")
    await bob.open(ann, game="Pong")
    assert (await ann.report(bob, ann, game="Pong", expect=200))["repeated"]
    await ann.open(bob, game="Pong")
    assert "match 2 is open" in (await ann.report(bob, ann, game="Pong", expect=409))["message"]
    await bob.report(ann, ann, match=2)
    await ann.report(bob, ann, game="Pong", expect=409)
    assert (await ann.report(bob, ann, match=2))["status"] == "confirmed"
    assert (await ann.report(bob, ann, game="Pong", expect=200))["match"] == 2


@nelfe
@pytest.mark.parametrize("key", ["", "rematch"])
@pytest.mark.parametrize("objection", ["contest", "report"])
@pytest.mark.parametrize("winner", [0, 1])
async def test_a_rematch_leaves_the_pairs_dispute_as_it_is(arena, key, objection, winner):
    ann, bob = players = await enrol(arena, "ann", "bob")
    first = await ann.report(bob, ann, game="Pong")
    if objection == "contest":
        await bob.answer("contest", first)
    else:
        await bob.report(ann, None, game="Pong")
    await arena.wait(300)
    rematch = await bob.report(ann, players[winner], game="Pong", key=key)
    assert (rematch["match"], rematch["status"]) == (2, "awaiting")
    assert (await ann.report(bob, players[winner], game="Pong", key="again"))["status"] == "confirmed"
    assert (await result(arena, 1))["state"] == "disputed"
