"""The job array, run by a real Slurm for a real server, on loopback: pytest deploy/test_slurm.py"""

import os
import sysconfig
from pathlib import Path

import pytest
import requests

from tests.hosted import NO_RUNNER, runner_token, submit
from tests.processes import ArenaServer, wait_until
from tests.slurm import Slurm

SCRIPT = Path(__file__).with_name("runner.sbatch")
LEAGUES = '[leagues.rbc]\nbots = "hosted"\nturn_limit = 2\nrush_games = 1'
# It is slow only against the other bot, so that the game is still on when the signal comes.
BOT = """
import time
from arena_client import Bot

class Slow(Bot):
    def act(self, observation, actions):
        time.sleep(0.4 if self.opponent in ("ada", "bob") else 0)
        return actions[0]
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with Slurm(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


def sbatch(slurm, *arguments):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return slurm.run("sbatch", "--parsable", *arguments, PATH=path, TMPDIR=str(slurm.folder))


def states(slurm, job):
    return slurm.run(
        "squeue", "--noheader", "--array", "--states=all", "--format=%T", f"--jobs={job}"
    ).split()


def logs(slurm, job):
    return [path.read_text() for path in slurm.folder.glob(f"arena-runner-{job}_*.log")]


def test_the_jobs_play_a_hosted_game_and_finish_it_when_told_to_stop(slurm, tmp_path):
    def endings():
        games = requests.get(f"{server.url}/api/v1/leagues/rbc/games", timeout=30).json()["games"]
        return [game["reason"] for game in games]

    with ArenaServer(tmp_path / "data", LEAGUES, options=NO_RUNNER) as server:
        token, token_file = runner_token(server), tmp_path / "token"
        token_file.touch(0o600)
        token_file.write_text(token + "\n")
        job = sbatch(slurm, "--array=1-2", SCRIPT, server.url, token_file)
        wait_until(lambda: sum("serving a league" in log for log in logs(slurm, job)) == 2)
        stored = (path.read_bytes() for path in slurm.folder.rglob("*") if path.is_file())
        assert not any(token.encode() in content for content in stored)

        for name in ("ada", "bob"):
            server.register(name, "password")
            submit(server, (name, "password"), BOT)
        wait_until(lambda: requests.get(f"{server.url}/leagues/rbc/games/1", timeout=30).ok)
        slurm.run("scancel", "--batch", "--signal=TERM", job)

        wait_until(lambda: states(slurm, job) == ["COMPLETED"] * 2)
        assert endings() == ["turn_limit"]
        assert all("finishing the running games" in log for log in logs(slurm, job))


def test_a_token_that_others_can_read_is_refused(slurm, tmp_path):
    (tmp_path / "token").write_text("arena_runner_x")
    (tmp_path / "token").chmod(0o644)
    job = sbatch(slurm, "--array=1", SCRIPT, "http://127.0.0.1:1", tmp_path / "token")
    wait_until(lambda: states(slurm, job) == ["FAILED"])
    assert "chmod 600" in logs(slurm, job)[0]
