"""Who gets the runners' cores, and who pauses to lend them."""

from collections import Counter

import pytest

from tests.server.reporters import API, enrol
from tests.server.runner_kit import ScriptedRunner, hand_in, plays, until
from tests.server.tournament_kit import schedule, table
from tests.server.tournament_kit import until as tournament_is

pytestmark = pytest.mark.league(bots="both", rush_games=1, faults_to_pause=999, clock="none")


async def hosting(arena, *names, policy=None, **shape):
    """An admin, and a runner for these hosted bots."""
    boss, *_ = await enrol(arena, "boss", *names)
    for name in names:
        await hand_in(arena, name, accepted=True)
    token = (await boss.post("/api/v1/admin/runner-tokens", {"name": "lab"}, 201))["token"]
    return boss, await ScriptedRunner(arena, token, policy).connect(**shape)


async def finish(*jobs):
    await jobs[0].say("done")
    for job in jobs[1:]:
        await job.next("end")
        await job.say("done")


@pytest.mark.parametrize("shape", [{"cores": 2}, {"cores": 1, "slots": 2}])
async def test_every_pair_is_played_on_two_slots_and_no_game_waits_for_one(arena, shape):
    boss, runner = await hosting(arena, *"abcdef", policy=plays, **shape)
    await until(lambda: len(runner.jobs) == 30 and not runner.running)
    assert (await arena.table_after(15))["games"] == 15
    assert runner.most_at_once == 2
    assert len({job.bot for job in runner.jobs[:6]}) >= 5
    assert {tuple(job.order["cores"]) for job in runner.jobs} == {(core,) for core in range(shape["cores"])}
    assert (await boss.get(API + "/admin/runners"))["queue"]["bots"] == []
    assert runner.heard[-1]["is_waiting"] is False

    await arena.wait(3600)
    await until(lambda: len(runner.jobs) > 30)


@pytest.mark.league(bots="hosted", faults_to_pause=999, clock="none")
async def test_a_slow_bot_waits_until_the_others_have_had_as_long(arena):
    _, runner = await hosting(arena, *"abcd")
    slow, other = await runner.game()
    for job in (slow, other):
        await job.load()
    await slow.next("turn")
    await arena.wait(1000)
    runner.policy = plays
    await finish(slow, other)
    await until(lambda: len(runner.jobs) > 40)
    played = Counter(job.bot for job in runner.jobs[2:40])
    assert (len(played), played[slow.bot]) == (3, 0)


async def test_a_leagues_only_slot_takes_both_sides_of_a_game(arena):
    _, runner = await hosting(arena, *"abc", policy=plays, cores=1)
    await arena.table_after(3)
    assert [(job.order["cores"], job.order["sharers"]) for job in runner.jobs] == [([0], 2)] * 6


async def test_checks_go_first_until_they_have_kept_games_waiting(arena):
    boss, runner = await hosting(arena, "a", "b", "c")
    jobs = await runner.game()
    for name in "aaa":
        await hand_in(arena, name)
    queue = (await boss.get(API + "/admin/runners"))["queue"]
    assert (len(queue["checks"]), len(queue["bots"])) == (3, 1)
    await finish(*jobs)
    for seconds in (1, 200):
        [check] = await until(lambda: runner.running)
        assert check.is_check
        await arena.wait(seconds)
        await check.say("done", failure="The build failed.")
    jobs = await runner.game()
    assert not any(job.is_check for job in jobs)
    await finish(*jobs)
    assert (await until(lambda: runner.running))[0].is_check


async def test_a_staller_pins_no_slot_and_the_owner_cannot_play_a_hosted_seat(arena):
    boss, runner = await hosting(arena, "a")
    staller = await arena.socket("staller", kind="human")
    await staller.send("challenge", opponent="a", side="white")
    number = (await staller.next("start"))["game"]
    await staller.send("ready", game=number)
    [kept] = await until(lambda: runner.running)
    await kept.load()
    await staller.next("turn")
    live = arena.node.owned["rbc"].games.running[number]
    assert live.side_of(live.scheduled.entrants[1].account) is None

    await enrol(arena, "b")
    await hand_in(arena, "b", accepted=True)
    await arena.wait(1)
    assert len(runner.jobs) == 1
    await arena.wait(61)
    await kept.next("pause")
    await until(lambda: len(runner.jobs) == 3)
    jobs = await runner.game()

    await staller.send(
        "act", game=number, number=0, action=live.referee.prompt(*live.referee.clock.running).actions[0]
    )
    await staller.act(number, "pass")
    await arena.wait(1)
    assert (await boss.get(API + "/admin/runners"))["queue"]["interrupted"] == [{"bot": "a", "game": number}]
    await arena.wait(20)
    for job in jobs:
        await job.next("pause")
    await kept.next("resume")
    await kept.act()
    assert live.referee.ending is None


async def test_a_tournament_needs_nobody_online_and_comes_before_the_ladder(arena):
    boss, runner = await hosting(arena, *"abcd")
    jobs = await runner.game()
    await schedule(boss, "a", "b", "c", games=2)
    await tournament_is(arena, state="running")
    await arena.wait(10)
    assert len(arena.node.owned["rbc"].games.running) == 1
    runner.policy = plays
    await finish(*jobs)
    status = await tournament_is(arena, state="finished")
    assert table(status) == [("a", 4, 4, 0), ("b", 2, 4, 0), ("c", 0, 4, 0)]
    assert all(job.last("start").get("tournament") for job in runner.jobs[2:14])
    assert runner.most_at_once == 2


