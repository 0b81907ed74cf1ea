"""A page shows one game, so a person is never put in a second, which they would lose unseen."""

import pytest


async def people(arena, *names):
    return [await arena.socket(name, kind="human") for name in names]


def running(arena):
    return list(arena.node.owned["rbc"].games.running)


@pytest.mark.parametrize("side", [None, "white"])
async def test_a_challenge_sent_twice_is_one_game_whether_or_not_it_has_begun(arena, side):
    [ada], bot = await people(arena, "ada"), await arena.socket("bo", max_games=4)
    for _ in range(2):
        await ada.send("challenge", opponent="bo", side=side)
    game = (await bot.join())["game"]
    await ada.send("challenge", opponent="bo", side=side)
    assert await ada.unread("error") == []
    assert running(arena) == [game]


@pytest.mark.parametrize("is_offered", [True, False])
async def test_two_people_who_challenge_each_other_play_one_game(arena, is_offered):
    ada, bo = await people(arena, "ada", "bo")
    await bo.send("mode", ranked=False, max_games=int(is_offered))
    await ada.send("challenge", opponent="bo", side="white")
    game = (await ada.next("start"))["game"]
    await bo.send("challenge", opponent="ada", side="black")
    assert (await bo.next("start"))["game"] == game
    for person in (ada, bo):
        await person.send("ready", game=game)
    assert await ada.next("turn", game=game)
    assert running(arena) == [game]


async def test_a_challenge_declines_the_one_on_offer_and_a_second_is_refused(arena):
    ada, bo, _ = await people(arena, "ada", "bo", "cy")
    await ada.send("challenge", opponent="bo")
    offered = (await bo.next("offer"))["game"]
    await bo.send("challenge", opponent="cy")
    await bo.send("take", game=offered)
    assert (await ada.next("end", game=offered))["score"] is None
    await bo.send("challenge", opponent="ada")
    assert "in a game already" in (await bo.next("error", code="challenge_refused"))["message"]
    assert len(running(arena)) == len(await bo.unread("start")) == 1


async def test_a_challenge_that_crosses_a_ranked_offer_is_refused(arena):
    await arena.socket("bo", ranked=True, max_games=4)
    ada = await arena.socket("ada", kind="human", ranked=True)
    await ada.send("challenge", opponent="bo")
    assert await ada.next("error", code="challenge_refused")
    assert running(arena) == [(await ada.next("offer"))["game"]]


async def test_a_reload_brings_back_a_challenge_and_no_second_game(arena):
    ada, _, cy = await people(arena, "ada", "bo", "cy")
    await ada.send("challenge", opponent="bo")
    game = (await ada.next("start"))["game"]
    await cy.send("challenge", opponent="ada")
    await ada.close()
    await arena.socket("dee", ranked=True)
    ada = await arena.socket(ada.caller, kind="human", ranked=True)
    assert (await ada.next("start"))["game"] == game
    assert await ada.unread("offer") == []
