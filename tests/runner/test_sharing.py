"""How a runner divides its cores and its disk."""

import asyncio
import os
from contextlib import ExitStack

import pytest

from arena.hosting.messages import Lend, Needs, Recall
from arena.hosting.settings import Software
from arena.runner import cores
from arena.runner.build_cache import BuildCache
from arena.runner.lending import CoreLender
from arena_client.sandbox.host import Build
from arena_client.sandbox.pause_switch import PauseSwitch


class League:
    def __init__(self, lender, *, waits, bot_cores=1, league=""):
        self.league = league
        self.lender, self.cores, self.recalled, self.busy_cores = lender, set(), set(), []
        self.heard = []
        self.say(waits=waits, bot_cores=bot_cores)

    def say(self, *, waits, bot_cores=1, **more):
        self.needs = Needs(waits, bot_cores, Software(), **more)
        self.lender.follow(self)

    def send(self, message):
        self.heard.append(message)
        (self.cores if isinstance(message, Lend) else self.recalled).update(message.cores)

    def finish_games(self):
        recalled, self.recalled = self.recalled, set()
        self.cores -= recalled
        self.lender.take_back(self, recalled)


def test_busy_leagues_halve_the_cores_and_an_idle_one_keeps_none():
    lender = CoreLender(dict.fromkeys(range(8), 1), lambda: 0)
    one, two = League(lender, waits=True), League(lender, waits=True)
    assert (len(one.cores), len(one.recalled), two.cores) == (8, 4, set())
    one.finish_games()
    assert (len(one.cores), len(two.cores), one.cores & two.cores) == (4, 4, set())
    one.say(waits=False)
    one.finish_games()
    assert len(two.cores) == 8
    lender.remove(two)
    assert len(one.cores) == 8


@pytest.mark.parametrize(("count", "bot_cores"), [(2, 1), (3, 1), (4, 4)])
def test_leagues_take_turns_with_cores_that_hold_only_one_game(count, bot_cores):
    now = 0
    lender = CoreLender(dict.fromkeys(range(count), 1), lambda: now)
    leagues = [League(lender, waits=True, bot_cores=bot_cores) for _ in range(3)]
    turns = []
    for now in range(0, 66, 11):  # noqa: B007 (the lender reads it)
        lender.balance()
        for league in leagues:
            league.finish_games()
        [holder] = [league for league in leagues if league.cores]
        assert len(holder.cores) == count
        turns.append(leagues.index(holder))
    assert sorted(turns) == [0, 0, 1, 1, 2, 2]


def test_a_recall_becomes_urgent_once_and_a_paused_game_gets_its_own_cores_back():
    now = 0
    lender = CoreLender(dict.fromkeys(range(4), 1), lambda: now)
    ladder, course = League(lender, waits=True), League(lender, waits=True)
    wanted = sorted(ladder.recalled)
    assert ladder.heard[-1] == Recall(wanted, is_urgent=False)
    ladder.heard.clear()
    course.say(waits=True, is_urgent=True)
    lender.balance()
    assert ladder.heard == [Recall(wanted, is_urgent=True)]

    ladder.finish_games()
    course.say(waits=True)
    now = 11
    lender.balance()
    assert (sorted(course.cores), course.recalled) == (wanted, set())
    ladder.say(waits=True, paused_on=wanted)
    assert course.heard[-1] == Recall(wanted, is_urgent=False)
    course.finish_games()
    assert ladder.cores >= set(wanted)


def test_a_runner_that_is_stopping_lends_cores_only_to_a_game_that_is_paused_on_them():
    lender = CoreLender(dict.fromkeys(range(2), 1), lambda: 0)
    busy, other, paused = (League(lender, waits=True) for _ in range(3))
    lender.drain()
    busy.busy_cores = [0, 1]
    paused.say(waits=True, paused_on=[0, 1])
    assert not paused.cores
    busy.busy_cores = []
    lender.take_back(busy, [0, 1])
    assert (paused.cores, other.cores) == ({0, 1}, set())


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_runner_that_is_stopping_finishes_two_paused_games_that_each_hold_half_of_the_cores(names):
    lender = CoreLender(dict.fromkeys(range(2), 2), lambda: 0)
    leagues = {name: League(lender, waits=True, league=name) for name in names}
    leagues[names[0]].finish_games()
    first, second = leagues["a"], leagues["b"]
    assert (len(first.cores), len(second.cores)) == (1, 1)
    lender.drain()
    for league in leagues.values():
        league.say(waits=True, paused_on=[0, 1])
    assert second.heard[-1] == Recall(list(second.cores), is_urgent=True)
    for league in leagues.values():
        league.finish_games()
    assert first.cores == {0, 1}

    first.busy_cores = [0, 1]
    first.say(waits=True)
    assert not first.recalled
    first.busy_cores = []
    lender.take_back(first, [0, 1])
    assert second.cores == {0, 1}


def test_slots_follow_the_cores_and_a_second_runner_keeps_off_the_first(monkeypatch, tmp_path):
    def slots(wanted, *, quota="max 100000"):
        (tmp_path / "cpu.max").write_text(quota)
        with ExitStack() as claims:
            return list(cores.choose_slots(wanted, claims).values())

    # No real runner has cores with these numbers.
    first = 10_000 * os.getpid()
    monkeypatch.setattr(cores, "usable_cores", lambda: list(range(first, first + 4)))
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path)
    assert [slots(None), slots(1), slots(6), slots(99)] == [[1] * 4, [1], [2, 2, 1, 1], [2] * 4]
    assert [slots(None, quota="250000 100000"), slots(None, quota="50000 100000")] == [[1, 1], [2]]
    with ExitStack() as claims:
        assert cores.choose_slots(2, claims).keys().isdisjoint(cores.choose_slots(2, claims))


def test_a_build_is_made_once_and_dropped_only_when_unused_and_oldest(tmp_path):
    cache, made = BuildCache(most_bytes=250_000), []

    def use(name):
        async def make():
            made.append(name)
            (tmp_path / name).mkdir()
            (tmp_path / name / "bot").write_bytes(os.urandom(100_000))
            return Build(tmp_path / name, None)

        return cache.using(name, make, PauseSwitch())

    async def play(name):
        async with use(name):
            pass

    async def main():
        async with use("playing"):
            await asyncio.gather(play("a"), play("a"))
            await play("b")

    asyncio.run(main())
    assert made == ["playing", "a", "b"]
    assert {path.name for path in tmp_path.iterdir()} == {"playing", "b"}
