"""A runner's failure is never the bot's, and a bot's is never the runner's."""

import pytest

from arena.cli.local_runner import check_sandbox
from arena.model import SetupError, Side
from arena.service.hosting.runner_tokens import AboutRunnerToken
from arena.store.seat_reports import read_report
from tests.server.clients import Caller
from tests.server.members_kit import browser_of
from tests.server.reporters import API, enrol
from tests.server.runner_kit import ScriptedRunner, hand_in, plays, until

pytestmark = pytest.mark.league(bots="hosted", rush_games=1, clock="100+0")


async def token_of(boss):
    return (await boss.post("/api/v1/admin/runner-tokens", {"name": "lab"}, 201))["token"]


async def begun(arena):
    """The token, a runner, and White's and Black's jobs in game 1, in which White has sensed."""
    boss, *_ = await enrol(arena, "boss", "ada", "bo")
    for name in ("ada", "bo"):
        await hand_in(arena, name, accepted=True)
    token = await token_of(boss)
    runner, white, black = await replaced(arena, token)
    await white.act()
    return token, runner, white, black


async def replaced(arena, token):
    runner = await ScriptedRunner(arena, token).connect()
    white, black = await runner.game()
    for job in (white, black):
        await job.load()
    await until(lambda: game(arena).referee.clock.flag_falls_at < 1e9)
    return runner, white, black


def game(arena):
    return arena.node.owned["rbc"].games.at_hand(1)


async def heard(arena, seconds):
    """Let time pass in which the runners are well."""
    await arena.wait(seconds)
    runners = arena.node.owned["rbc"].dispatcher.pool.runners
    await until(lambda: all(runner.heard_at > arena.clock.current_time() - 0.3 for runner in runners))


async def test_a_silent_runner_costs_no_time_and_its_late_words_are_ignored(arena):
    token, hung, white, _ = await begun(arena)
    await heard(arena, 30)
    hung.beats = False
    for _ in range(9):
        await arena.wait(2)
    await until(lambda: hung.is_closed)
    await arena.wait(300)
    assert game(arena).referee.ending is None

    runner = await ScriptedRunner(arena, token).connect()
    again, black = await runner.game()
    assert (again.order["code"], len(again.last("start")["steps"])) == (white.order["code"], 1)
    await heard(arena, 200)
    for job in (again, black):
        await job.load()
    assert 66 < (await again.act())["seconds_left"] <= 70
    await black.act()
    assert 66 < game(arena).seconds_left(Side.FIRST) <= 70


async def test_a_flag_falls_only_if_the_runner_was_well(arena):
    token, hung, _, _ = await begun(arena)
    await heard(arena, 90)
    hung.beats = False
    await arena.wait(0.2)
    await arena.wait(20)
    assert game(arena).referee.ending is None
    hung.beats = True
    await until(lambda: hung.is_closed)

    _, white, _ = await replaced(arena, token)
    left = game(arena).seconds_left(Side.FIRST)
    assert 5 < left <= 10
    await heard(arena, left - 1)
    assert (await white.next("end"))["reason"] == "time"


@pytest.mark.both_databases
async def test_a_game_outlasts_the_server_and_a_crash_then_loses_it_once(arena):
    token, _, white, _ = await begun(arena)
    await arena.restart(downtime=1000)
    await arena.wait(500)
    _, white, black = await replaced(arena, token)
    assert (await white.act())["seconds_left"] > 95
    await black.say("printed", text="Growing")
    await black.say("crashed")
    await black.say("done", limit="Too much memory.", peak_memory_bytes=7)
    await black.say("crashed")
    assert (await white.next("end"))["reason"] == "crash"
    assert (await arena.table_after(1))["games"] == 1
    report = await until(lambda: read_report(arena.engine, "rbc", 1, Side.SECOND, 0))
    assert (report.output, report.limit, report.peak_memory_bytes) == ("Growing", "Too much memory.", 7)


