"""A hosted league with a scripted runner, whose games end as each test's `outcome` says."""

from urllib.parse import urlencode

import pytest

from arena.model.times import to_the_second
from tests.server.admin_kit import LEAGUE, exported
from tests.server.harness import eventually
from tests.server.runner_kit import ScriptedRunner
from tests.server.submission_kit import API, check

HOSTED = {"bots": "hosted", "game": "chess", "rush_games": 1, "rematch_seconds": 10**7}
hosted = pytest.mark.league(**HOSTED)


async def add_baseline(boss, name="Medium", code="# medium", expect=200, **terms):
    query = urlencode({"name": name, "filename": "bot.py", **terms})
    reply = await boss.post(f"{LEAGUE}baselines?{query}", code.encode(), expect)
    if expect == 200:
        await check(boss.arena, f"house-baseline-{name}")
    return reply


class Script:
    """Ends each game before its first move. `loses` says how one against a baseline goes for the bot."""

    def __init__(self, arena, loses):
        self.arena, self.loses, self.seen = arena, loses, set()

    async def __call__(self, job, message):
        if message["type"] in ("end", "cancel"):
            await job.say("done")
        elif message["type"] == "start" and (number := message["game"]) not in self.seen:
            self.seen.add(number)
            if game := self.arena.node.owned["rbc"].games.running.get(number):
                game.when_stored(lambda: self.end(game))

    def end(self, game):
        if game.scheduled.origin != "baseline":
            for side in game.scheduled.sides[1:]:
                game.resign(side)
            return
        [own] = [side for side in game.scheduled.sides if "baseline" not in game.entrant(side).account.name]
        others = [side for side in game.scheduled.sides if side is not own]
        match self.loses(game.entrant(own), game):
            case "hang":
                pass
            case "baseline crashes":
                game.resign(others[0], crashed=True)
            case True:
                game.resign(own)
            case False:
                for side in others:
                    game.resign(side)


async def runner_for(boss, loses, cores=4, name="lab"):
    token = (await boss.post("/api/v1/admin/runner-tokens", {"name": name}, 201))["token"]
    return await ScriptedRunner(boss.arena, token, Script(boss.arena, loses)).connect(cores, name=name)


async def freeze(boss, seconds=0):
    await boss.post(LEAGUE + "freeze", {"at": later(boss.arena, seconds) if seconds else "now", "games": 2})


def later(arena, seconds):
    return to_the_second(arena.date() + seconds)


async def when(caller, is_ready):
    """The caller's report, once it is so."""

    async def ask():
        await caller.arena.wait(0.05)
        return is_ready(report := await caller.get(API + "/grade")) and report

    return await eventually(ask, seconds=30)


async def trial_of(caller):
    def is_over(report):
        return report["trials"] and all(
            each["has_passed"] is not None for each in report["trials"][0]["baselines"]
        )

    return (await when(caller, is_over))["trials"][0]["baselines"]


async def grade_of(caller):
    return (await when(caller, lambda report: report["grade"] and not report["grade"]["games_left"]))["grade"]


async def grades_exported(boss):
    return {row["member"] or row["username"]: row["grade"] for row in await exported(boss)}
