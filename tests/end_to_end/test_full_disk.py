"""A real server and runner, each on a small disk that is mounted in a namespace of the test's own."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import requests

from tests import needs
from tests.hosted import NO_RUNNER, ArenaRunner, admin, runner_token
from tests.processes import ArenaServer, wait_until
from tests.server.submission_kit import zipped

MB = 1 << 20
CONFIG = '[leagues.rbc]\ngame = "chess"\nbots = "hosted"'
BOT = """
from arena_client import ChessBot

class First(ChessBot):
    def move(self, board):
        return next(iter(board.legal_moves))
"""
# The sandbox would hand its files to another user if it ran as root, and the namespace has only one.
MOUNTED = """
for each in server runner; do mkdir "$1/$each" && mount -t tmpfs -o size=40m none "$1/$each" || exit; done
exec unshare --map-user=1000 --map-group=1000 "$0" -m tests.end_to_end.test_full_disk "$1"
"""


def test_a_full_disk_refuses_uploads_until_pruning_and_costs_no_bot_its_check(tmp_path):
    needs.program("bwrap")
    inside = [needs.program("unshare"), "--map-root-user", "--mount", "sh", "-c", MOUNTED]
    subprocess.run([*inside, sys.executable, tmp_path], cwd=Path(__file__).parents[2], check=True)


def fill_both_disks(folder):
    with ArenaServer(folder / "server", CONFIG, options=NO_RUNNER) as server:
        for name in ("ada", "boss"):
            server.register(name, "password")
        admin(server, "make-admin", "boss")
        league = f"{server.url}/api/v1/leagues/rbc"

        def get(path, name="ada"):
            return requests.get(league + path, auth=(name, "password"), timeout=30).json()

        def send(seed):
            files = zipped({"bot.py": BOT, "model": random.Random(seed).randbytes(9 * MB)})
            return requests.post(league + "/submissions", data=files, auth=("ada", "password"), timeout=60)

        def states():
            return [each["state"] for each in get("/submissions")["submissions"]]

        def troubles():
            return "".join(each["trouble"] for each in get("/admin/runners", "boss")["runners"])

        assert [send(seed).status_code for seed in range(3)] == [201] * 3
        assert "no room" in send(3).json()["message"]
        assert shutil.disk_usage(folder / "server").free > 4 * MB

        filler = folder / "runner" / "filler"
        filler.write_bytes(bytes(37 * MB))
        runner = ArenaRunner(folder / "runner", server.url, runner_token(server), slots=2)
        runner.log = folder / "runner.log"
        with runner:
            wait_until(lambda: "nearly full" in troubles())
            os.truncate(filler, 28 * MB)  # Room enough to take a job, but not to unpack it.
            wait_until(lambda: "No space left" in troubles())
            assert states() == ["checking"] * 3
            filler.unlink()
            wait_until(lambda: states() == ["accepted"] * 3)

        assert "add --yes" in admin(server, "prune", "--league", "rbc")
        assert send(3).status_code == 503
        assert "freed 18.0 MB" in admin(server, "prune", "--league", "rbc", "--yes")
        assert send(3).status_code == 201


if __name__ == "__main__":
    fill_both_disks(Path(sys.argv[1]))
