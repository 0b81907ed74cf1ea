"""Games that are programs, on a server."""

import pytest

from arena.service.verification.games import check_games
from tests import needs
from tests.programs.kit import EXAMPLES, FAULTY, game_of
from tests.server import tournament_kit
from tests.server.admin_kit import make_admin
from tests.server.clients import socket_game
from tests.server.deadlines.test_hosted_deadlines import runner_of
from tests.server.runner_kit import hand_in, until
from tests.server.tournaments.test_tournament_lineups import connect
from tests.stored_accounts import stored_login

SEALED_BIDS = EXAMPLES / "sealed_bids.py"
BIDS = pytest.mark.league(game=game_of(SEALED_BIDS), players=3, settings={"lots": 2})


@pytest.fixture
def league_settings(league_settings, tmp_path):
    faulty = {"game": game_of(FAULTY), "settings": {"folder": str(tmp_path)}}
    return league_settings if "game" in league_settings else faulty | league_settings


async def bid(sockets, game, *actions):
    for socket, action in zip(sockets, actions, strict=True):
        turn = await socket.next("turn", game=game)
        await socket.send("act", game=game, number=turn["number"], action=action)


@BIDS
async def test_a_program_plays_refuses_and_resumes(arena):
    sockets = [await arena.socket(name, ranked=True) for name in ("ada", "bo", "cy")]
    starts = [await socket.join() for socket in sockets]
    game = starts[0]["game"]
    assert SEALED_BIDS.name not in str([sockets[0].seen, await arena.anyone.get("/api/v1/leagues")])
    await bid(sockets, game, "1", "seven", "3")
    await sockets[1].next("error", message="Bid 0 to 20.")
    await bid(sockets[1:2], game, "7")
    await sockets[0].next("result")
    await arena.restart()
    sockets = [await arena.socket(each.caller, since=each.welcome["since"], games=[game]) for each in sockets]
    await bid(sockets, game, "0", "1", "0")
    end = await sockets[1].next("end")
    assert (end["reason"], end["score"], sorted(end["places"])) == ("sold_out", 1, [1, 2, 2])
    frames = (await arena.anyone.get(f"/leagues/rbc/games/{game}/frames"))["frames"]
    assert len(frames) == 3
    assert [checked.problem for checked in check_games(arena.engine, "rbc")] == [None]


@pytest.mark.league(clock="20+0", step_seconds=100)
async def test_no_clock_runs_while_the_program_thinks(arena, tmp_path):
    *sockets, game = await socket_game(arena)
    (tmp_path / "fault").write_text("think")
    await bid(sockets, game, "score", "pass")
    await until(lambda: arena.node.owned["rbc"].games.running[game].referee.question)
    await arena.wait(25)
    (tmp_path / "fault").unlink()
    for socket in sockets:
        assert (await socket.next("turn", number=1))["seconds_left"] > 15


async def test_a_program_that_keeps_failing_costs_only_games_and_is_given_time(arena, tmp_path):
    (tmp_path / "fault").write_text("die")
    sockets = [await arena.socket(name, ranked=True, max_games=1) for name in ("ada", "bo")]

    async def play(steps):
        [game] = {(await socket.join())["game"] for socket in sockets}
        for _ in range(steps):
            await bid(sockets, game, "pass", "pass")
        return (await sockets[0].next("end", game=game))["reason"]

    assert [await play(1) for _ in range(3)] == ["server_error"] * 3
    await sockets[0].next("status", waiting="game_broken")
    assert not await sockets[0].unread("offer")
    (tmp_path / "fault").unlink()
    await arena.wait(16)
    assert await play(3) == "game_over"


@pytest.mark.league(max_programs=1)
async def test_no_more_games_run_than_max_programs(arena):
    *sockets, game = await socket_game(arena)
    others = [await arena.socket(name, ranked=True) for name in ("cy", "di")]
    await others[0].next("status", waiting="league_full")
    running = arena.node.owned["rbc"].games.running
    assert [*running] == [game]
    await sockets[0].send("resign", game=game)
    await until(lambda: running and game not in running)
    await arena.wait(1)
    assert len(running) == 1


@pytest.mark.league(game=game_of(SEALED_BIDS), players=3, settings={"lots": 2}, max_programs=1)
async def test_a_tournament_has_its_own_terms(arena, nursery):
    names = "ada", "bo", "cy", "di"
    boss, *players = await tournament_kit.cast(arena, *names)
    await connect(arena, nursery, players)
    await tournament_kit.schedule(boss, *names, settings={"python": "mine"}, expect=400)
    await tournament_kit.schedule(boss, *names, games=3, settings={"max_steps": 1})
    status = await tournament_kit.until(arena, state="finished")
    assert status["sides"] == 3
    games = (await arena.anyone.get("/api/v1/leagues/rbc/games"))["games"]
    assert {game["reason"] for game in games} == {"move_limit"}


@pytest.mark.league(bots="hosted")
@pytest.mark.parametrize(("action", "passes"), [("score", True), ("die", False)])
async def test_a_submission_is_checked_against_the_program(arena, action, passes):
    async def plays(job, message):
        if message["type"] == "start":
            await job.load()
        elif message["type"] == "turn":
            await job.say("thought", number=message["number"], seconds=0, action=action)
        elif message["type"] in ("end", "cancel"):
            await job.say("done")

    boss, _ = await make_admin(arena), await arena.register("ada")
    runner = await runner_of(boss, plays)
    await hand_in(arena, "ada")
    submissions = arena.node.owned["rbc"].submissions
    account = stored_login(arena.engine, "ada").account
    await until(lambda: not submissions.history(account)[-1].is_open)
    assert bool(submissions.current(account)) == passes
    turns = [each for job in runner.jobs for each in job.told if each["type"] == "turn"]
    assert len(turns) == (6 if passes else 1)


async def test_an_admin_can_neither_name_nor_see_a_command(arena, tmp_path):
    boss, ran = await make_admin(arena), tmp_path / "ran"
    for request in (
        {"settings": {"game": f"exec:touch {ran}"}},
        {"settings": {"game": "kaggle:connectx", "python": "touch"}},
        {"settings": {"game": "kaggle:connectx", "settings": {"rows": 7}}},
        {"settings": {"game": "pettingzoo:mine"}},
        {"settings": {"game": "textarena:mine:Mine-v0"}},
        {"copy_of": "rbc"},
        {"copy_of": "rbc", "settings": {"game": f"exec:touch {ran}"}},
    ):
        refusal = await boss.post("/api/v1/admin/leagues", {"name": "cup", **request}, 400)
        assert "in the config file" in str(refusal) or "Only the config file" in str(refusal)
    assert not ran.exists()
    assert (await boss.get("/api/v1/leagues/rbc/admin/settings"))["settings"]["game"] == "exec"


async def test_an_admin_makes_a_league_of_a_librarys_own_game(arena):
    needs.package("kaggle_environments")
    boss = await make_admin(arena)
    settings = {"game": "kaggle:hungry_geese", "players": 3}
    await boss.post("/api/v1/admin/leagues", {"name": "geese", "settings": settings})
    await boss.post("/api/v1/leagues/geese/admin/settings", {"settings": {"python": "touch"}}, 400)
    await boss.post("/api/v1/leagues/geese/admin/settings", {"settings": {"players": 2}})
    await arena.restart()
    league = arena.node.owned["geese"].league
    assert (league.game.title, league.sides, league.program_problem) == ("Hungry Geese", 2, "")
    assert league.program