@pytest.mark.both_databases
async def test_a_bot_that_once_cannot_catch_up_is_not_asked_again_unless_it_kills_runners(arena):
    token, runner, _, _ = await begun(arena)
    await runner.die()
    runner = await ScriptedRunner(arena, token).connect()
    white, black = await runner.game()
    await white.say("done", failure="The bot crashed.")
    assert (await black.next("end"))["score"] is None
    await black.say("done")
    assert [job.last("start")["game"] for job in await runner.game()] == [2, 2]

    for number in range(2, 13):
        first, second = await runner.game()
        await heard(arena, 10)
        for job in (first, second):
            await job.load()
        for job in [first] if first.bot == white.bot else [first, first, second]:
            await job.act()
        await (arena.restart(downtime=10) if number == 2 else runner.die())
        runner = await ScriptedRunner(arena, token).connect()
        jobs = {job.bot: job for job in await runner.game()}
        assert jobs[white.bot].last("start")["game"] == min(number + 1, 12)
    await jobs[white.bot].say("done", failure="The bot crashed.")
    assert (await jobs[black.bot].next("end"))["score"] == 1
    assert (await arena.table_after(1))["games"] == 1


@pytest.mark.both_databases
async def test_a_bot_goes_only_to_runners_that_have_what_it_used_in_its_check(arena):
    boss, *_ = await enrol(arena, "boss", "ada", "bo", "cy")
    token = await token_of(boss)

    async def uses_node(job, message):
        if message["type"] == "run":
            await job.say("uses", software=["program node"])
        await plays(job, message)

    await hand_in(arena, "ada")
    await ScriptedRunner(arena, token, uses_node).connect()
    await until(arena.node.owned["rbc"].submissions.hosted)
    await arena.restart()
    broken = await ScriptedRunner(arena, token).connect()
    await broken.socket.send("unusable", cause="No environment.")
    bare = await ScriptedRunner(arena, token, plays).connect(cores=4)
    await bare.has("program sh", numpy="1.0")
    for name in ("bo", "cy"):
        await hand_in(arena, name, accepted=True)
    await arena.table_after(1)
    full = await ScriptedRunner(arena, token, plays).connect(cores=1)
    await full.has("program sh", "program node", python="3.13.0", numpy="2.0", torch="2.0")
    await arena.table_after(3)
    assert ({job.bot for job in bare.jobs}, broken.jobs) == ({"bo", "cy"}, [])
    assert [job.bot for job in full.jobs] == ["ada", "ada"]

    states = (await boss.get(API + "/admin/runners"))["runners"]
    assert states[0]["trouble"] == "No environment."
    assert states[1]["differences"] == [
        "It lacks the program node, so it is not given ada.",
        "Other runners have Python 3.13.0 (here 3.12.0), numpy 2.0 (here 1.0), torch 2.0 (missing here).",
    ]
    assert (
        "lacks the program node"
        in (await browser_of(arena, boss.headers).visit("/leagues/rbc/admin/runners")).text
    )


async def test_a_bot_that_keeps_killing_runners_is_tried_alone_and_loses(arena):
    token, runner, white, _ = await begun(arena)
    for jobs in (2, *[1] * 8):
        await runner.die()
        await arena.wait(200)
        runner = await ScriptedRunner(arena, token).connect()
        await until(lambda runner=runner: runner.jobs)
        await arena.wait(1)
        assert (len(runner.jobs), runner.jobs[0].bot) == (jobs, white.bot)
        await runner.jobs[0].load()
    await runner.die()
    ending = await until(lambda: game(arena).referee.ending)
    assert (ending.reason, ending.winner) == ("crash", Side.SECOND)


async def test_a_side_that_has_a_core_gives_it_up_if_the_other_can_get_none(arena):
    boss, *_ = await enrol(arena, "boss", "ada", "bo")
    token = await token_of(boss)
    runners = [await ScriptedRunner(arena, token).connect(cores=1) for _ in range(2)]
    for name in ("ada", "bo"):
        await hand_in(arena, name, accepted=True)
    await until(lambda: all(runner.jobs for runner in runners))
    for runner in runners:
        await runner.jobs[0].load()
    await until(lambda: any(runner.jobs[0].last("turn") for runner in runners))
    [mover], [other] = (runner.jobs for runner in sorted(runners, key=lambda r: not r.jobs[0].last("turn")))
    await mover.runner.die()
    await other.next("cancel")

    await other.say("done")
    assert [job.order["is_shared"] for job in await other.runner.game()] == [True, True]
    await other.runner.die()
    for seconds in (1, 601, 1):
        await arena.wait(seconds)
    assert (await until(lambda: game(arena).referee.ending)).reason == "server_error"


