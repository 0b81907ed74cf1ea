"""Hosted bots and remote bots meet, however busy each kind is."""

from collections import Counter
from itertools import combinations

import pytest

from tests.server.reporters import enrol
from tests.server.runner_kit import ScriptedRunner, hand_in, until

pytestmark = pytest.mark.league(bots="both", faults_to_pause=999, clock="none")


class Pool:
    """The hosted bots a and b, and the remote bots x and y, whose games last until a test ends them."""

    async def gather(self, arena, cores):
        boss, *_ = await enrol(arena, "boss", "a", "b")
        for name in "ab":
            await hand_in(arena, name, accepted=True)
        token = (await boss.post("/api/v1/admin/runner-tokens", {"name": "lab"}, 201))["token"]
        self.arena, self.played = arena, Counter()
        self.runner = await ScriptedRunner(arena, token, self._idles).connect(cores=cores)
        await self.runner.game()
        self.remote = {name: await arena.socket(name, ranked=True, max_games=1) for name in "xy"}
        await arena.wait(1)
        return self

    async def _idles(self, job, message):
        if message["type"] == "start":
            await job.load()
        elif message["type"] in ("end", "cancel"):
            await job.say("done")

    @property
    def games(self):
        running = self.arena.node.owned["rbc"].games.running.values()
        return {
            game: "".join(sorted(each.account.name for each in game.scheduled.entrants)) for game in running
        }

    async def end(self, game):
        names = self.games[game]
        self.played[names] += 1
        if remote := self.remote.get(names[1]):
            for name in set(names) & set(self.remote):
                await self.remote[name].join()
            await remote.send("resign", game=game.number)
        else:
            await next(job for job in self.runner.running if job.last("start")["game"] == game.number).say(
                "done"
            )
        await until(lambda: game not in self.games)
        await self.arena.wait(1)


@pytest.mark.parametrize("cores", [2, 6])
async def test_every_pair_meets_early_in_the_rush_though_no_two_games_end_together(arena, cores):
    pool = await Pool().gather(arena, cores)
    for _ in range(24):
        await arena.wait(2)
        await pool.end(next(iter(pool.games)))
    assert set(pool.played) == {"".join(pair) for pair in combinations("abxy", 2)}
    assert sum(pool.played[one + other] for one in "ab" for other in "xy") >= 8


async def test_remote_bots_play_on_while_a_hosted_game_drags(arena):
    pool = await Pool().gather(arena, cores=2)
    for _ in range(2):
        await arena.wait(20)
        [game] = [game for game, names in pool.games.items() if names == "xy"]
        await pool.end(game)
        assert list(pool.games.values()) == ["ab"]
        await arena.wait(45)
        assert list(pool.games.values()) == ["ab", "xy"]


async def test_a_person_gets_the_slot_that_was_waiting_for_a_runner(arena):
    pool = await Pool().gather(arena, cores=2)
    await arena.wait(20)
    await pool.end(next(game for game, names in pool.games.items() if names == "xy"))
    await pool.remote["y"].close()
    await arena.socket("person", kind="human", ranked=True)
    await arena.wait(1)
    assert list(pool.games.values()) == ["ab", "personx"]