async def test_remote_and_hosted_bots_share_a_ladder_and_cores_go_back_when_free(arena):
    _, runner = await hosting(arena, "a")
    remote = await arena.socket("remote", ranked=True)
    start = await remote.join()
    [job] = await until(lambda: runner.running)
    await arena.wait(500)
    await runner.socket.send("drain")
    await job.load()
    await remote.send("resign", game=start["game"])
    assert (await job.next("end"))["score"] == 1
    given_back = await until(lambda: [each["cores"] for each in runner.heard if each["type"] == "giveback"])
    assert given_back == [[1]]
    await job.say("done")
    await until(lambda: {"type": "giveback", "cores": [0]} in runner.heard)


@pytest.mark.league(bots="hosted", hosting={"cores": 2})
@pytest.mark.parametrize(("cores", "used"), [(3, 2), (4, 4)])
async def test_bots_with_several_cores_share_them_only_on_a_small_runner(arena, cores, used):
    _, runner = await hosting(arena, "a", "b", cores=cores)
    orders = [job.order for job in await runner.game()]
    assert [(len(each["cores"]), each["sharers"]) for each in orders] == [(2, 2 if used == 2 else 1)] * 2
    assert len({core for each in orders for core in each["cores"]}) == used


@pytest.mark.league(bots="both", faults_to_pause=999, clock="none")
async def test_a_remote_bot_that_was_slow_gets_no_lone_slot_while_others_wait_for_two(arena):
    _, runner = await hosting(arena, "a", cores=1)
    remote = await arena.socket("remote", ranked=True, max_games=8)
    number = (await remote.next("offer"))["game"]
    [job] = await until(lambda: runner.running)
    await job.load()
    await arena.wait(50)
    await enrol(arena, "b")
    await hand_in(arena, "b", accepted=True)
    other = await ScriptedRunner(arena, runner.socket.caller.auth).connect(cores=1)
    await arena.wait(1)
    await remote.send("resign", game=number)
    await job.next("end")
    await job.say("done")
    await until(lambda: len(runner.jobs) == 2)
    assert [each.jobs[-1].bot for each in (runner, other)] in (["a", "b"], ["b", "a"])
    assert len(await remote.unread("offer")) == 0


async def hanging_game(arena):
    """An admin, a runner with two cores, and the jobs of a game in which White has long been thinking."""
    boss, runner = await hosting(arena, *"ab")
    jobs = await runner.game()
    for job in jobs:
        await job.load()
    await jobs[0].next("turn")
    await arena.wait(100)
    return boss, runner, jobs


async def test_a_check_borrows_the_cores_of_a_game_that_hangs_and_gives_them_back(arena):
    _, runner, jobs = await hanging_game(arena)
    await hand_in(arena, "b")
    await arena.wait(21)
    for job in jobs:
        await job.next("pause")
    await until(lambda: len(runner.jobs) == 3)
    await runner.jobs[2].say("done", failure="The build failed.")
    for job in jobs:
        await job.next("resume")
    await jobs[0].say("thought", number=0, seconds=100, action="pass")
    await jobs[0].next("result")


async def test_a_whole_final_is_played_while_a_game_that_hangs_is_paused(arena):
    boss, runner, jobs = await hanging_game(arena)
    await schedule(boss, "a", "b", games=6)
    await tournament_is(arena, state="running")
    runner.policy = plays
    await arena.wait(21)
    assert (await tournament_is(arena, state="finished"))["games"] == 6
    await jobs[0].next("resume")
    assert [each["type"] for each in jobs[1].told if each["type"] in ("pause", "cancel")] == ["pause"]
    assert list(arena.node.owned["rbc"].games.running) == [1]


async def test_a_bot_that_answers_in_good_time_is_paused_between_its_actions(arena):
    _, runner, (white, _) = await hanging_game(arena)
    await hand_in(arena, "b")
    await arena.wait(15)
    await white.say("thought", number=0, seconds=1, action="pass")
    await white.next("result")
    await arena.wait(10)
    assert not white.last("pause")
    await white.act()
    assert white.last("pause")
    await until(lambda: len(runner.jobs) == 3)


async def test_a_game_pauses_for_another_leagues_check_and_asks_for_its_cores_again(arena):
    _, runner, jobs = await hanging_game(arena)
    await runner.socket.send("recall", cores=[0, 1])
    await arena.wait(30)
    assert not jobs[0].last("pause")
    await runner.socket.send("recall", cores=[0, 1], is_urgent=True)
    await until(lambda: {"type": "giveback", "cores": [0, 1]} in runner.heard)
    await until(lambda: runner.heard[-1].get("paused_on") == [0, 1] and runner.heard[-1]["is_waiting"])
    await runner.socket.send("lend", cores={0: 1, 1: 1})
    for job in jobs:
        await job.next("resume")


async def test_a_paused_game_on_a_stopping_runner_keeps_its_cores_until_they_are_urgently_wanted(arena):
    _, runner, jobs = await hanging_game(arena)
    await runner.socket.send("recall", cores=[0], is_urgent=True)
    await until(lambda: {"type": "giveback", "cores": [0]} in runner.heard)
    await runner.socket.send("drain")
    await arena.wait(5)
    assert {"type": "giveback", "cores": [1]} not in runner.heard
    await runner.socket.send("recall", cores=[1], is_urgent=True)
    await until(lambda: {"type": "giveback", "cores": [1]} in runner.heard)
    await runner.socket.send("lend", cores={0: 1, 1: 1})
    for job in jobs:
        await job.next("resume")