async def test_a_check_survives_its_runner_and_leaves_no_game(arena):
    boss, *_ = await enrol(arena, "boss", "ada", "bo", "cy")
    token, submissions = await token_of(boss), arena.node.owned["rbc"].submissions

    async def dies_for_bo(job, message):
        if job.bot == "bo" and message["type"] == "start":
            await job.say("started")
            await job.say("failed", cause="The sandbox was ended from outside.")
        elif job.bot == "cy" and message["type"] == "turn" and job.last("start")["side"] == "black":
            await job.say("chose", number=message["number"], action="nonsense")
        else:
            await plays(job, message)

    await hand_in(arena, "ada")
    first = await ScriptedRunner(arena, token).connect()
    await until(lambda: first.jobs)
    await first.jobs[0].load()
    await first.die()
    assert len(submissions.waiting()) == 1
    runner = await ScriptedRunner(arena, token, dies_for_bo).connect()
    await until(lambda: submissions.hosted())
    assert [job.last("start")["side"] for job in runner.jobs] == ["white", "black"]

    await hand_in(arena, "cy")
    await until(lambda: not submissions.waiting())
    await hand_in(arena, "bo")
    for tries in range(1, 11):
        await until(lambda tries=tries: sum(job.bot == "bo" and job.is_done for job in runner.jobs) == tries)
        await heard(arena, 200)
    await until(lambda: not submissions.waiting())
    assert [each.account.name for each in submissions.hosted()] == ["ada"]
    assert (await arena.anyone.get(API + "/games"))["games"] == []
    assert (await boss.get(API + "/admin/runners"))["without_submission"] == ["bo", "cy"]


async def test_a_runner_token_is_good_for_nothing_else_until_it_is_revoked(arena, monkeypatch):
    _, runner, white, _ = await begun(arena)
    caller = runner.socket.caller
    assert (await caller.raw("GET", f"{API}/runner/code/{white.order['code']}")).text == f"{white.bot} 0"
    await caller.get(f"{API}/runner/code/{'0' * 64}", 404)
    for path in (API + "/status", API + "/play", "/metrics", "/api/v1/tokens", "/api/v1/admin/runner-tokens"):
        assert (await caller.raw("GET", path)).status_code == 401
    monkeypatch.setenv("ARENA_METRICS_TOKEN", "scraper")
    metrics = (await Caller(arena, "scraper").raw("GET", "/metrics")).text
    assert 'arena_runner_slots_busy{league="rbc"} 2.0' in metrics
    assert 'arena_bots_without_submission{league="rbc"} 0.0' in metrics

    await arena.node.runner_tokens.revoke(game(arena).entrant(Side.FIRST).account, AboutRunnerToken("lab"))
    await until(lambda: runner.is_closed)
    await caller.get("/api/v1/runner/leagues", 401)
    assert game(arena).referee.ending is None


async def test_the_page_shows_a_token_once_and_a_name_is_taken_once(arena):
    browser = browser_of(arena, (await enrol(arena, "boss"))[0].headers)
    pages = [await browser.submit("/admin/runners/make", {"name": "<lab>"}) for _ in range(2)]
    assert [(page.status_code, "arena_runner_" in page.text) for page in pages] == [(200, True), (409, False)]
    assert "&lt;lab&gt;" in pages[1].text
    assert "lab&gt;" not in (await browser.submit("/admin/runners/revoke", {"name": "<lab>"})).text


async def test_a_server_whose_sandbox_cannot_start_says_how_to_mend_it(arena, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"apt install bubblewrap.*--runner-slots 0"):
        await check_sandbox(arena.node)
