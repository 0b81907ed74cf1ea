"""Bots in three languages are handed in to a server, which checks them and plays them on its own runner."""

import os
import signal
from pathlib import Path

import requests

from tests import needs
from tests.hosted import NO_RUNNER, ArenaRunner, runner_token, submit
from tests.processes import ArenaServer, wait_until
from tests.sandbox.test_archives import folder_of
from tests.sandbox.wheels import index_of, wheel

CONFIG = '[leagues.rbc]\nbots = "hosted"\nturn_limit = 2\nrush_games = 1\ngames_to_list = 1'
EXPLORER = Path(__file__).parents[2] / "examples" / "exec" / "explorer.mjs"
FIRST_ACTION = r"""
#include <stdio.h>
#include <string.h>

int main(void) {
    static char line[1 << 20];
    while (fgets(line, sizeof line, stdin)) {
        int number;
        char action[32];
        if (strstr(line, "\"type\": \"start\""))
            puts("{\"type\": \"ready\"}");
        else if (strstr(line, "\"type\": \"turn\"")) {
            sscanf(strstr(line, "\"number\""), "\"number\": %d", &number);
            sscanf(strstr(line, "\"actions\""), "\"actions\": [\"%31[^\"]", action);
            printf("{\"type\": \"act\", \"number\": %d, \"action\": \"%s\"}\n", number, action);
        }
        fflush(stdout);
    }
}
"""
SUBMISSIONS = {
    "trout": {"trout.py": "from reconchess.bots import trout_bot\nclass Mine(trout_bot.TroutBot): pass"},
    "sea": {
        "arena-bot.toml": 'build = "make"\nrun = "exec:./bot"',
        "Makefile": "bot: bot.c\n\t$(CC) -o bot bot.c\n",
        "bot.c": FIRST_ACTION,
    },
    "script": {"arena-bot.toml": 'run = "exec:node bot.mjs"', "bot.mjs": EXPLORER.read_text()},
    "broken": {
        "arena-bot.toml": 'build = "make"\nrun = "exec:./bot"',
        "Makefile": "bot:\n\techo Oops; false\n",
    },
}


def test_submissions_are_checked_and_played_though_the_runner_is_killed(launch, tmp_path):
    for program in ("bwrap", "stockfish", "node", "make", "cc"):
        needs.program(program)

    def games():
        return requests.get(f"{server.url}/api/v1/leagues/rbc/games", timeout=30).json()["games"]

    with ArenaServer(tmp_path / "data", CONFIG) as server:
        submitting = {}
        for name, files in SUBMISSIONS.items():
            (tmp_path / name).mkdir()
            for path, text in files.items():
                (tmp_path / name / path).write_text(text)
            server.register(name, "password")
            login = ["--server", server.url, "--username", name]
            submitting[name] = launch("arena-bot", "submit", name, *login, ARENA_PASSWORD="password")
        for name, process in submitting.items():
            assert (process.wait(120) == 0) == (name != "broken"), process.log.read_text()
        assert "Oops" in submitting["broken"].log.read_text()

        children = Path(f"/proc/{server.process.pid}/task").glob("*/children")
        [runner] = (int(pid) for each in children for pid in each.read_text().split())
        os.kill(runner, signal.SIGKILL)

        wait_until(lambda: sum(row["games"] for row in server.standings()) == 6, timeout=120)
        assert {row["name"] for row in server.standings()} == {"trout", "sea", "script"}
        assert len(games()) == 3
        log = server.log.read_text()
        assert not any(word in log for word in ("Traceback", "crash", "no_show", '"time"')), log


def test_every_game_has_the_packages_of_the_check_after_a_restart_too(launch, tmp_path):
    needs.program("bwrap")
    wheel(tmp_path / "index" / "top", "top", "1")
    (book := tmp_path / "book").write_text("e4")
    source = f"import top\nassert top.VERSION == '1' and open({str(book)!r}).read()\n{WANDERER}"
    folder_of(tmp_path / "ada", {"bot.py": source, "requirements.txt": "top"})
    with index_of(tmp_path / "index") as (url, _):
        config = f'{CONFIG}\nhosting.packages = "{url}"\nhosting.mounts = ["{book}"]'
        with ArenaServer(tmp_path / "data", config) as server:
            server.register("ada", "password")
            login = ["--server", server.url, "--username", "ada"]
            process = launch("arena-bot", "submit", "ada", *login, ARENA_PASSWORD="password")
            assert process.wait(120) == 0, process.log.read_text()
        wheel(tmp_path / "index" / "top", "top", "2")
        with ArenaServer(tmp_path / "data", config) as server:
            server.register("bo", "password")
            submit(server, ("bo", "password"), WANDERER)
            games = f"{server.url}/api/v1/leagues/rbc/games"
            [game, *_] = wait_until(lambda: requests.get(games, timeout=30).json()["games"], timeout=120)
            assert game["reason"] in ("turn_limit", "king_capture")


WANDERER = """
import random
from arena_client import Bot

class Wanderer(Bot):
    def act(self, observation, actions):
        return random.choice(actions)
"""


def test_five_hosted_bots_play_trails_on_one_core(tmp_path):
    needs.program("bwrap")
    config = '[leagues.rbc]\ngame = "trails"\nplayers = 5\nbots = "hosted"\nrush_games = 1\ngames_to_list = 1'
    with (
        ArenaServer(tmp_path / "data", config, options=NO_RUNNER) as server,
        ArenaRunner(tmp_path / "runner", server.url, runner_token(server), slots=1),
    ):
        for name in ("ada", "bo", "cy", "di", "ed"):
            server.register(name, "password")
            submit(server, (name, "password"), WANDERER)
        wait_until(lambda: [row["games"] for row in server.standings()] == [1] * 5, timeout=120)
        log = server.log.read_text()
        assert not any(word in log for word in ("Traceback", "reason=crash", "no_show", "reason=time")), log
